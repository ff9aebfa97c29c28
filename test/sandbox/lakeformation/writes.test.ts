import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  CONSUMER,
  type LakeFormationSettings,
  PRODUCER,
  type Resource,
  roleArn,
  S3_TABLES,
} from "../../../src/sandbox/lakeformation/index.ts";
import {
  admin,
  analyst,
  analytics,
  columns,
  customers,
  entry,
  events,
  ledger,
  policy,
  producerAdmin,
  scientist,
  start,
  steward,
} from "./support.ts";

const INVALID = "Permissions modification is invalid.";
const DENIED = "Resource does not exist or requester is not authorized to access requested permissions.";

describe("a grant", () => {
  test("on any target is stored once, and one revoke removes it", async () => {
    const { grant, revoke, held } = await start();
    const targets: [Resource, string][] = [
      [{ Catalog: {} }, "CREATE_DATABASE"],
      [{ Catalog: { Id: S3_TABLES } }, "SUPER_USER"],
      [{ Table: { CatalogId: S3_TABLES, DatabaseName: "telemetry", Name: "readings" } }, "SELECT"],
      [{ Table: { DatabaseName: "sales_link", TableWildcard: {} } }, "DESCRIBE"],
      [{ DataLocation: { ResourceArn: "arn:aws:s3:::consumer-lake/raw/" } }, "DATA_LOCATION_ACCESS"],
      [{ LFTag: { TagKey: "tier", TagValues: ["gold"] } }, "ASSOCIATE"],
      [{ LFTagExpression: { Name: "curated" } }, "DESCRIBE"],
      [{ LFTagPolicy: { ResourceType: "DATABASE", ExpressionName: "curated" } }, "ALTER"],
      [columns("id"), "SELECT"],
      [ledger, "SELECT"],
    ];
    for (const [resource, permission] of targets) {
      await grant(analyst, resource, [permission]);
      await grant(analyst, resource, [permission]);
      expect(held(analyst)).toEqual([[[permission], []]]);
      await revoke(analyst, resource, [permission]);
      await expect(revoke(analyst, resource, [permission])).rejects.toThrow(
        "No permissions revoked. Grantee has no",
      );
    }
  });

  test("is refused in the service's words, and stores nothing", async () => {
    const { sim, grant } = await start();
    const before = sim.console.grants();
    const refusals: [string, Resource, string, string][] = [
      [roleArn(CONSUMER, "absent"), events, "SELECT", "Invalid principal, arn: "],
      [roleArn(CONSUMER, "steward"), events, "SELECT", "Invalid path for user, arn: "],
      ["analyst", events, "SELECT", "Invalid ARN:ARNs must start with 'arn:': analyst"],
      [analyst, events, "select", " Please grant only valid Lake Formation permissions. [select]"],
      [analyst, analytics, "SELECT", INVALID],
      [analyst, columns("id"), "ALTER", INVALID],
      [analyst, { Catalog: {} }, "SUPER_USER", INVALID],
      [analyst, { Database: { Name: "sales_link" } }, "ALTER", INVALID],
      [analyst, { LFTag: { TagKey: "tier", TagValues: ["gold"] } }, "DROP", INVALID],
      [admin, columns("id"), "SELECT", INVALID],
      [PRODUCER, analytics, "DROP", INVALID],
      [analyst, columns("height"), "SELECT", "non-existent column"],
      [
        analyst,
        { DataCellsFilter: { DatabaseName: "analytics", TableName: "events", Name: "x" } },
        "SELECT",
        "Cell Filter not found",
      ],
      [
        analyst,
        { DataLocation: { ResourceArn: "arn:aws:s3:::consumer-lake2" } },
        "DATA_LOCATION_ACCESS",
        "register the S3 path",
      ],
      [analyst, { Table: { DatabaseName: "analytics", Name: "ALL_TABLES" } }, "SELECT", DENIED],
      [analyst, { Database: { CatalogId: PRODUCER, Name: "finance" } }, "ALTER", DENIED],
      [analyst, policy({ domain: ["finance"] }, PRODUCER), "SELECT", DENIED],
      [analyst, policy({ domain: ["sales", "marketing"] }, PRODUCER), "INSERT", DENIED],
      [analyst, policy({ tier: ["x".repeat(900)] }), "SELECT", "900 bytes"],
      ["IAM_ALLOWED_PRINCIPALS", ledger, "SELECT", DENIED],
      ["333333333333", ledger, "SELECT", DENIED],
      [PRODUCER, { Database: { Name: "legacy" } }, "DESCRIBE", "Illegal combination"],
    ];
    for (const [principal, resource, permission, message] of refusals) {
      await expect(grant(principal, resource, [permission]), message).rejects.toThrow(message);
    }
    await expect(grant(analyst, events, ["SELECT"], ["INSERT"])).rejects.toThrow("subset");
    expect(sim.console.grants()).toEqual(before);
  });

  test("on some columns conflicts with one on the table, in either order", async () => {
    const { grant } = await start();
    await grant(analyst, columns("id"), ["SELECT"]);
    await expect(grant(analyst, customers, ["DESCRIBE"])).rejects.toThrow(INVALID);
    await grant(scientist, customers, ["DESCRIBE"]);
    await expect(grant(scientist, columns("id"), ["SELECT"])).rejects.toThrow(INVALID);
  });

  test("of a second exclusion list hides no more columns, until the difference is revoked", async () => {
    const { sim, grant, revoke } = await start();
    const except = (...ExcludedColumnNames: string[]) => ({
      TableWithColumns: { ...customers.Table, ColumnWildcard: { ExcludedColumnNames } },
    });
    await grant(analyst, except("age"), ["SELECT"]);
    await grant(analyst, except("id", "age"), ["SELECT"]);
    expect(sim.console.grants({ principal: analyst })).toMatchObject([{ resource: except("age") }]);
    await revoke(analyst, columns("id"), ["SELECT"]);
    expect(sim.console.grants({ principal: analyst })).toMatchObject([{ resource: except("age", "id") }]);
  });

  test("fails for a role that IAM has only just created", async () => {
    const { sim, grant, held } = await start();
    const { arn } = sim.console.addIdentity({ account: CONSUMER, name: "new", unknownForMs: 10_000 });
    await expect(grant(arn, events, ["SELECT"])).rejects.toThrow("Invalid principal");
    sim.console.advanceClock(10_000);
    await grant(arn, events, ["SELECT"]);
    expect(held(arn)).toHaveLength(1);
  });

  test("of a principal's 51st tag policy is over the quota", async () => {
    const { sim, grant } = await start();
    const values = Array.from({ length: 50 }, (_, n) => `team${n}`);
    sim.console.addTag({ catalog: CONSUMER, key: "team", values });
    for (const value of values) {
      sim.console.grant({
        account: CONSUMER,
        principal: analyst,
        resource: policy({ team: [value] }),
        permissions: ["SELECT"],
      });
    }
    await expect(grant(analyst, policy({ tier: ["gold"] }), ["SELECT"])).rejects.toThrow("at most 50");
  });
});

