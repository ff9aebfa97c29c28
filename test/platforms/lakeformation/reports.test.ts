import { describe, expect, test } from "vitest";
import { CONSUMER, PRODUCER, roleArn, S3_TABLES } from "../../../src/sandbox/lakeformation/index.ts";
import type { Values } from "../../../src/schema/value.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import {
  ANALYST,
  afterEachWrite,
  columns,
  connecting,
  EVENTS,
  EVENTS_RESOURCE,
  grant,
  policy,
  rig,
  STEWARD,
} from "./support.ts";

const ANALYTICS = { database: [{ name: "analytics" }] };
const ALL_TABLES = { table: [{ database_name: "analytics", wildcard: true }] };
const LEDGER = { table: [{ catalog_id: PRODUCER, database_name: "finance", name: "ledger" }] };
const EXPANSIONS = ["off", "select", "every"] as const;
const FILTER = {
  table_catalog_id: CONSUMER,
  database_name: "analytics",
  table_name: "customers",
  name: "eu_only",
};

/** Each with what the service must store, and the rest of its import id. */
const TARGETS: [name: string, permissions: string[], values: Values, resource: object, id: string][] = [
  [
    "an Identity Center group",
    ["DESCRIBE"],
    { ...ANALYTICS, principal: "arn:aws:identitystore:::group/1111-2222" },
    { Database: { Name: "analytics" } },
    "database|analytics",
  ],
  [
    "a cell filter, for another account's role",
    ["SELECT"],
    { data_cells_filter: [FILTER], principal: roleArn(PRODUCER, "analyst") },
    { DataCellsFilter: { Name: "eu_only" } },
    `data_cells_filter@${CONSUMER}|analytics|customers|eu_only`,
  ],
  [
    "a policy with two keys",
    ["DESCRIBE"],
    policy("DATABASE", { tier: ["silver", "gold"], Module: ["Orders"] }),
    { LFTagPolicy: { Expression: [{ TagKey: "Module" }, { TagKey: "tier" }] } },
    "lf_tag_policy|DATABASE|tier|gold,silver|module|orders",
  ],
  [
    "SELECT on a table policy",
    ["SELECT"],
    policy("TABLE", { tier: ["gold"] }),
    { LFTagPolicy: { ResourceType: "TABLE" } },
    "lf_tag_policy|TABLE|tier|gold",
  ],
  [
    "a tag, for an administrator",
    ["ASSOCIATE", "DESCRIBE"],
    { lf_tag: [{ key: "tier", values: ["gold"] }], principal: roleArn(CONSUMER, "lake-admin") },
    { LFTag: { TagValues: ["gold"] } },
    "lf_tag|tier|gold",
  ],
  [
    "all tables of a link",
    ["DESCRIBE"],
    { table: [{ database_name: "sales_link", wildcard: true }] },
    { Table: { DatabaseName: "sales_link" } },
    "table|sales_link|*",
  ],
  [
    "only SELECT on all tables",
    ["SELECT"],
    ALL_TABLES,
    { Table: { TableWildcard: {} } },
    "table|analytics|*",
  ],
  [
    "one column, with the grant option",
    ["SELECT"],
    { ...columns({ column_names: ["id"] }), permissions_with_grant_option: ["SELECT"] },
    { TableWithColumns: { ColumnNames: ["id"] } },
    "table_with_columns|analytics|customers",
  ],
  [
    "all columns but one",
    ["SELECT"],
    columns({ wildcard: true, excluded_column_names: ["age"] }),
    { TableWithColumns: { ColumnWildcard: { ExcludedColumnNames: ["age"] } } },
    "table_with_columns|analytics|customers",
  ],
  [
    "a location",
    ["DATA_LOCATION_ACCESS"],
    { data_location: [{ arn: "arn:aws:s3:::consumer-lake/a,b/" }] },
    { DataLocation: {} },
    "data_location|arn:aws:s3:::consumer-lake/a%2Cb",
  ],
  ["a plain table", ["DESCRIBE", "SELECT"], EVENTS, EVENTS_RESOURCE, "table|analytics|events"],
  [
    "a table of S3 Tables",
    ["SELECT"],
    { table: [{ catalog_id: S3_TABLES, database_name: "telemetry", name: "readings" }] },
    { Table: { CatalogId: S3_TABLES } },
    `table@${S3_TABLES}|telemetry|readings`,
  ],
  [
    "a sub-catalog",
    ["SUPER_USER"],
    { catalog_resource: true, catalog_id: S3_TABLES },
    { Catalog: { Id: S3_TABLES } },
    `catalog@${S3_TABLES}`,
  ],
  [
    "the catalog",
    ["CREATE_DATABASE"],
    { catalog_resource: true, principal: `${CONSUMER}:IAMPrincipals` },
    { Catalog: { Id: CONSUMER } },
    "catalog",
  ],
  [
    "a named expression",
    ["DESCRIBE"],
    { lf_tag_expression: [{ name: "curated" }] },
    { LFTagExpression: { Name: "curated" } },
    "lf_tag_expression|curated",
  ],
  [
    "a policy by a named expression",
    ["SELECT"],
    { lf_tag_policy: [{ resource_type: "TABLE", expression_name: "curated" }] },
    { LFTagPolicy: { ExpressionName: "curated" } },
    "lf_tag_policy|TABLE|curated",
  ],
];

