import fc from "fast-check";
import { describe, expect, type TestContext, test } from "vitest";
import { objectOf as literal, objectText, parseSelector } from "../../../src/policy/names.ts";
import { dialect } from "../../../src/policy/targets/lakeformation/index.ts";
import { objectOf, targetOf } from "../../../src/policy/targets/lakeformation/names.ts";
import { parsePrivileges, privilegeText } from "../../../src/policy/targets/lakeformation/privileges.ts";
import {
  CONSUMER,
  type LakeFormationOptions,
  lakeFormationLogins,
  PRODUCER,
  type Resource,
  roleArn,
  S3_TABLES,
} from "../../../src/sandbox/lakeformation/index.ts";
import { door } from "../../conformance/policy.ts";
import { ANALYST, connecting, EVENTS_RESOURCE, rig, STEWARD } from "../../platforms/lakeformation/support.ts";
import { cli, workspace } from "../../support/terraform.ts";

const SCIENTIST = roleArn(CONSUMER, "scientist");
const ETL = roleArn(CONSUMER, "etl");
const CUSTOMERS = { DatabaseName: "analytics", Name: "customers" };
const FILTER = {
  TableCatalogId: CONSUMER,
  DatabaseName: "analytics",
  TableName: "customers",
  Name: "eu_only",
};
const tagged = (tags: Record<string, string[]>, CatalogId = CONSUMER): Resource => {
  const Expression = Object.entries(tags).map(([TagKey, TagValues]) => ({ TagKey, TagValues }));
  return { LFTagPolicy: { CatalogId, ResourceType: "TABLE", Expression } };
};
const CURATED: Resource = { LFTagPolicy: { ResourceType: "TABLE", ExpressionName: "curated" } };

const EVERY_KIND: [Resource, string[]][] = [
  [{ Catalog: {} }, ["CREATE_DATABASE"]],
  [{ Catalog: { Id: S3_TABLES } }, ["CREATE_DATABASE"]],
  [{ Database: { Name: "analytics" } }, ["ALL", "DESCRIBE"]],
  [EVENTS_RESOURCE, ["ALL", "SELECT", "INSERT"]],
  [{ Table: { DatabaseName: "legacy", TableWildcard: {} } }, ["SELECT", "DROP"]],
  [{ Table: { CatalogId: PRODUCER, DatabaseName: "finance", Name: "ledger" } }, ["SELECT"]],
  [{ Table: { CatalogId: S3_TABLES, DatabaseName: "telemetry", Name: "readings" } }, ["SELECT"]],
  [
    { TableWithColumns: { ...CUSTOMERS, ColumnWildcard: { ExcludedColumnNames: ["age", "last"] } } },
    ["SELECT"],
  ],
  [{ DataCellsFilter: FILTER }, ["SELECT"]],
  [{ DataLocation: { ResourceArn: "arn:aws:s3:::consumer-lake/Raw" } }, ["DATA_LOCATION_ACCESS"]],
  [{ LFTag: { TagKey: "Module", TagValues: ["Orders", "Customers"] } }, ["ASSOCIATE"]],
  [{ LFTag: { TagKey: "Module", TagValues: ["Orders"] } }, ["DESCRIBE"]],
  [{ LFTag: { TagKey: "tier", TagValues: ["*"] } }, ["ALTER", "DESCRIBE"]],
  [{ LFTagExpression: { Name: "curated" } }, ["DESCRIBE"]],
  [tagged({ tier: ["*"], pii: ["no"] }), ["SELECT"]],
  [tagged({ domain: ["sales"] }, PRODUCER), ["SELECT", "DESCRIBE"]],
  [CURATED, ["SELECT"]],
];

async function world(context: TestContext, options: LakeFormationOptions = {}, principals = ["analyst"]) {
  const given = await rig(context, options);
  const { lake } = given;
  const endpoints = [{ lakeformation: lake.url, sts: lake.url, glue: lake.url }];
  const connection = connecting(lake, lakeFormationLogins[options.login ?? "admin"].arn, { endpoints });
  return { ...given, policy: door("lakeformation", { principals }, connection) };
}

test("any name comes back from its text", () => {
  const name = fc
    .string({ minLength: 1, unit: fc.constantFrom(...'ab =&|,()".:/@*\\') })
    .filter((text) => !/^\\?\*$/.test(text));
  fc.assert(
    fc.property(name, name, name, fc.boolean(), (key, value, column, except) => {
      const target = {
        kind: "policy",
        catalog: PRODUCER,
        type: "TABLE",
        terms: [{ key, values: [value] }],
      } as const;
      expect(targetOf(objectOf(target, CONSUMER))).toEqual(target);
      const table = objectOf({ kind: "table", catalog: S3_TABLES, database: key, table: value }, CONSUMER);
      expect(literal(parseSelector(objectText(table, dialect), dialect))).toEqual(table);
      const privilege = { name: "SELECT", over: { except, names: [column, key] } };
      expect(parsePrivileges([privilegeText(privilege)])).toEqual([privilege]);
    }),
    { seed: 5, numRuns: 200 },
  );
});

