import fc from "fast-check";
import { expect, test } from "vitest";
import { Fault } from "../../../src/engine/fault.ts";
import { formatPrivileges, parsePrivileges } from "../../../src/platforms/mysql/privileges.ts";
import { canonicalRequirement, requirementOf } from "../../../src/platforms/mysql/requirement.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const awkward = fc.string({ unit: fc.constantFrom(..."ab`'\"\\,() é;\n"), minLength: 1, maxLength: 8 });
const noise = fc.string({
  unit: fc.constantFrom("SELECT", "SUBJECT", "AND", ..."`'\"\\,() a;"),
  maxLength: 12,
});

test("a list of privileges survives being written and read, in any case and order", () => {
  const column = awkward.filter((name) => !/\s$/.test(name));
  const privilege = fc.oneof(
    fc.record({ name: fc.constantFrom("SELECT", "SHOW VIEW", "GRANT OPTION") }),
    fc.record({ name: fc.constantFrom("SELECT", "UPDATE"), column }),
  );
  fc.assert(
    fc.property(fc.array(privilege), (privileges) => {
      const written = formatPrivileges(privileges);
      const read = parsePrivileges(written, "table");
      expect(new Set(read.map((each) => JSON.stringify(each)))).toEqual(
        new Set(privileges.map((each) => JSON.stringify(each))),
      );
      expect(parsePrivileges(written.map((text) => ` ${text.toLowerCase()} `).reverse(), "table")).toEqual(
        read,
      );
    }),
    SEEDED,
  );
});

test("a TLS requirement's canonical form is its own canonical form", () => {
  fc.assert(
    fc.property(fc.record({ SUBJECT: awkward, ISSUER: fc.option(awkward) }), (attributes) => {
      expect(canonicalRequirement(requirementOf(attributes), "tls_option")).toBe(requirementOf(attributes));
    }),
    SEEDED,
  );
});

test("any text is either read to something that reads the same again, or refused in words", () => {
  const readers = [
    (text: string) => formatPrivileges(parsePrivileges([text], "table"))[0] ?? "USAGE",
    (text: string) => canonicalRequirement(text, "tls_option"),
  ];
  fc.assert(
    fc.property(noise, fc.constantFrom(...readers), (text, read) => {
      let once: string;
      try {
        once = read(text);
      } catch (error) {
        expect(error).toBeInstanceOf(Fault);
        return;
      }
      expect(read(once)).toBe(once);
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