describe.concurrent("every target", () => {
  test.for(TARGETS)(
    "%s converges, is imported and is revoked",
    async ([, permissions, values, resource, id], context) => {
      const { lake, tf, stored } = await rig(context);
      const main = grant(permissions, values);
      const principal = String(main.values.principal);
      expect((await converge(tf, { main })).warnings).toEqual([]);
      expect(stored(principal)).toMatchObject([{ resource, permissions }]);

      for (const importId of [`${principal}|${id}`, String((await tf.state()).main?.id)]) {
        const other = stack(connecting(lake));
        expect((await other.import({ main }, "main", importId)).errors).toEqual([]);
        await expectSettled(other, { main });
      }
      await converge(tf, {});
      expect(stored(principal)).toEqual([]);
    },
  );
});

describe.concurrent("what the service makes of a grant", () => {
  test.for(EXPANSIONS)(
    "the blocks beside one that grants ALL outlast it (expanded: %s)",
    async (expandAll, context) => {
      const { tf, stored, byHand } = await rig(context, { switches: { expandAll } });
      const adding = (permission: string) => grant([permission], { ...EVENTS, authoritative: false });
      const [all, reader] = [adding("ALL"), adding("SELECT")];
      await converge(tf, { all });
      byHand(EVENTS_RESOURCE, ["INSERT"]);
      await converge(tf, { all, reader });
      await converge(tf, { reader });
      expect(stored()).toMatchObject([{ permissions: ["INSERT", "SELECT"] }]);
    },
  );

  test.for(EXPANSIONS)(
    "a block that takes over from ALL keeps its grant (expanded: %s)",
    async (expandAll, context) => {
      const { tf, stored } = await rig(context, { switches: { expandAll } });
      await converge(tf, { all: grant(["ALL"], EVENTS) });
      await converge(tf, { reader: grant(["SELECT"], { ...EVENTS, authoritative: false }) });
      expect(stored()).toMatchObject([{ permissions: ["SELECT"] }]);
    },
  );

  test.for(EXPANSIONS)(
    "ALL on a table converges, and can be narrowed and widened (expanded: %s)",
    async (expandAll, context) => {
      const { tf, stored } = await rig(context, { switches: { expandAll } });
      for (const permissions of [["ALL"], ["INSERT", "SELECT"], ["ALL"], ["ALL", "SELECT"]]) {
        await converge(tf, { main: grant(permissions, EVENTS) });
        if (permissions.length === 1 || expandAll === "off")
          expect(stored()).toMatchObject([{ permissions }]);
      }
      await converge(tf, {});
      expect(stored()).toEqual([]);
    },
  );

  test("a changed column list leaves exactly the new columns, and the shared one never lapses", async (context) => {
    const { lake, tf, stored } = await rig(context);
    await converge(tf, { main: grant(["SELECT"], columns({ column_names: ["id", "first"] })) });
    const readable = () => stored().flatMap(({ resource }) => resource.TableWithColumns?.ColumnNames);
    const main = grant(["SELECT"], columns({ column_names: ["id", "last"] }));
    const states = await afterEachWrite(lake, readable, () => converge(tf, { main }));
    expect(states.at(-1)).toEqual(["id", "last"]);
    for (const state of states) expect(state).toContain("id");
  });

  test("going from the whole table to some columns says that access lapses", async (context) => {
    const { tf, stored } = await rig(context);
    await converge(tf, { main: grant(["DESCRIBE", "SELECT"], columns({ wildcard: true })) });
    const { output } = await converge(tf, { main: grant(["SELECT"], columns({ column_names: ["id"] })) });
    expect(output).toContain("lapses for a moment");
    expect(stored()).toMatchObject([{ resource: { TableWithColumns: { ColumnNames: ["id"] } } }]);
  });

  test.for(EXPANSIONS)(
    "a hand swap of SELECT for ALL is undone with no lapse (expanded: %s)",
    async (expandAll, context) => {
      const { lake, tf, stored, byHand } = await rig(context, { switches: { expandAll } });
      const main = grant(["SELECT"], EVENTS);
      await converge(tf, { main });
      for (const held of stored()) lake.console.revoke(held);
      byHand(EVENTS_RESOURCE, ["ALL"]);
      const states = await afterEachWrite(lake, stored, () => converge(tf, { main }));
      expect(states).not.toContainEqual([]);
      expect(stored()).toMatchObject([{ permissions: ["SELECT"] }]);
    },
  );

  test("the listed form of SELECT on all tables can be declared", async (context) => {
    const { tf, stored } = await rig(context);
    await converge(tf, { main: grant(["SELECT"], columns({ name: "ALL_TABLES", wildcard: true })) });
    expect(stored()).toMatchObject([{ resource: { Table: { TableWildcard: {} } } }]);
  });

  test("deleting the grant options from a block revokes them", async (context) => {
    const { tf, stored } = await rig(context);
    await converge(tf, { main: grant(["SELECT"], { ...EVENTS, permissions_with_grant_option: ["SELECT"] }) });
    await converge(tf, { main: grant(["SELECT"], EVENTS) });
    expect(stored()).toMatchObject([{ permissions: ["SELECT"], grantable: [] }]);
  });

  test("a grant with a condition is another grant, and is left alone", async (context) => {
    const { tf, stored, byHand } = await rig(context);
    byHand(EVENTS_RESOURCE, ["INSERT"], { condition: "context.iam.principalTags.hasKey('team')" });
    await converge(tf, { main: grant(["SELECT"], EVENTS) });
    await converge(tf, {});
    expect(stored()).toMatchObject([{ permissions: ["INSERT"] }]);
  });

  test("writes that meet a conflict are sent again", async (context) => {
    const { lake, tf, stored } = await rig(context, { switches: { conflictAfterWriteMs: 100 } });
    const second = {
      ...grant(["SELECT"], { ...EVENTS, principal: roleArn(CONSUMER, "ci") }),
      dependsOn: ["first"],
    };
    await converge(tf, { first: grant(["SELECT"], EVENTS), second });
    expect([...stored(), ...lake.console.grants({ principal: roleArn(CONSUMER, "ci") })]).toHaveLength(2);
  });

  test("empty pages do not end a listing", async (context) => {
    const { tf, byHand } = await rig(context, { switches: { pages: "ragged" } });
    byHand({ Database: { Name: "analytics" } }, ["DROP"]);
    expect((await tf.plan({ main: grant(["DESCRIBE"], ANALYTICS) })).errors[0]?.detail).toContain("DROP");
  });

  test("a role that Lake Formation does not know yet is waited for", async (context) => {
    const { lake, tf, stored } = await rig(context);
    const { arn: principal } = lake.console.addIdentity({
      account: CONSUMER,
      name: "new",
      unknownForMs: 1500,
    });
    await converge(tf, { main: grant(["SELECT"], { ...EVENTS, principal }) });
    expect(stored(principal)).toHaveLength(1);
  });

  test("so is a location that is being registered", async (context) => {
    const { lake, tf, stored } = await rig(context);
    const arn = "arn:aws:s3:::new-lake";
    const applied = converge(tf, { main: grant(["DATA_LOCATION_ACCESS"], { data_location: [{ arn }] }) });
    await expect
      .poll(() => lake.calls.map(({ operation }) => operation), { timeout: 60_000 })
      .toContain("GrantPermissions");
    lake.console.registerLocation(CONSUMER, arn);
    await applied;
    expect(stored()).toHaveLength(1);
  });

  test("a block whose table was dropped is destroyed cleanly", async (context) => {
    const { lake, tf } = await rig(context);
    const main = grant(["SELECT"], EVENTS);
    await converge(tf, { main });
    lake.console.deleteResource(CONSUMER, EVENTS_RESOURCE);
    expect((await tf.plan({ main })).changes).toEqual({ main: "update" });
    await converge(tf, {});
  });
});

