import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Fault } from "../../src/engine/fault.ts";
import { formatAcl, parseAcl } from "../../src/platforms/adls/acl/entries.ts";
import type { Target } from "../../src/platforms/mysql/declaration.ts";
import { grantImportId } from "../../src/platforms/mysql/import-id.ts";
import { quoteName } from "../../src/platforms/mysql/names.ts";
import { matchesPattern } from "../../src/platforms/mysql/patterns.ts";
import { shownGrants } from "../../src/platforms/mysql/read/shown-grants.ts";
import { joinId, listsIn } from "../../src/platforms/postgresql/import-id.ts";
import * as messages from "../../src/terraform/protocol/messages.ts";
import { providerMethods } from "../../src/terraform/protocol/methods.ts";
import { encodeValues } from "../../src/terraform/protocol/values.ts";
import { createProvider } from "../../src/terraform/provider.ts";
import { targetOf } from "../../src/terraform/resources/mysql/grant-target.ts";
import { parseId } from "../../src/terraform/resources/mysql/import-id.ts";
import { mutated, oddName, stretched, withoutHanging } from "./fuzz.ts";
import { READERS } from "./readers.ts";

// Only the build can import a .wasm file.
vi.mock("../../src/adopt/syntax/grammar.ts", async () => {
  const { readFile } = await import("node:fs/promises");
  return {
    grammar: await readFile("node_modules/@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm"),
    runtime: await readFile("node_modules/web-tree-sitter/web-tree-sitter.wasm"),
  };
});

const SEEDED = { seed: 9, numRuns: 400 };

test.each(Object.entries(READERS))("%s is read to a stable form, or refused in words", (_, reader) => {
  const { samples, read, refusal = Fault } = reader;
  for (const sample of samples) expect(read(sample), sample).toBeDefined();
  const isSound = (text: string) => {
    let once: unknown;
    try {
      once = read(text);
    } catch (error) {
      if (error instanceof refusal) return;
      throw error;
    }
    if (typeof once === "string") expect(read(once)).toBe(once);
  };
  withoutHanging(() => {
    fc.assert(fc.property(mutated(samples), isSound), SEEDED);
    fc.assert(fc.property(stretched(samples), isSound), { ...SEEDED, numRuns: 100 });
  });
});

const storable = oddName.filter(
  (name) => name.length <= 64 && /^(?!\s)[^\0\ud800-\udfff]+(?<!\s)$/.test(name),
);

