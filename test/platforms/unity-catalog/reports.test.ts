/** Failures that users have reported against the vendor's provider, each with its right outcome. */
import { expect, onTestFinished, test } from "vitest";
import type { SecurableRef } from "../../../src/sandbox/databricks/index.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import { skipWaits } from "../databricks/support.ts";
import { as, grant, grants, MAIN, ME, ORDERS, sandbox } from "./support.ts";
import { startTap } from "./tap.ts";

test("the plan of a new databricks_grants names each grant that it will revoke", async () => {
  const { tf, handle } = await sandbox();
  handle.setGrants(ORDERS, { auditors: ["MODIFY", "SELECT"], analysts: ["APPLY_TAG", "SELECT"] });
  const blocks = { orders: grants(ORDERS, { analysts: ["SELECT"] }) };
  const { output } = await tf.plan(blocks);
  expect(output).toContain("auditors: MODIFY, SELECT on table main.sales.orders");
  expect(output).toContain("analysts: APPLY_TAG on table main.sales.orders");
  await converge(tf, blocks);
  expect(handle.grants(ORDERS)).toEqual({ analysts: ["SELECT"] });
});

test.each([
  ["databricks_grants", grants(MAIN, { auditors: ["BROWSE"] })],
  ["databricks_grant", grant(MAIN, "auditors", ["BROWSE"])],
])("a databricks_grants that overlaps with a %s is named before any write", async (_, rival) => {
  const { tf, handle } = await sandbox();
  const { output } = await tf.tryApply({ main: grants(MAIN, { analysts: ["BROWSE"] }), rival });
  expect(output).toMatch(/contradict each other[\s\S]*auditors: BROWSE on catalog main/);
  expect(handle.grants(MAIN)).toEqual({});
});

test("an e-mail address or an application id in capitals converges, and stays as written", async () => {
  const { tf, handle } = await sandbox();
  const application = "0E71E71E-0000-4000-8000-000000000001";
  await converge(tf, {
    user: grant(MAIN, "Analyst@Example.com", ["BROWSE"]),
    app: grant(MAIN, application, ["BROWSE"]),
  });
  expect(handle.grants(MAIN)).toEqual({
    "analyst@example.com": ["BROWSE"],
    [application.toLowerCase()]: ["BROWSE"],
  });
  expect((await tf.state()).user).toMatchObject({
    principal: "Analyst@Example.com",
    id: "catalog/main/Analyst@Example.com",
  });
});

test("group names are sent as written, even one that looks like an address", async () => {
  const { tf, handle } = await sandbox();
  const held = { "GROUP-NAME": ["BROWSE"], "group-name": ["SELECT"], "Data-Team@example.com": ["MODIFY"] };
  for (const name of Object.keys(held)) handle.addPrincipal({ kind: "group", name });
  await converge(tf, { main: grants(MAIN, held) });
  expect(handle.grants(MAIN)).toEqual(held);
  await converge(tf, {});
  expect(handle.grants(MAIN)).toEqual({});
});

test("a privilege that is stored under another name stops once, and names the stored spelling", async () => {
  const { tf, handle, requestsOf } = await sandbox();
  const requests = await requestsOf(async () => {
    const { output } = await tf.tryApply({ main: grant(MAIN, "analysts", ["CREATE"]) });
    expect(output).toMatch(
      /Stored, but not asked for:\s+- analysts: CREATE_SCHEMA[\s\S]*declare it as stored/,
    );
  });
  const afterWrite = requests.slice(requests.findIndex((request) => request.startsWith("PATCH")) + 1);
  expect(afterWrite.map((request) => request.split(" ")[0])).toEqual(["GET", "PATCH"]);
  expect(handle.grants(MAIN)).toEqual({});
  await converge(tf, { main: grant(MAIN, "analysts", ["CREATE_SCHEMA"]) });
});

test("MANAGE is granted and tracked beside ALL_PRIVILEGES", async () => {
  const { tf, handle } = await sandbox();
  const blocks = { main: grant(MAIN, "analysts", ["ALL_PRIVILEGES", "MANAGE"]) };
  await converge(tf, blocks);
  handle.setGrant(MAIN, "analysts", ["ALL_PRIVILEGES"]);
  expect((await tf.plan(blocks)).changes).toEqual({ main: "update" });
  await converge(tf, blocks);
  expect(handle.grants(MAIN)).toEqual({ analysts: ["ALL_PRIVILEGES", "MANAGE"] });
  await converge(tf, {});
  expect(handle.grants(MAIN)).toEqual({});
});

test.each([
  ["admins", "user"],
  ["users", "user"],
  ["contractors", "admin"],
] as const)("the workspace-local group %s is refused when planning as %s", async (group, login) => {
  const { tf } = await sandbox({ login });
  const { errors } = await tf.plan({ main: grant(MAIN, group, ["BROWSE"]) });
  expect(errors).toMatchObject([{ summary: `${group} is a workspace-local group`, argument: "principal" }]);
  expect(errors[0]?.detail).toContain("account group");
});

test("where only the server can tell a workspace-local group, the apply explains and changes nothing", async () => {
  const { tf, handle } = await sandbox({ switches: { atomicChanges: false } });
  await converge(tf, { main: grants(MAIN, { analysts: ["BROWSE"] }) });
  skipWaits();
  const { errors } = await tf.tryApply({
    main: grants(MAIN, { analysts: ["SELECT"], contractors: ["BROWSE"] }),
  });
  expect(errors).toMatchObject([{ summary: "Unity Catalog does not know contractors" }]);
  expect(errors[0]?.detail).toMatch(/account groups.*workspace-local/s);
  expect(handle.grants(MAIN)).toEqual({ analysts: ["BROWSE"] });
  await expectSettled(tf, { main: grants(MAIN, { analysts: ["BROWSE"] }) });
});

test.each([ME, "admin@example.com"])(
  "a write that no read shows is no success, with %s as the owner",
  async (owner) => {
    const databricks = await sandbox();
    const landing: SecurableRef = { type: "external_location", name: "landing" };
    databricks.handle.setOwner(landing, owner);
    databricks.handle.setGrant(landing, ME, ["MANAGE"]);
    const tap = await startTap(databricks.url);
    onTestFinished(tap.close);
    tap.onReply = (exchange) =>
      exchange.url.includes("/permissions/") && Object.assign(exchange, { reply: "{}" });
    skipWaits();
    const tf = stack(as(tap, "user"), "in-process");
    const { errors } = await tf.tryApply({ main: grant(landing, "analysts", ["READ_FILES"]) });
    expect(errors[0]?.detail).toContain("may be unable to see the grants");
    expect(await tf.state()).toEqual({});
  },
);

test("an account host is told that a workspace host is needed", async () => {
  const { tf } = await sandbox({ accountHost: true });
  const { errors } = await tf.plan({ main: grants(MAIN, { analysts: ["BROWSE"] }) });
  expect(errors[0]?.detail).toContain("need a workspace host");
});