describe.concurrent("limited rights", () => {
  test.for([false, true])(
    "a destroy after the share is withdrawn says so if the grant stays (%s)",
    async (regrantsOutliveShare, context) => {
      const { lake, tf, stored } = await rig(context, { switches: { regrantsOutliveShare } });
      await converge(tf, { main: grant(["SELECT"], LEDGER) });
      for (const share of stored(CONSUMER).filter(({ resource }) => resource.Table))
        lake.console.revoke(share);
      const { errors, output } = await tf.tryApply({});
      expect(lake.calls.some(({ operation }) => operation === "RevokePermissions")).toBe(true);
      expect([errors.length, stored().length]).toEqual(regrantsOutliveShare ? [1, 1] : [0, 0]);
      expect(output).toContain(regrantsOutliveShare ? "Cannot revoke SELECT" : "may have been withdrawn");
    },
  );

  test("a caller who may grant but not list gets an unverified grant, which destroy revokes", async (context) => {
    const { tf, stored, deny } = await rig(context);
    deny("ListPermissions");
    expect((await converge(tf, { main: grant(["SELECT"], LEDGER) })).output).toContain("cannot be read back");
    expect(stored()).toHaveLength(1);
    await converge(tf, {});
    expect(stored()).toEqual([]);
  });

  test("the IAM actions that the vendor's provider needs are enough", async (context) => {
    const { tf, stored, deny } = await rig(context);
    deny(
      "BatchGrantPermissions",
      "BatchRevokePermissions",
      "GetDataLakePrincipal",
      "GetDataLakeSettings",
      "GetLFTag",
    );
    await converge(tf, {
      a: grant(["SELECT"], EVENTS),
      b: grant(["DESCRIBE"], policy("TABLE", { tier: ["gold"] })),
    });
    expect(stored()).toHaveLength(2);
    await converge(tf, {});
    expect(stored()).toEqual([]);
  });

  test.for([
    ["steward", "is not a data lake administrator"],
    ["admin", "is a data lake administrator"],
  ] as const)(
    "the ambiguous denial names both causes, and is not retried (%s)",
    async ([login, standing], context) => {
      const { lake, tf } = await rig(context, { login });
      const { output } = await tf.tryApply({
        main: grant(["SELECT"], { table: [{ database_name: "nowhere", wildcard: true }] }),
      });
      expect(output).toContain("Either it does not exist, or the caller may not grant on it");
      expect(output).toContain(standing);
      expect(lake.calls.filter(({ operation }) => operation.includes("Grant"))).toHaveLength(1);
    },
  );

  test("a steward sees drift on what it may grant", async (context) => {
    const { lake, tf, stored } = await rig(context, { login: "steward" });
    const main = grant(["SELECT"], EVENTS);
    await converge(tf, { main });
    for (const held of stored()) lake.console.revoke(held);
    expect((await tf.plan({ main })).changes).toEqual({ main: "update" });
  });
});

