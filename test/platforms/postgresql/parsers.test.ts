import fc from "fast-check";
import { expect, test } from "vitest";
import { parseItem } from "../../../src/platforms/postgresql/acl.ts";
import { joinId, listsIn, splitId } from "../../../src/platforms/postgresql/import-id.ts";
import { quoteName, splitList, unquoteName } from "../../../src/platforms/postgresql/names.ts";
import { parseExpiry } from "../../../src/platforms/postgresql/role-settings.ts";
import { sameArguments } from "../../../src/platforms/postgresql/signature.ts";

const seeded = { seed: 7 };
const name = fc.string({ unit: fc.constantFrom(...'aB"=/,()% 2F\n'), minLength: 1 });

test("any names survive an ACL item, a list and an import id", () => {
  const property = fc.property(name, name, (grantee, grantor) => {
    const [first, second] = [quoteName(grantee), quoteName(grantor)];
    expect(parseItem(`${first}=r*w/${second}`)).toEqual({ grantee, grantor, letters: "r*w" });
    expect(splitList(`${first}, ${second}`).map(unquoteName)).toEqual([grantee, grantor]);
    expect(splitId(joinId(grantee, grantor))).toEqual([grantee, grantor]);
  });
  fc.assert(property, seeded);
});

test("a moment means the same once it is canonical", () => {
  const moment = fc.date({ min: new Date("1970-01-01"), max: new Date("9999-01-01"), noInvalidDate: true });
  const property = fc.property(moment, (date) => {
    const canonical = parseExpiry(date.toISOString()) ?? "";
    expect([new Date(canonical), parseExpiry(canonical)]).toEqual([date, canonical]);
  });
  fc.assert(property, seeded);
});

test.each(["2031-02-30", "2031-13-01", "01/02/2031", "tomorrow", "2031-01-01 25:00"])(
  "%s is no moment",
  (text) => {
    expect(parseExpiry(text)).toBeUndefined();
  },
);

test.each([
  ["decimal(10, 2), BOOL", "numeric, boolean", true],
  ["VARIADIC items int4[]", "integer[]", true],
  ["float(10), float(30)", "real, double precision", true],
  ["at timestamp(3) with time zone", "timestamp with time zone", true],
  ['"My Type"', 'sales."My Type"', true],
  ["timestamp", "timestamp with time zone", false],
  ["char", '"char"', false],
  ["int", "integer[]", false],
  ["other.mood", "sales.mood", false],
  ["", "integer", false],
])("whether (%s) is (%s)", (written, stored, same) => {
  expect(sameArguments(written, stored)).toBe(same);
});

test("a list in an import id gives back its names", () => {
  fc.assert(
    fc.property(fc.array(name), (names) => {
      expect(listsIn(joinId("role", names))).toEqual([["role"], names]);
    }),
    { ...seeded, numRuns: 2000 },
  );
});
