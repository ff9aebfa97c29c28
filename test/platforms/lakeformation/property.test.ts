import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { CONSUMER, type LakeFormationSettings } from "../../../src/sandbox/lakeformation/index.ts";
import { typed } from "../../../src/schema/complete.ts";
import type { Values } from "../../../src/schema/value.ts";
import { formatId, parseId } from "../../../src/terraform/resources/lakeformation/import-id.ts";
import { schema } from "../../../src/terraform/resources/lakeformation/schema.ts";
import { scopeOf } from "../../../src/terraform/resources/lakeformation/target.ts";
import { converge } from "../../support/stack.ts";
import { ANALYST, afterEachWrite, columns, grant, policy, type Rig, rig } from "./support.ts";

const COLUMNS = ["id", "first", "last", "age", "country"];
const VALUES = ["bronze", "silver", "gold"];

interface Declared {
  readonly permissions: string[];
  readonly options: string[];
  readonly target: Values;
  /** The columns or the values that it reaches. */
  readonly reach: readonly string[];
}

function declared(
  permissions: string[],
  scope: fc.Arbitrary<Pick<Declared, "target" | "reach">>,
): fc.Arbitrary<Declared> {
  return fc
    .tuple(fc.subarray(permissions, { minLength: 1 }), fc.subarray(permissions), scope)
    .map(([held, options, rest]) => ({
      permissions: held,
      options: options.filter((name) => held.includes(name)),
      ...rest,
    }));
}

const some = fc.subarray(COLUMNS, { minLength: 1, maxLength: 3 });
const onTable = fc.oneof(
  declared(
    ["ALTER", "INSERT", "SELECT"],
    fc.constant({ target: columns({ wildcard: true }), reach: COLUMNS }),
  ),
  declared(
    ["SELECT"],
    some.map((reach) => ({ target: columns({ column_names: reach }), reach })),
  ),
  declared(
    ["SELECT"],
    some.map((out) => ({
      target: columns({ wildcard: true, excluded_column_names: out }),
      reach: COLUMNS.filter((name) => !out.includes(name)),
    })),
  ),
);
const onTag = declared(
  ["ASSOCIATE", "DESCRIBE"],
  fc.oneof(fc.subarray(VALUES, { minLength: 1 }), fc.constant(["*"])).map((values) => ({
    target: { lf_tag: [{ key: "Tier", values: values.map((value) => value.toUpperCase()) }] },
    reach: values.includes("*") ? VALUES : values,
  })),
);

const switches: fc.Arbitrary<LakeFormationSettings> = fc.record({
  columnSets: fc.constantFrom("merged", "apart"),
  tagValues: fc.constantFrom("merged", "apart"),
  optionOnlyRevoke: fc.constantFrom("drops-option", "drops-both", "refused"),
  mixedRevoke: fc.constantFrom("refused", "takes-held"),
  batchOrder: fc.constantFrom("given", "reversed"),
  revokeKeepsOption: fc.boolean(),
  tagRowPerPermission: fc.boolean(),
});

function atoms({ permissions, options, reach }: Omit<Declared, "target">): string[] {
  return [...permissions, ...options.map((name) => `${name}+`)].flatMap((name) =>
    reach.map((each) => `${name} ${each}`),
  );
}

function held({ stored }: Rig): string[] {
  const all = stored().flatMap(
    ({ resource: { TableWithColumns: table, LFTag: tag }, permissions, grantable = [] }) => {
      const excluded = table?.ColumnWildcard?.ExcludedColumnNames ?? [];
      const values = tag?.TagValues.includes("*") ? VALUES : tag?.TagValues;
      const reach = values ?? table?.ColumnNames ?? COLUMNS.filter((name) => !excluded.includes(name));
      return atoms({ permissions: [...permissions], options: [...grantable], reach });
    },
  );
  return [...new Set(all)].sort();
}

// A run mostly waits, so several seeds go side by side.
vi.setConfig({ maxConcurrency: 40 });
const RUNS = Array.from({ length: 4 }, (_, seed) => [
  ["a table", seed, onTable] as const,
  ["a tag", seed, onTag] as const,
]);

test.concurrent.for(RUNS.flat())(
  "any run of edits to %s, by hand too, converges, never widens and lapses only as planned (seed %i)",
  async ([, seed, arbitrary], context) => {
    const edits = fc.array(fc.tuple(arbitrary, fc.constantFrom("none", "none", "revoke", "option")), {
      minLength: 2,
      maxLength: 4,
    });
    const property = fc.asyncProperty(switches, edits, async (switches, run) => {
      const world = await rig(context, { switches });
      const { lake, tf, stored } = world;
      for (const [next, byHand] of run) {
        const [first] = stored();
        if (first && byHand === "revoke") lake.console.revoke(first);
        if (first && byHand === "option")
          lake.console.grant({ ...first, account: CONSUMER, grantable: first.permissions });
        const [before, after] = [held(world), atoms(next).sort()];
        const main = grant(next.permissions, { ...next.target, permissions_with_grant_option: next.options });
        let output = "";
        const states = await afterEachWrite(
          lake,
          () => held(world),
          async () => ({ output } = await converge(tf, { main })),
        );
        expect(held(world)).toEqual(after);
        for (const state of states) {
          expect([...before, ...after]).toEqual(expect.arrayContaining(state));
          const staying = output.includes("lapses") ? [] : before.filter((atom) => after.includes(atom));
          expect(state).toEqual(expect.arrayContaining(staying));
        }
      }
      await converge(tf, {});
      expect(stored()).toEqual([]);
    });
    await fc.assert(property, { seed, numRuns: 3, endOnFailure: true });
  },
);

test("an import id gives back its target, whatever the names", () => {
  const name = fc.string({ unit: fc.constantFrom(..."a|,%@2C7 é:"), minLength: 1 }).map((text) => `${text}z`);
  const target = fc.oneof(
    fc.tuple(name, name).map(([database_name, name]): Values => ({ table: [{ database_name, name }] })),
    fc.tuple(name, name, name).map(([key, ...values]): Values => ({ lf_tag: [{ key, values }] })),
    fc.tuple(name, name).map(([key, value]) => policy("TABLE", { [key]: [value], tier: ["gold"] }, CONSUMER)),
  );
  const roundTrip = fc.property(target, (values) => {
    const block = typed(schema, { principal: ANALYST, permissions: [], ...values });
    expect(scopeOf({ ...block, ...parseId(formatId(block)) })).toEqual(scopeOf(block));
    expect(parseId(formatId(block))).toMatchObject({ principal: ANALYST });
  });
  fc.assert(roundTrip, { seed: 5 });
});