describe.concurrent("the guard", () => {
  const options = ["DESCRIBE", "SELECT"];
  const own = grant(options, { ...EVENTS, principal: STEWARD, permissions_with_grant_option: options });

  test("IAM_ALLOWED_PRINCIPALS is revoked only with consent", async (context) => {
    const { tf, stored } = await rig(context);
    const values = { principal: "IAM_ALLOWED_PRINCIPALS", database: [{ name: "legacy" }] };
    await converge(tf, { main: grant(["ALL"], values) });
    expect((await tf.tryApply({})).errors[0]?.detail).toContain("allow_lockout");
    await converge(tf, { main: grant(["ALL"], { ...values, allow_lockout: true }) });
    await converge(tf, {});
    expect(stored(values.principal).filter(({ resource }) => resource.Database)).toEqual([]);
  });

  test("a creator's permissions are never pruned", async (context) => {
    const { lake, tf } = await rig(context);
    const before = lake.console.grants();
    await converge(tf, { main: grant(["SELECT"], { ...EVENTS, principal: roleArn(CONSUMER, "etl") }) });
    await converge(tf, {});
    expect(lake.console.grants()).toEqual(before);
  });

  test("a hand grant that passes for a creator's is named in every plan", async (context) => {
    const { tf, byHand } = await rig(context, { switches: { expandAll: "every" } });
    const main = grant(["SELECT"], EVENTS);
    await converge(tf, { main });
    byHand(EVENTS_RESOURCE, ["ALL"], { grantable: ["ALL"] });
    expect((await tf.plan({ main })).warnings).toMatchObject([
      { summary: "The principal holds a creator's permissions" },
    ]);
  });

  test("a session is known for its role, path and all", async (context) => {
    const { lake, tf, stored } = await rig(context, { switches: { sessionIdentity: "session" } });
    tf.reconfigure(connecting(lake, ANALYST, { assume_role: [{ role_arn: STEWARD }] }));
    await converge(tf, { own });
    expect((await converge(tf, {})).output).toContain("Access is kept for the operator");
    expect(stored(STEWARD)).toMatchObject([{ grantable: options }]);
  });

  test("nothing is kept where the operator has another route", async (context) => {
    const { tf, stored, byHand } = await rig(context, { login: "steward" });
    byHand({ Table: { DatabaseName: "analytics", TableWildcard: {} } }, ["ALL"], {
      principal: STEWARD,
      grantable: ["ALL"],
    });
    await converge(tf, { own });
    await converge(tf, {});
    expect(stored(STEWARD)).toMatchObject([{ permissions: ["ALL"] }]);
  });

  test("the identity named as operator is protected too", async (context) => {
    const { lake, tf } = await rig(context);
    tf.reconfigure(connecting(lake, undefined, { operator: STEWARD }));
    await converge(tf, { own });
    const { errors } = await tf.plan({ own: grant(options, { ...EVENTS, principal: STEWARD }) });
    expect(errors).toMatchObject([{ summary: "This change would lock the operator out" }]);
  });
});

