import { describe, expect, test } from "vitest";
import {
  CONSUMER,
  type LakeFormationSettings,
  PRODUCER,
  roleArn,
} from "../../../src/sandbox/lakeformation/index.ts";
import {
  admin,
  analyst,
  analytics,
  columns,
  customers,
  events,
  policy,
  producerAdmin,
  scientist,
  start,
  steward,
  who,
} from "./support.ts";

describe("a grant on another account's tags", () => {
  const narrower = policy({ domain: ["sales"] }, PRODUCER);

  test("needs the owner's catalog id", async () => {
    const { grant } = await start();
    await expect(grant(analyst, policy({ domain: ["sales"] }), ["SELECT"])).rejects.toThrow(
      "EntityNotFoundException",
    );
  });

  test("reads back by principal and resource only with the expression that was shared", async () => {
    const { grant, effective, held } = await start();
    const equal = policy({ domain: ["marketing", "sales"] }, PRODUCER);
    await grant(analyst, equal, ["SELECT"]);
    await grant(analyst, narrower, ["SELECT"]);
    expect(held(analyst)).toHaveLength(2);
    expect(await effective(analyst, equal)).toHaveLength(1);
    expect(await effective(analyst, narrower)).toEqual([]);
  });

  test.for<[LakeFormationSettings, number[]]>([
    [{}, [1, 1, 1, 0]],
    [{ narrowerUnfiltered: false }, [0, 1, 1, 0]],
    [{ narrowerByType: false }, [1, 0, 0, 0]],
    [{ policyType: "database-only" }, [1, 1, 0, 0]],
    [{ narrowerByResource: true }, [1, 1, 1, 1]],
    [{ narrowerOnlyIn: "resource" }, [0, 0, 0, 1]],
    [{ narrowerOnlyIn: "no-listing" }, [0, 0, 0, 0]],
  ])("lists as %j says, and can always be revoked", async ([switches, expected]) => {
    const { grant, revoke, rowsOf, held } = await start({ switches });
    await grant(analyst, narrower, ["SELECT"]);
    const filters = [
      {},
      { ResourceType: "LF_TAG_POLICY_TABLE" },
      { ResourceType: "LF_TAG_POLICY" },
      { Resource: narrower },
    ];
    expect(await Promise.all(filters.map(async (by) => (await rowsOf(analyst, by)).length))).toEqual(
      expected,
    );
    await revoke(analyst, narrower, ["SELECT"]);
    expect(held(analyst)).toEqual([]);
  });

  test("lists under the producer's id or, by a switch, the consumer's; never in the producer's catalog", async () => {
    const { sim, as, grant, rowsOf } = await start();
    await grant(analyst, narrower, ["SELECT"]);
    expect(await rowsOf(analyst)).toMatchObject([{ Resource: { LFTagPolicy: { CatalogId: PRODUCER } } }]);
    expect(await as(producerAdmin).rowsOf(analyst)).toEqual([]);
    await expect(rowsOf(analyst, { CatalogId: PRODUCER })).rejects.toThrow("AccessDeniedException");
    sim.switches.set({ narrowerCatalogId: "consumer", foreignCatalogListing: "empty" });
    expect(await rowsOf(analyst)).toMatchObject([{ Resource: { LFTagPolicy: { CatalogId: CONSUMER } } }]);
    expect(await rowsOf(analyst, { CatalogId: PRODUCER })).toEqual([]);
  });
});