describe("authority", () => {
  test("a non-admin grants what it has the option for, and can revoke that option from itself", async () => {
    const { as } = await start();
    await as(steward).grant(analyst, events, ["SELECT"]);
    await expect(as(steward).grant(analyst, events, ["INSERT"])).rejects.toThrow(DENIED);
    await expect(as(roleArn(CONSUMER, "auditor")).grant(analyst, ledger, ["SELECT"])).rejects.toThrow(DENIED);
    await as(steward).revoke(steward, events, ["DESCRIBE", "SELECT"]);
    await expect(as(steward).grant(steward, events, ["SELECT"])).rejects.toThrow(DENIED);
    expect(await as(steward).rowsOf(analyst)).toEqual([]);
  });

  test("a non-admin needs GRANT_WITH_LF_TAG_EXPRESSION on every value of a policy", async () => {
    const { as, grant } = await start();
    await grant(steward, { LFTag: { TagKey: "tier", TagValues: ["gold"] } }, [
      "GRANT_WITH_LF_TAG_EXPRESSION",
    ]);
    await as(steward).grant(analyst, policy({ tier: ["gold"] }), ["SELECT"]);
    await expect(
      as(steward).grant(analyst, policy({ tier: ["gold", "silver"] }), ["SELECT"]),
    ).rejects.toThrow(DENIED);
  });

  test("IAM can allow granting and deny listing", async () => {
    const { sim, grant, post } = await start();
    sim.console.addIdentity({
      ...sim.console.identity(admin),
      deniedActions: ["lakeformation:ListPermissions"],
    });
    await grant(analyst, events, ["SELECT"]);
    expect((await post("ListPermissions")).status).toBe(400);
    sim.switches.set({ deniedStatus: 403 });
    expect((await post("ListPermissions")).status).toBe(403);
  });
});