test.concurrent.for<[string, string[], Values, string]>([
  [
    "permissions",
    ["CREATE_TABLE", "ALTER", "DROP"],
    columns({ wildcard: true, excluded_column_names: ["age"] }),
    "Valid here: SELECT.",
  ],
  ["permissions", ["SELECT"], ANALYTICS, "Valid here: ALL, ALTER, CREATE_TABLE, DESCRIBE, DROP."],
  ["permissions", ["DROP"], { lf_tag: [{ key: "tier", values: ["gold"] }] }, "Valid here: ASSOCIATE"],
  [
    "permissions_with_grant_option",
    ["SELECT"],
    { ...EVENTS, permissions_with_grant_option: ["DROP"] },
    "Valid here: SELECT.",
  ],
  [
    "lf_tag_policy",
    ["SELECT"],
    policy("TABLE", { a: [..."abcd"].map((letter) => letter.repeat(250)) }),
    "the limit is 900",
  ],
  [
    "lf_tag_policy",
    ["SELECT"],
    policy("TABLE", { a: Array.from({ length: 51 }, (_, n) => `${n}`) }),
    "List 1 to 50",
  ],
  ["lf_tag_policy", ["SELECT"], policy("TABLE", { tier: ["gold"], TIER: ["silver"] }), "names tier twice"],
  ["lf_tag_policy", ["SELECT"], policy("TABLE", {}), "expression_name"],
  [
    "table",
    ["SELECT"],
    { table: [{ database_name: "analytics", name: "events", wildcard: true }] },
    "either name or wildcard",
  ],
  ["table", ["SELECT"], { table: [{ database_name: "", name: "events" }] }, "A name is empty"],
  ["table_with_columns", ["SELECT"], columns({ column_names: [] }), "Set column_names"],
  ["database", ["DESCRIBE"], { ...ANALYTICS, ...EVENTS }, "several targets: database, table"],
  ["principal", ["SELECT"], { ...EVENTS, principal: `arn:aws:iam::${CONSUMER}:root` }, "not its root"],
  ["catalog_id", ["SELECT"], { ...EVENTS, catalog_id: "production" }, "12 digits"],
])("bad %s is refused before any request: %j", async ([argument, permissions, values, text], context) => {
  const { lake, tf } = await rig(context);
  const { errors, output } = await tf.plan({ main: grant(permissions, values) });
  expect(errors).toMatchObject([{ argument }]);
  expect(output).toContain(text);
  expect(lake.calls).toEqual([]);
});