describe("stored rows", () => {
  test("SELECT splits off, and a wildcard lists as ALL_TABLES, also under a table's filter", async () => {
    const { grant, rowsOf } = await start();
    await grant(
      analyst,
      { Table: { DatabaseName: "Analytics", TableWildcard: {} } },
      ["SELECT", "INSERT"],
      ["SELECT"],
    );
    const all = { CatalogId: CONSUMER, DatabaseName: "analytics", Name: "ALL_TABLES" };
    expect(await rowsOf(analyst, { Resource: events })).toMatchObject([
      {
        Resource: { Table: { ...all, TableWildcard: {} } },
        Permissions: ["INSERT"],
        PermissionsWithGrantOption: [],
      },
      {
        Resource: { TableWithColumns: { ...all, ColumnWildcard: {} } },
        Permissions: ["SELECT"],
        PermissionsWithGrantOption: ["SELECT"],
      },
    ]);
  });

  test("ALL lists alone or, by a switch, expanded", async () => {
    const { sim, grant, rowsOf } = await start();
    await grant(analyst, events, ["ALL"]);
    expect(await rowsOf(analyst)).toMatchObject([{ Permissions: ["ALL"] }]);
    sim.switches.set({ expandAll: "every" });
    expect((await rowsOf(analyst)).map((row) => row.Permissions.join())).toEqual([
      "ALL,ALTER,DELETE,DESCRIBE,DROP,INSERT",
      "SELECT",
    ]);
  });

  test.for([
    ["merged", [["first", "id", "last"]]],
    [
      "apart",
      [
        ["first", "id"],
        ["id", "last"],
      ],
    ],
  ] as const)("column lists add up, listed %s", async ([columnSets, expected]) => {
    const { grant, rowsOf } = await start({ switches: { columnSets } });
    await grant(analyst, columns("id", "first"), ["SELECT"]);
    await grant(analyst, columns("id", "last"), ["SELECT"]);
    expect((await rowsOf(analyst)).map((row) => row.Resource.TableWithColumns?.ColumnNames)).toEqual(
      expected,
    );
  });

  test("tags come back in lower case and in an order of their own", async () => {
    const { sim, grant, rowsOf } = await start();
    const keys = async () =>
      (await rowsOf(analyst))[0]?.Resource.LFTagPolicy?.Expression?.map((term) => term.TagKey) ?? [];
    await grant(analyst, policy({ MODULE: ["orders"], pii: ["no"], tier: ["gold"] }), ["SELECT"]);
    expect((await keys()).toSorted()).toEqual(["module", "pii", "tier"]);
    expect(await keys()).not.toEqual(["module", "pii", "tier"]);
    sim.switches.set({ tagCase: "as-created" });
    expect(await keys()).toContain("Module");
  });

  test("a filter by tag value also returns the wider row", async () => {
    const { grant, rowsOf } = await start({ switches: { tagRowPerPermission: true } });
    await grant(analyst, { LFTag: { TagKey: "tier", TagValues: ["*"] } }, ["DESCRIBE", "ALTER"]);
    await grant(analyst, { LFTag: { TagKey: "tier", TagValues: ["bronze"] } }, ["ASSOCIATE"]);
    const rows = await rowsOf(analyst, { Resource: { LFTag: { TagKey: "tier", TagValues: ["gold"] } } });
    expect(rows.map((row) => [row.Permissions, row.Resource.LFTag?.TagValues])).toEqual([
      [["ALTER"], ["*"]],
      [["DESCRIBE"], ["*"]],
    ]);
  });

  test("a table's cell filters list only with IncludeRelated", async () => {
    const { grant, rowsOf } = await start();
    await grant(
      analyst,
      { DataCellsFilter: { DatabaseName: "analytics", TableName: "customers", Name: "eu_only" } },
      ["SELECT"],
    );
    expect(await rowsOf(analyst, { Resource: customers })).toEqual([]);
    expect(await rowsOf(analyst, { Resource: customers, IncludeRelated: "TRUE" })).toHaveLength(1);
  });

  test("a lagging listing shows a grant, and its revoke, late", async () => {
    const { sim, grant, revoke, rowsOf } = await start({ switches: { listingLagMs: 1500 } });
    await grant(analyst, analytics, ["ALTER"]);
    expect(await rowsOf(analyst)).toEqual([]);
    sim.console.advanceClock(1500);
    await revoke(analyst, analytics, ["ALTER"]);
    expect(await rowsOf(analyst)).toHaveLength(1);
    sim.console.advanceClock(1500);
    expect(await rowsOf(analyst)).toEqual([]);
  });

  test("each caller sees only what its own rights allow", async () => {
    const { as, grant, rowsOf } = await start();
    await grant(analyst, events, ["INSERT"]);
    await grant(analyst, analytics, ["ALTER"]);
    await as(producerAdmin).grant(analyst, { Database: { Name: "sales" } }, ["DESCRIBE"]);
    const viewers = [analyst, admin, roleArn(CONSUMER, "auditor"), steward, scientist];
    expect(await Promise.all(viewers.map(async (arn) => (await as(arn).rowsOf(analyst)).length))).toEqual([
      3, 2, 2, 1, 0,
    ]);
    expect((await rowsOf(CONSUMER))[0]?.AdditionalDetails?.ResourceShare).toHaveLength(1);
  });

  test.for([
    [who(analyst), "Resource is mandatory if Principal is set in the input."],
    [{ Resource: columns("id") }, "InvalidInputException"],
    [{ Resource: { Table: { ...events.Table, TableWildcard: {} } } }, "cannot both be present"],
    [{ Resource: { Table: { DatabaseName: "sales_link", TableWildcard: {} } } }, "Database cannot be a link"],
    [{ CatalogId: `${CONSUMER}:s3tablescatalog/metrics` }, "Catalog id must be a valid AWS account id."],
    [{ MaxResults: 1001 }, "MaxResults"],
    [{ NextToken: "stale" }, "Invalid next token."],
  ] as const)("refuses the filter %j", async ([filter, message]) => {
    await expect((await start()).pages(filter)).rejects.toThrow(message);
  });
});