describe("a revoke", () => {
  const both = ["INSERT", "SELECT"];
  test.for<[LakeFormationSettings, string[], string[], string[][] | string]>([
    [{}, ["SELECT"], [], [["INSERT"], []]],
    [{ revokeKeepsOption: true }, ["SELECT"], [], [["INSERT"], ["SELECT"]]],
    [{}, [], ["SELECT"], [both, []]],
    [{ optionOnlyRevoke: "drops-both" }, [], ["SELECT"], [["INSERT"], []]],
    [{ optionOnlyRevoke: "refused" }, [], ["SELECT"], INVALID],
    [{}, ["ALL"], [], "No permissions revoked. Grantee does not does not have:[ALL]"],
    [{}, ["INSERT", "DROP"], [], "does not have:[DROP]"],
    [{ mixedRevoke: "takes-held" }, ["INSERT", "DROP"], [], [["SELECT"], ["SELECT"]]],
  ])("under %j, of %j and the options %j", async ([switches, permissions, options, outcome]) => {
    const { grant, revoke, held } = await start({ switches });
    await grant(analyst, events, both, ["SELECT"]);
    const revoked = revoke(analyst, events, permissions, options);
    await (typeof outcome === "string" ? expect(revoked).rejects.toThrow(outcome) : revoked);
    expect(held(analyst)).toEqual([typeof outcome === "string" ? [both, ["SELECT"]] : outcome]);
  });

  test.for([false, true])(
    "of a share takes the re-grants with it, unless they outlive it (%s)",
    async (outlive) => {
      const { as, grant, held } = await start({ switches: { regrantsOutliveShare: outlive } });
      await grant(analyst, ledger, ["SELECT"]);
      await grant(scientist, policy({ domain: ["sales"] }, PRODUCER), ["SELECT"]);
      await as(producerAdmin).revoke(CONSUMER, ledger, ["DESCRIBE", "SELECT"]);
      expect([held(analyst).length, held(scientist).length]).toEqual([outlive ? 1 : 0, 1]);
      await as(producerAdmin).revoke(CONSUMER, policy({ domain: ["sales", "marketing"] }), [
        "DESCRIBE",
        "SELECT",
      ]);
      expect(held(scientist)).toHaveLength(outlive ? 1 : 0);
    },
  );

  test("works for a deleted role, while a deleted database takes its grants with it", async () => {
    const { sim, grant, revoke, held } = await start();
    for (const principal of [analyst, scientist]) await grant(principal, events, ["SELECT"]);
    sim.console.deleteIdentity(analyst);
    await revoke(analyst, events, ["SELECT"]);
    sim.console.deleteResource(CONSUMER, analytics);
    expect([...held(analyst), ...held(scientist)]).toEqual([]);
  });
});

