import fc from "fast-check";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { type SecurableRef, starterSecurables } from "../../../src/sandbox/databricks/index.ts";
import { TARGET_ARGUMENTS } from "../../../src/terraform/resources/unity-catalog/target.ts";
import { type Block, converge, expectSettled, stack } from "../../support/stack.ts";
import { skipWaits } from "../databricks/support.ts";
import { as, ENTRIES, FINANCE, grant, grants, LEDGER, MAIN, ORDERS, sandbox } from "./support.ts";
import { startTap } from "./tap.ts";

const PRIVILEGE: Record<string, string> = { metastore: "CREATE_CATALOG", share: "SELECT" };

describe.each(["databricks_grant", "databricks_grants"])("%s", (resource) => {
  test("is created, imported and destroyed on every type of securable", async () => {
    const databricks = await sandbox({ login: "admin" });
    const { tf, handle } = databricks;
    handle.setOwner({ type: "share", name: starterSecurables.share }, "admin@example.com");
    const cases = TARGET_ARGUMENTS.map((argument) => {
      const type = argument === "foreign_connection" ? "connection" : argument;
      const on = { type, name: starterSecurables[type] };
      const entry = {
        principal: type === "share" ? "partner" : "analysts",
        privileges: [PRIVILEGE[type] ?? "ALL_PRIVILEGES"],
      };
      const isSingle = resource === "databricks_grant";
      const block: Block = {
        type: resource,
        values: { [argument]: on.name, ...(isSingle ? entry : { grant: [entry] }) },
      };
      return {
        argument,
        on,
        entry,
        block,
        id: `${argument}/${on.name}${isSingle ? `/${entry.principal}` : ""}`,
      };
    });
    const blocks = Object.fromEntries(cases.map(({ argument, block }) => [argument, block]));
    expect(cases).toHaveLength(17);
    expect((await converge(tf, blocks)).warnings).toEqual([]);

    const [state, imported] = [await tf.state(), stack(as(databricks, "admin"), "in-process")];
    for (const { argument, on, entry, id } of cases) {
      expect(handle.grants(on)).toEqual({ [entry.principal]: entry.privileges });
      expect(state[argument]?.id).toBe(id);
      expect((await imported.import(blocks, argument, id)).errors).toEqual([]);
    }
    await expectSettled(imported, blocks);
    await converge(tf, {});
    for (const { on } of cases) expect(handle.grants(on)).toEqual({});
  });
});

test("revoking ALL_PRIVILEGES leaves what is still declared, and what another owns, in one request", async () => {
  const { tf, handle, requestsOf } = await sandbox();
  handle.setGrant(MAIN, "analysts", ["EXTERNAL_USE_SCHEMA", "MANAGE", "MODIFY"]);
  const additive = (...privileges: string[]) => ({
    main: grant(MAIN, "analysts", privileges, { authoritative: false }),
  });
  await converge(tf, additive("ALL PRIVILEGES", "SELECT"));
  const requests = await requestsOf(() => converge(tf, additive("SELECT")));
  expect(requests.filter((request) => request.startsWith("PATCH"))).toHaveLength(1);
  expect(handle.grants(MAIN)).toEqual({ analysts: ["EXTERNAL_USE_SCHEMA", "MANAGE", "MODIFY", "SELECT"] });
});

test("two grant blocks for one principal add up", async () => {
  const { tf, handle } = await sandbox();
  await converge(tf, {
    main: grants(MAIN, { "analyst@example.com": ["BROWSE"], "ANALYST@example.com": ["select", "SELECT"] }),
  });
  expect(handle.grants(MAIN)).toEqual({ "analyst@example.com": ["BROWSE", "SELECT"] });
});

test("drift is shown in the block's own spelling", async () => {
  const { tf, handle } = await sandbox();
  const blocks = { main: grant(MAIN, "analysts", ["use catalog", "USE SCHEMA"]) };
  await converge(tf, blocks);
  handle.setGrant(MAIN, "analysts", ["SELECT", "USE_CATALOG"]);
  handle.setOwner(MAIN, "admin@example.com");
  handle.setGrant(MAIN, "data-engineers", ["READ_METADATA", "USE_CATALOG"]);
  expect((await tf.tryApply(blocks)).output).toMatch(
    /Cannot change the grants on catalog main.*hold MANAGE/s,
  );
  expect((await tf.state()).main?.privileges).toEqual(["SELECT", "use catalog"]);
});