test.for([
  ["table:a.b", "SELECT(a", "is no privilege"],
  ["table:a.b", "DROP(a)", "cannot be granted on some columns"],
  ["database:a", "DESCRIBE(a)", "Only a table has columns"],
  ["tag:tier", "ASSOCIATE", "Name the tag's values"],
  ["tagged_tables:tier=", "SELECT", "is no tag expression"],
  ["tagged_tables:tier=gold & Tier=silver", "SELECT", "names tier twice"],
])("%s refuses %s offline", ([object = "", privilege = "", message]) => {
  const on = literal(parseSelector(object, dialect));
  expect(() =>
    dialect.check({ to: ANALYST, on, privileges: [privilege], options: {}, additive: false }),
  ).toThrow(message);
});

describe.concurrent("on the sandbox", () => {
  const held = fc.record({
    kind: fc.constantFrom<[Resource, string[]]>(...EVERY_KIND, [
      { TableWithColumns: { ...CUSTOMERS, ColumnNames: ["id", "age"] } },
      ["SELECT"],
    ]),
    principal: fc.constantFrom(ANALYST, SCIENTIST),
    grantable: fc.boolean(),
  });
  const habits = [
    {},
    { narrowerByType: false, pages: "ragged", columnSets: "apart", locationSlash: "added" },
    { narrowerUnfiltered: false, narrowerCatalogId: "consumer", tagValues: "merged", tagCase: "as-created" },
  ] as const;
  const cases = fc.sample(fc.array(held, { minLength: 30, maxLength: 30 }), {
    seed: 7,
    numRuns: habits.length,
  });

  test.for(habits.map((switches, index) => ({ switches, grants: cases[index] ?? [] })))(
    "an import of random access plans empty, revokes it all and grants it again, with $switches",
    async ({ switches, grants }, context) => {
      const { lake, byHand, policy } = await world(context, { switches });
      const untouched = lake.console.grants();
      for (const {
        kind: [resource, permissions],
        principal,
        grantable,
      } of grants)
        byHand(resource, permissions, { principal, grantable: grantable ? permissions.slice(-1) : [] });
      const imported = await policy.import({ principals: ["analyst", "scientist", "etl", CONSUMER] });
      expect(await policy.plan(imported)).toMatchObject({ errors: [], changes: [], steps: [] });
      await policy.converge({ ...imported, grants: [] }, { maxRevokes: 100 });
      expect(lake.console.grants()).toEqual(untouched);
      await policy.converge(imported);
      expect(await policy.import({ principals: ["analyst", "scientist", "etl", CONSUMER] })).toEqual(
        imported,
      );
    },
  );

  test("a * finds tables, databases and tags, and no table under a link", async (context) => {
    const { policy } = await world(context);
    const lines = [
      { to: ANALYST, on: { table: "*.*s" }, privileges: ["DESCRIBE"] },
      { to: ANALYST, on: { table: `${S3_TABLES}::*.*` }, privileges: ["DESCRIBE"] },
      { to: ANALYST, on: { database: "*_link" }, privileges: ["DESCRIBE"] },
      { to: ANALYST, on: { tag: "t*" }, privileges: ["DESCRIBE(gold", "silver)"] },
    ];
    expect((await policy.plan(lines)).changes.map(({ object }) => object).sort()).toEqual([
      "database:sales_link",
      `table:${S3_TABLES}::telemetry.readings`,
      ...["customers", "daily_totals", "events"].map((name) => `table:analytics.${name}`),
      "table:legacy.clicks",
      "tag:tier",
    ]);
    await policy.converge(lines);
  });

  test("owning everybody prunes no creator, share, condition or IAM_ALLOWED_PRINCIPALS", async (context) => {
    const { byHand, policy } = await world(context, {}, ["*"]);
    byHand(EVENTS_RESOURCE, ["DROP"], { condition: "context.iam.principalTags.hasKey('team')" });
    const { changes, warnings } = await policy.plan([]);
    expect(changes).toMatchObject([{ action: "revoke", principal: STEWARD }]);
    expect(warnings).toMatchObject([
      { detail: expect.stringContaining(`${ETL} is taken for the creator of`) },
    ]);
  });

  test("a grant that no listing shows is no drift, and each apply sends it", async (context) => {
    const { lake, stored, policy } = await world(context, { switches: { narrowerOnlyIn: "no-listing" } });
    const lines = [{ to: ANALYST, on: { tagged_tables: "Domain = Sales" }, privileges: ["SELECT"] }];
    await policy.converge(lines);
    const before = stored();
    expect(before).toHaveLength(1);
    for (const each of before) lake.console.revoke(each);
    const object = `tagged_tables:${PRODUCER}::domain=sales`;
    expect((await policy.plan(lines)).changes).toMatchObject([{ action: "resend", object }]);
    await policy.converge(lines);
    expect(stored()).toEqual(before);
  });

  test("lines on one table's columns add up, even when another line is refused", async (context) => {
    const { stored, policy } = await world(context);
    const reading = (privilege: string) => ({
      to: ANALYST,
      on: { table: "analytics.customers" },
      privileges: [privilege],
    });
    await policy.converge([reading("SELECT(id)")]);
    const refused = {
      to: SCIENTIST,
      on: { table: "analytics.missing" },
      privileges: ["DROP"],
      additive: true,
    };
    await policy.apply([reading("SELECT EXCEPT(age, last)"), reading("SELECT(age)"), refused]);
    expect(stored()).toMatchObject([
      { resource: { TableWithColumns: { ColumnWildcard: { ExcludedColumnNames: ["last"] } } } },
    ]);
  });

  test("who-can follows tags, wildcards, filters, conditions, creators and administrators", async (context) => {
    const { byHand, policy } = await world(context);
    const everyone = `${CONSUMER}:IAMPrincipals`;
    byHand(tagged({ tier: ["gold"], pii: ["no"] }), ["SELECT", "DROP"]);
    byHand(tagged({ pii: ["yes"] }), ["ALL"]);
    byHand(tagged({ tier: ["bronze"] }), ["SELECT"]);
    byHand(CURATED, ["SELECT"], { principal: SCIENTIST });
    byHand({ DataCellsFilter: FILTER }, ["SELECT"], { principal: SCIENTIST });
    byHand({ Table: CUSTOMERS }, ["SELECT"], { principal: STEWARD, condition: "on call" });
    byHand({ Table: { DatabaseName: "analytics", TableWildcard: {} } }, ["ALL"], { principal: everyone });
    const routes = async (object: string, privilege: string) => {
      const { rows, errors, unseen } = await policy.whoCan(object, privilege);
      expect([errors, unseen]).toEqual([[], []]);
      return rows.map(({ principal, object, privileges, via, condition }) =>
        [principal.split("/").at(-1), object, ...privileges, ...via, condition].filter(Boolean).join(" / "),
      );
    };
    expect(await routes("table:analytics.customers", "select")).toEqual([
      `${everyone} / all_tables:analytics / ALL`,
      "analyst / tagged_tables:pii=no & tier=gold / SELECT EXCEPT(first, last)",
      "analyst / tagged_tables:pii=yes / SELECT(first, last)",
      "steward / table:analytics.customers / SELECT / if on call",
      "etl / table:analytics.customers / ALL / SELECT / creator / may grant it",
      "lake-admin / table:analytics.customers / SELECT / data lake admin / after granting it to itself",
      "scientist / filter:analytics.customers.eu_only / SELECT / the filter's rows and columns",
      "scientist / tagged_tables:curated / SELECT",
    ]);
    expect((await routes("table:analytics.customers", "SELECT(last)")).join()).not.toContain("tier=gold");
    expect((await routes("table:analytics.customers", "DROP")).join()).not.toContain("analyst");
    expect((await routes("database:analytics", "SELECT")).join()).toContain("tagged_tables:curated");
    expect(await routes("table:legacy.clicks", "INSERT")).toContain(
      "IAM_ALLOWED_PRINCIPALS / table:legacy.clicks / ALL / whoever IAM allows",
    );
    expect((await policy.whoCan("table:analytics.events", "SELCT")).errors).toHaveLength(1);
    expect((await policy.whoCan("table:analytics.missing")).unseen).toHaveLength(1);

    expect((await policy.access("ETL")).rows).toContainEqual(
      expect.objectContaining({ principal: ETL, object: "all_tables:analytics", via: [everyone] }),
    );
    expect((await policy.access("auditor")).rows).toContainEqual(
      expect.objectContaining({ object: "catalog", via: ["data lake read-only admin"] }),
    );
  });

  test("an operator that is no administrator says what it cannot see", async (context) => {
    const { policy } = await world(context, { login: "steward" });
    expect((await policy.access("analyst")).unseen[0]?.text).toContain("is no data lake administrator");
  });

  test("the example applies", async (context) => {
    const { lake, stored } = await rig(context);
    const applied = await cli(["apply", "--auto-approve", "-f", "examples/policy/lakeformation.yaml"], {
      cwd: process.cwd(),
      env: lake.env,
    });
    expect(applied).toMatchObject({ code: 0 });
    expect([stored().length, stored(SCIENTIST).length]).toEqual([2, 1]);
  });
});

test("printed HCL imports every kind with no change", async (context) => {
  const { lake, byHand } = await rig(context);
  for (const [resource, permissions] of EVERY_KIND) byHand(resource, permissions);
  const line = "import --platform lakeformation --principals analyst --format hcl";
  const { stdout, stderr } = await cli(line.split(" "), { env: lake.env });
  expect([stderr, stdout.match(/^resource /gm)?.length]).toEqual(["", EVERY_KIND.length]);
  expect(stdout).toMatch(new RegExp(`catalog_id += "${PRODUCER}"`));
  const tf = await workspace({ env: lake.env });
  await tf.write(stdout);
  expect((await tf.run("plan")).output).toContain(
    `${EVERY_KIND.length} to import, 0 to add, 0 to change, 0 to destroy`,
  );
});