describe("batches and load", () => {
  const entries = (count: number) =>
    Array.from({ length: count }, (_, n) => ({
      Id: `${n}`,
      ...entry(`arn:aws:identitystore:::user/${n}`, events, ["SELECT"]),
    }));

  test("a batch takes 20 entries with unique ids", async () => {
    const { sim, call } = await start();
    await expect(call("BatchGrantPermissions", { Entries: entries(21) })).rejects.toThrow("at most 20");
    await expect(call("BatchGrantPermissions", { Entries: [...entries(1), ...entries(1)] })).rejects.toThrow(
      "unique",
    );
    expect(await call("BatchGrantPermissions", { Entries: entries(20) })).toEqual({ Failures: [] });
    sim.switches.set({ oversizeBatch: "extras-fail" });
    expect(await call("BatchRevokePermissions", { Entries: entries(21) })).toMatchObject({
      Failures: [{ RequestEntry: { Id: "20" } }],
    });
  });

  test("overlapping writes conflict on one table, and on one principal's tag policies", async () => {
    const { grant } = await start({ writeMs: 250 });
    const results = await Promise.allSettled([
      grant(analyst, events, ["SELECT"]),
      grant(scientist, events, ["SELECT"]),
      grant(analyst, policy({ tier: ["gold"] }), ["SELECT"]),
      grant(analyst, policy({ pii: ["no"] }), ["SELECT"]),
      grant(analyst, customers, ["SELECT"]),
    ]);
    expect(
      results.flatMap((result) => (result.status === "rejected" ? [result.reason.message] : [])),
    ).toEqual([
      "ConcurrentModificationException: Permission update/Delete failed for Resource",
      "ConcurrentModificationException: Please retry in a short while",
    ]);
  });

  test("throttling can look like bad input", async () => {
    const { sim, call } = await start({ switches: { throttleEveryFifth: "InvalidInputException" } });
    for (let n = 0; n < 4; n++) await call("GetDataLakePrincipal");
    await expect(call("GetDataLakePrincipal")).rejects.toThrow("InvalidInputException: Rate exceeded");
    sim.mishaps.inject({ kind: "status", status: 429 });
    await expect(call("GetDataLakePrincipal")).rejects.toThrow("ThrottlingException: Rate exceeded");
  });
});

describe("the remaining unknowns", () => {
  test.for([
    ["dropped", "raw"],
    ["kept", "raw/"],
    ["added", "raw/"],
  ] as const)("a location's slash is %s", async ([locationSlash, path]) => {
    const { sim, grant } = await start({ switches: { locationSlash } });
    const at = (prefix: string) => ({
      DataLocation: { ResourceArn: `arn:aws:s3:::consumer-lake/${prefix}` },
    });
    await grant(analyst, at(locationSlash === "added" ? "raw" : "raw/"), ["DATA_LOCATION_ACCESS"]);
    expect(sim.console.grants({ principal: analyst })).toMatchObject([{ resource: at(path) }]);
  });

  test("names can be case sensitive, column options refused and finished writes still in conflict", async () => {
    const { grant } = await start({
      switches: { nameCase: "exact", columnGrantOption: false, conflictAfterWriteMs: 100 },
    });
    await expect(grant(analyst, { Database: { Name: "Analytics" } }, ["ALTER"])).rejects.toThrow(DENIED);
    await expect(grant(analyst, columns("id"), ["SELECT"], ["SELECT"])).rejects.toThrow(INVALID);
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    await grant(analyst, events, ["SELECT"]);
    await expect(grant(scientist, events, ["SELECT"])).rejects.toThrow("ConcurrentModificationException");
    vi.advanceTimersByTime(100);
    await grant(scientist, events, ["SELECT"]);
  });

  test("tag values can merge, and a revoked CREATE_DATABASE can linger", async () => {
    const { grant, revoke, effective, held } = await start({
      switches: { tagValues: "merged", catalogGrantLingers: true },
    });
    for (const value of ["gold", "silver"])
      await grant(analyst, { LFTag: { TagKey: "tier", TagValues: [value] } }, ["DESCRIBE"]);
    await grant(analyst, { Catalog: {} }, ["CREATE_DATABASE"]);
    await revoke(analyst, { Catalog: {} }, ["CREATE_DATABASE"]);
    expect(held(analyst)).toEqual([[["DESCRIBE"], []]]);
    expect(await effective(analyst, { Catalog: {} })).toMatchObject([{ Permissions: ["CREATE_DATABASE"] }]);
  });
});