test("another securable or principal is an edit, whose grant comes before its revoke", async () => {
  const { tf, handle, requestsOf } = await sandbox();
  await converge(tf, { main: grant(MAIN, "analysts", ["SELECT"]) });
  const requests = await requestsOf(() => converge(tf, { main: grant(ORDERS, "auditors", ["SELECT"]) }));
  expect(
    requests.filter((request) => request.startsWith("PATCH")).map((request) => request.split("/").at(-1)),
  ).toEqual([ORDERS.name, MAIN.name]);
  expect([handle.grants(MAIN), handle.grants(ORDERS)]).toEqual([{}, { auditors: ["SELECT"] }]);
});

test("a deleted principal's grants are revoked by id, and only by the block that owns the securable", async () => {
  const { tf, handle } = await sandbox();
  handle.setGrant(MAIN, "auditors", ["BROWSE"]);
  handle.setGrant(ORDERS, "auditors", ["SELECT"]);
  handle.deletePrincipal("auditors");
  const { output } = await converge(tf, {
    main: grants(MAIN, { analysts: ["BROWSE"] }),
    orders: grant(ORDERS, "analysts", ["SELECT"]),
  });
  expect(output).toMatch(/deleted:\d+: BROWSE on catalog main/);
  expect(handle.grants(MAIN)).toEqual({ analysts: ["BROWSE"] });
  expect(handle.grants(ORDERS)).toHaveProperty("deleted:auditors");

  handle.deletePrincipal("analysts");
  await converge(tf, {});
  expect(handle.grants(MAIN)).toEqual({});
});

test.each(["short", "empty"] as const)("every page is read when they are %s", async (pages) => {
  const { tf, handle } = await sandbox({ switches: { pages, shuffledPrincipals: true } });
  for (let index = 0; index < 7; index++) {
    handle.addPrincipal({ kind: "group", name: `team-${index}` });
    handle.setGrant(MAIN, `team-${index}`, ["BROWSE"]);
  }
  await converge(tf, { main: grants(MAIN, { analysts: ["BROWSE"] }) });
  expect(handle.grants(MAIN)).toEqual({ analysts: ["BROWSE"] });
});

test("a write is not built on a read that lags behind the one before it", async () => {
  const { tf, handle, switches } = await sandbox();
  const on = { authoritative: false };
  await converge(tf, { first: grant(MAIN, "analysts", ["ALL_PRIVILEGES"], on) });
  switches.set({ staleReads: 2 });
  // The revoke of ALL_PRIVILEGES must know of the new SELECT, or it would take that too.
  const { errors } = await tf.tryApply({
    second: grant(MAIN, "analysts", ["SELECT"], on),
    first: { ...grant(MAIN, "analysts", ["BROWSE"], on), dependsOn: ["second"] },
  });
  expect(errors).toEqual([]);
  expect(handle.grants(MAIN)).toEqual({ analysts: ["BROWSE", "SELECT"] });
});

test("a reply with no list is no proof, so the grants are read back", async () => {
  const databricks = await sandbox({ switches: { staleReads: 2 } });
  const tap = await startTap(databricks.url);
  onTestFinished(tap.close);
  tap.onReply = (exchange) => exchange.method === "PATCH" && Object.assign(exchange, { reply: "{}" });
  await converge(stack(as(tap, "user")), { main: grant(MAIN, "analysts", ["BROWSE"]) });
  expect(databricks.handle.grants(MAIN)).toEqual({ analysts: ["BROWSE"] });
});

test("a securable that is gone leaves the state, and one that is missing is named at the apply", async () => {
  const { tf, handle } = await sandbox();
  const blocks = { orders: grant(ORDERS, "analysts", ["SELECT"]) };
  await converge(tf, blocks);
  handle.deleteSecurable(ORDERS);
  expect(await tf.plan(blocks)).toMatchObject({ changes: { orders: "create" }, errors: [] });
  expect((await tf.tryApply(blocks)).errors).toMatchObject([
    { summary: "There is no table main.sales.orders", argument: "table" },
  ]);
  await converge(tf, {});
});

test.each([
  ["PRINCIPAL_DOES_NOT_EXIST", "Could not find principal with name analysts"],
  ["METASTORE_DOES_NOT_EXIST", "No metastore assigned for the current workspace."],
  ["ENDPOINT_NOT_FOUND", "No API found for 'GET /unity-catalog/permissions'"],
])("a 404 with %s is not a missing securable", async (error_code, message) => {
  const tap = await startTap((await sandbox()).url);
  onTestFinished(tap.close);
  const [tf, blocks] = [stack(as(tap, "user")), { main: grant(MAIN, "analysts", ["BROWSE"]) }];
  await converge(tf, blocks);
  tap.onReply = (exchange) =>
    Object.assign(exchange, { status: 404, reply: JSON.stringify({ error_code, message }) });
  expect((await tf.tryApply(blocks)).errors[0]?.detail).toContain(message);
  expect(Object.keys(await tf.state())).toEqual(["main"]);
});