describe("effective rows", () => {
  test("add what IAM_ALLOWED_PRINCIPALS, tags and being an admin give", async () => {
    const { grant, effective, rowsOf } = await start();
    const legacy = { Database: { Name: "legacy" } };
    expect(await effective(analyst, legacy)).toMatchObject([{ ...who(analyst), Permissions: ["ALL"] }]);
    expect(await rowsOf(analyst, { Resource: legacy })).toEqual([]);
    await grant(analyst, policy({ pii: ["no"] }), ["SELECT"]);
    expect(await effective(analyst, customers)).toMatchObject([
      { Resource: columns("age", "country", "id") },
    ]);
    const [row] = await effective(admin, { LFTag: { TagKey: "tier", TagValues: ["gold"] } });
    expect(row).toMatchObject({
      Permissions: ["DESCRIBE"],
      PermissionsWithGrantOption: expect.arrayContaining(["ALTER", "DROP"]),
    });
  });

  test.for(["arn:aws:identitystore:::group/analysts", roleArn(PRODUCER, "analyst")])(
    "hide %s",
    async (principal) => {
      const { grant, effective, rowsOf } = await start();
      await grant(principal, analytics, ["DESCRIBE"]);
      expect(await effective(principal, analytics)).toEqual([]);
      expect(await rowsOf(principal, { Resource: analytics })).toHaveLength(1);
    },
  );
});

describe("pages", () => {
  test("end with each phase, so the first can be empty and shared tags come last", async () => {
    const found = await (await start()).pages();
    expect(found).toHaveLength(3);
    expect(found[0]).toEqual([]);
    expect(found[2]?.map((row) => row.Resource.LFTag?.TagKey)).toEqual(["domain", "sensitivity"]);
  });

  test("give the same rows however they are cut", async () => {
    const { sim, pages } = await start({ switches: { pages: "full" } });
    const [whole] = await pages();
    expect((await pages({ MaxResults: 1 })).flat()).toEqual(whole);
    sim.switches.set({ pages: "ragged" });
    const ragged = await pages();
    expect(ragged.slice(0, 4).map((page) => page.length)).toEqual([0, 3, 0, 3]);
    expect(ragged.flat()).toEqual(whole);
  });

  test("skip nothing when an earlier row is revoked between two of them", async () => {
    const { call, grant, revoke } = await start();
    const location = { DataLocation: { ResourceArn: "arn:aws:s3:::consumer-lake/raw" } };
    for (const principal of [analyst, scientist]) await grant(principal, location, ["DATA_LOCATION_ACCESS"]);
    const query = { ResourceType: "DATA_LOCATION", MaxResults: 1 };
    const { NextToken } = await call("ListPermissions", query);
    await revoke(analyst, location, ["DATA_LOCATION_ACCESS"]);
    expect(await call("ListPermissions", { ...query, NextToken })).toMatchObject({
      PrincipalResourcePermissions: [who(scientist)],
    });
  });
});