test("a MySQL import id names the grant that it was made from, or is refused", () => {
  const account = fc.record({ user: storable, host: fc.constantFrom("%", "10.%", "::1") });
  const target = fc.oneof(
    fc.record({ level: fc.constant("database"), database: storable }),
    fc.record({
      level: fc.constantFrom("table", "procedure", "function"),
      database: storable,
      name: storable,
    }),
    fc.record({ level: fc.constant("proxy"), account }),
  ) as fc.Arbitrary<Target>;
  const property = fc.property(account, target, (grantee, made) => {
    let values: ReturnType<typeof parseId>;
    try {
      values = parseId(grantImportId(grantee, made));
    } catch (error) {
      expect(error).toBeInstanceOf(Fault);
      expect(JSON.stringify(made)).toMatch(/"\*"|\.|"function /);
      return;
    }
    expect(values).toMatchObject({ ...grantee, privileges: [] });
    expect(targetOf(values?.database ?? "", values?.table ?? "", [])).toEqual(made);
  });
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

test("a PostgreSQL import id gives back any names", () => {
  const names = fc.array(oddName.filter(Boolean), { maxLength: 3 });
  fc.assert(
    fc.property(names, (list) => void expect(listsIn(joinId("r", list))[1]).toEqual(list)),
    SEEDED,
  );
});

test("the lines of SHOW GRANTS give back any names", async () => {
  const name = fc.oneof(storable, fc.constantFrom("a ON b", "x` TO `y", "a (b", "WITH GRANT OPTION"));
  const property = fc.asyncProperty(name, name, name, name, async (user, db, table, col) => {
    const [who, on] = [`${quoteName(user)}@\`%\``, `${quoteName(db)}.${quoteName(table)}`];
    const lines = [
      `GRANT SELECT (${quoteName(col)}, \`id\`), INSERT ON ${on} TO ${who} WITH GRANT OPTION`,
      `GRANT EXECUTE ON FUNCTION ${on} TO ${who}`,
      `GRANT ${quoteName(db)}@\`%\`,${who} TO ${who}`,
    ];
    expect(
      await shownGrants(async () => [lines.map((line) => ({ line }))], [{ user, host: "%" }]),
    ).toMatchObject({
      onTables: [{ user, db, name: table, privileges: "INSERT,GRANT OPTION" }],
      onColumns: [col, "id"].map((each) => ({ db, name: table, col: each, privileges: "SELECT" })),
      onRoutines: [{ db, name: table, type: "FUNCTION", privileges: "EXECUTE" }],
      members: [db, user].map((role) => ({ role, role_host: "%", grantable: "N" })),
    });
  });
  await fc.assert(property, SEEDED);
});

test("a MySQL pattern matches as a regular expression does", () => {
  const tokens = { a: "a", "%": ".*", _: ".", "\\_": "_", "\\%": "%" };
  const pattern = fc.array(fc.constantFrom(...Object.entries(tokens)), { maxLength: 5 });
  const property = fc.property(
    pattern,
    fc.string({ unit: fc.constantFrom(..."aab_%"), maxLength: 4 }),
    (pairs, name) => {
      const expression = new RegExp(`^${pairs.map(([, source]) => source).join("")}$`);
      return matchesPattern(pairs.map(([token]) => token).join(""), name) === expression.test(name);
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
  expect(withoutHanging(() => matchesPattern(`${"%a".repeat(30)}b`, "a".repeat(64)))).toBe(false);
});

test("a Data Lake ACL gives back its entries", () => {
  const id = fc.oneof(fc.constant(""), fc.uuid());
  const tag = fc
    .tuple(fc.constantFrom("", "default:"), fc.constantFrom("user:", "group:"), id)
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.dictionary(tag, fc.nat(7)), (acl) => void expect(parseAcl(formatAcl(acl))).toEqual(acl)),
    SEEDED,
  );
});

test("a protocol message gives back any text", () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    storable.map((name) => `\ufeff${name.repeat(20)}`),
  );
  const property = fc.property(text, fc.array(fc.tuple(text, fc.maxSafeNat())), (summary, places) => {
    const sent = { summary, path: { steps: places.map(([key, index]) => ({ key, index })) } };
    expect(messages.diagnostic.decode(messages.diagnostic.encode(sent))).toMatchObject(sent);
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

test("a damaged request is answered or refused, and the next one is served", async () => {
  const provider = createProvider();
  const config = encodeValues(provider.resources.mysql_grant.schema, {
    user: "app",
    privileges: ["NONSENSE"],
    database: "d",
  });
  const whole = messages.validateResource.request.encode({ typeName: "mysql_grant", config });
  const { ValidateResourceConfig: validate } = providerMethods(provider);
  const damage = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 6 });
  const requests = fc.sample(fc.noBias(damage), SEEDED).map((changes) => {
    const bytes = whole.slice();
    for (const [at, byte] of changes) bytes[at] = byte;
    return bytes;
  });
  const outcomes = await Promise.allSettled(withoutHanging(() => requests.map(validate)));
  const said = (reply: Uint8Array) => messages.validateResource.reply.decode(reply).diagnostics;
  expect(new Set(outcomes.map(({ status }) => status))).toEqual(new Set(["fulfilled", "rejected"]));
  expect(said(await validate(whole))).toMatchObject([{ summary: "NONSENSE is an unknown privilege" }]);
});