describe("a filtered list", () => {
  const blocks = { entries: grants(ENTRIES, { auditors: ["SELECT"] }) };
  beforeEach(skipWaits);

  test("is no drift, is not imported, and does not make a destroy pass", async () => {
    const databricks = await sandbox();
    const { tf, handle } = databricks;
    await converge(tf, blocks);
    tf.reconfigure(as(databricks, "analyst"));
    expect(await tf.plan(blocks)).toMatchObject({
      changes: {},
      warnings: [{ summary: "Not all access can be seen" }],
    });
    expect((await tf.tryApply({})).output).toContain(
      "Cannot change the grants on table finance.ledger.entries",
    );
    expect(handle.grants(ENTRIES)).toEqual({ auditors: ["SELECT"] });
    const { output } = await stack(as(databricks, "analyst")).import(
      blocks,
      "entries",
      `table/${ENTRIES.name}`,
    );
    expect(output).toContain("may be unable to see");
  });

  test.each([
    blocks,
    { entries: grant(ENTRIES, "auditors", ["MODIFY"]), ledger: grant(LEDGER, "auditors", ["USE_SCHEMA"]) },
  ])("makes the plan of each new $entries.type say that it cannot name what goes", async (fresh) => {
    const databricks = await sandbox();
    const { warnings } = await stack(as(databricks, "analyst")).plan(fresh);
    const doubted = warnings.filter(({ detail }) =>
      detail.includes("may be unable to see the grants of others"),
    );
    expect(doubted.map(({ block }) => block).sort()).toEqual(Object.keys(fresh));
    expect((await databricks.tf.plan(fresh)).output).not.toContain("unable to see");
  });

  const owning = (on: SecurableRef) => ({ on, owner: "analysts", privileges: [] });
  test.each([
    owning(ENTRIES),
    owning(FINANCE),
    owning({ type: "metastore", name: starterSecurables.metastore }),
    { on: FINANCE, owner: "metastore-admins", privileges: ["MANAGE"] },
    { on: FINANCE, owner: "metastore-admins", privileges: ["READ_METADATA"] },
    { on: FINANCE, owner: "data-team", privileges: [] },
  ])(
    "is told from an empty one, where $on.type is owned by $owner and the caller holds $privileges",
    async (route) => {
      const databricks = await sandbox();
      const { tf, handle } = databricks;
      await converge(tf, blocks);
      handle.setOwner(route.on, route.owner);
      handle.setGrant(FINANCE, "analysts", ["USE_CATALOG", "USE_SCHEMA", ...route.privileges]);
      handle.setGrants(ENTRIES, {});
      tf.reconfigure(as(databricks, "analyst"));
      expect(await tf.plan(blocks)).toMatchObject({ changes: { entries: "update" }, warnings: [] });
    },
  );
});

test("any declarations converge, whatever is edited by hand in between", async () => {
  skipWaits();
  const databricks = await sandbox();
  const { handle } = databricks;
  const privileges = fc.subarray(
    ["ALL_PRIVILEGES", "BROWSE", "EXTERNAL_USE_SCHEMA", "MANAGE", "SELECT", "USE_CATALOG"],
    { minLength: 1 },
  );
  const access = fc.dictionary(
    fc.constantFrom("analysts", "account users", "analyst@example.com"),
    privileges,
    { minKeys: 1, noNullPrototype: true },
  );
  const round = fc.record({ declared: access, byHand: fc.option(access), spaced: fc.boolean() });
  const property = fc.asyncProperty(fc.array(round, { minLength: 1, maxLength: 3 }), async (rounds) => {
    const tf = stack(as(databricks, "user"), "in-process");
    for (const { declared, byHand, spaced } of rounds) {
      if (byHand) handle.setGrants(MAIN, byHand);
      const spell = (name: string): string => (spaced ? name.toLowerCase().replaceAll("_", " ") : name);
      const written = Object.entries(declared).map(([principal, names]) => [principal, names.map(spell)]);
      await converge(tf, { main: grants(MAIN, Object.fromEntries(written)) });
      expect(handle.grants(MAIN)).toEqual(declared);
    }
    await converge(tf, {});
    expect(handle.grants(MAIN)).toEqual({});
  });
  await fc.assert(property, { seed: 3313, numRuns: 25 });
});
