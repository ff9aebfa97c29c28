import { expect, test } from "vitest";
import { serve } from "../../../src/sandbox/serve.ts";
import { converge, stack } from "../../support/stack.ts";
import { CLUSTER, connecting, ETL, JOB, permissions, setUp, skipWaits, USER, WAREHOUSE } from "./support.ts";

const job = { job_id: JOB.id };
const viewer = { analysts: "CAN_VIEW" };
const raw = (values: object, ...access_control: Record<string, string>[]) => ({
  type: "databricks_permissions",
  values: { ...values, access_control },
});
const twice = (level: string) => ({ group_name: "analysts", permission_level: level });

test.each([
  ["a wrong level", permissions(job, { analysts: "CAN_RESTART" }), /CAN_RESTART.*Use one of: CAN_VIEW, /],
  ["no object", permissions({}, viewer), /Exactly one object.*cluster_id/],
  ["two objects", permissions({ ...job, pipeline_id: "p" }, viewer), /Set one of: job_id, pipeline_id\./],
  [
    "an id that would leave its path",
    permissions({ job_id: "../clusters/1" }, viewer),
    /names nothing in jobs/,
  ],
  [
    "another authorization",
    permissions({ authorization: "keys" }, { users: "CAN_USE" }),
    /tokens or passwords/,
  ],
  ["a relative path", permissions({ repo_path: "Repos/a" }, { users: "CAN_READ" }), /Start it with a slash/],
  [
    "a path of another type",
    permissions({ notebook_path: "/Projects/reports" }, { users: "CAN_READ" }),
    /is a directory/,
  ],
  [
    "/Shared",
    permissions({ directory_path: "/Workspace/Shared/" }, { users: "CAN_READ" }),
    /\/Shared cannot be changed/,
  ],
  ["admins", permissions(job, { admins: "CAN_VIEW" }), /admins cannot be declared/],
  ["a group as owner", permissions(job, { analysts: "IS_OWNER" }), /An owner is one user/],
  ["two owners", permissions(job, { [USER]: "IS_OWNER", [ETL]: "IS_OWNER" }), /An owner is one user/],
  ["no principal", raw(job, { permission_level: "CAN_VIEW" }), /exactly one of user_name/],
  ["two principals", raw(job, { ...twice("CAN_VIEW"), user_name: USER }), /exactly one of user_name/],
  [
    "levels with no order",
    raw({ sql_endpoint_id: WAREHOUSE.id }, twice("CAN_USE"), twice("CAN_MONITOR")),
    /stores only one/,
  ],
])("%s fails the plan, with the cause", async (_, main, message) => {
  const { tf } = await setUp();
  const { errors, output } = await tf.plan({ main });
  expect(errors).toHaveLength(1);
  expect(output).toMatch(message);
});

test("/Shared by its id is refused when planning, and is not imported", async () => {
  const { tf, handle } = await setUp();
  const { id } = handle.objectAt("/Shared");
  const main = permissions({ directory_id: id }, { analysts: "CAN_READ" });
  expect((await tf.plan({ main })).errors[0]?.summary).toContain("/Shared cannot be changed");
  expect((await tf.import({ main }, "main", `/directories/${id}`)).output).toContain(
    "/Shared cannot be changed",
  );
});

test("an unknown principal is not taken for a missing object", async () => {
  const { tf, handle } = await setUp();
  await converge(tf, { main: permissions(job, viewer) });
  skipWaits();
  const before = await tf.state();
  const { output } = await tf.tryApply({
    main: permissions(job, { ...viewer, "account users": "CAN_VIEW" }),
  });
  expect(output).toMatch(/Group "account users" does not exist.*Everybody is `users`/);
  expect(await tf.state()).toEqual(before);
  expect(handle.permissions(JOB)).toEqual({ [USER]: "IS_OWNER", ...viewer });
});

test("a missing object or path fails only the apply, as the run may create it", async () => {
  const { tf } = await setUp();
  const blocks = {
    byId: permissions({ job_id: "7" }, viewer),
    byPath: permissions({ notebook_path: "/Projects/none" }, { analysts: "CAN_READ" }),
  };
  expect((await tf.plan(blocks)).errors).toEqual([]);
  const { errors } = await tf.tryApply(blocks);
  expect(errors.map(({ summary }) => summary).sort()).toEqual([
    "Cannot find job 7",
    "Cannot find notebook /Projects/none",
  ]);
});

test("an account host is named as the cause", async () => {
  const { tf } = await setUp({ accountHost: true });
  expect((await tf.plan({ main: permissions(job, viewer) })).errors[0]?.detail).toContain(
    "need a workspace host",
  );
});

test("only an admin can change an owner, and the error says so", async () => {
  const { tf } = await setUp();
  expect((await tf.tryApply({ main: permissions(job, { [ETL]: "IS_OWNER" }) })).output).toContain(
    "Only a workspace admin",
  );
});

test("a proxy's 404 empties no state", async () => {
  const { tf, server } = await setUp();
  const main = permissions(job, viewer);
  await converge(tf, { main });
  server.mishaps.inject({ kind: "html", status: 404 }, { when: ({ url }) => url.includes("/permissions/") });
  expect((await tf.tryApply({ main })).errors).toHaveLength(1);
  expect(await tf.state()).toHaveProperty("main");
});

test("a state from another workspace is an error", async () => {
  const { tf } = await setUp();
  const main = permissions({ cluster_id: CLUSTER.id }, { analysts: "CAN_RESTART" });
  await converge(tf, { main });
  const { server: other } = await setUp({ workspaceId: "999" });
  tf.reconfigure(connecting(other));
  expect((await tf.plan({ main })).output).toContain("connected to workspace 999");
});

test("a revoke that is accepted and does not take is an error", async ({ onTestFinished }) => {
  const held = (group_name: string) => ({
    group_name,
    all_permissions: [{ permission_level: "CAN_MANAGE" }],
  });
  const acl = { access_control_list: [held("analysts"), held("contractors")] };
  const me = { userName: USER, groups: [{ display: "admins" }] };
  const deaf = await serve({ fetch: ({ url }) => Response.json(url.includes("/Me") ? me : acl) });
  onTestFinished(deaf.close);
  const tf = stack({ provider: { databricks: { host: deaf.url, auth_type: "pat", token: "example" } } });
  const { errors } = await tf.tryApply({
    main: permissions({ app_name: "desk" }, { analysts: "CAN_MANAGE" }),
  });
  expect(errors[0]?.detail).toMatch(/Revoked, but still held:\n {2}- group "contractors"/);
});
