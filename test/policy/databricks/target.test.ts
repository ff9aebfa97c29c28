import { expect, test } from "vitest";
import { apply } from "../../../src/index.ts";
import { policyFile } from "../../conformance/policy-stage.ts";
import {
  ADMIN,
  ANALYST,
  CLUSTER,
  ETL,
  FOLDER,
  JOB,
  setUp,
  TOKENS,
  USER,
  WAREHOUSE,
} from "../../platforms/databricks/support.ts";
import { line, target } from "./support.ts";

test("an object goes by its name or its id, in lines, owns and exceptions alike", async () => {
  const { policy, handle } = await target({ objects: ["job:nightly-*"], except: { objects: ["job:7"] } });
  const spared = handle.addObject({ type: "jobs", id: "7", name: "nightly-old", creator: USER });
  const twins = ["8", "9"].map((id) =>
    handle.addObject({ type: "jobs", id, name: "nightly-2", creator: USER }),
  );
  for (const job of [spared, ...twins])
    handle.setPermissions(job, { [USER]: "IS_OWNER", contractors: "CAN_VIEW" });

  expect((await policy.plan([line("analysts", "job:nightly-2", "CAN_VIEW")])).errors[0].detail).toContain(
    "8, 9",
  );
  await policy.converge([line("analysts", "job:nightly-2*", "CAN_VIEW")]);
  for (const job of twins)
    expect(handle.permissions(job)).toEqual({ [USER]: "IS_OWNER", analysts: "CAN_VIEW" });
  expect(handle.permissions(spared)).toHaveProperty("contractors");

  const owns = { objects: ["job:*"] };
  await policy.converge({ owns, grants: [line("analysts", "job:42", "CAN_VIEW")] });
  await policy.expectSettled({ owns, grants: [line("analysts", "job:nightly-load", "CAN_VIEW")] });
});

test("a * in a path stays within one folder, skips /Shared, and a folder owns what is in it", async () => {
  const { policy, handle } = await target({ principals: ["analysts"], objects: ["directory:/"] });
  const weekly = handle.objectAt(`${FOLDER.name}/weekly`);
  handle.setPermissions(weekly, { analysts: "CAN_EDIT" });
  const lines = [
    line("analysts", "notebook:/Projects/*", "CAN_RUN"),
    line("analysts", "directory:/S*", "CAN_READ"),
  ];
  handle.addObject({ type: "directories", name: "/Scratch" });
  expect(
    (await policy.plan(lines)).changes.map(({ action, object }) => `${action} ${object}`).sort(),
  ).toEqual([
    "grant directory:/Scratch",
    "grant notebook:/Projects/load-orders",
    "revoke notebook:/Projects/reports/weekly",
  ]);
  await policy.converge(lines);
  expect(handle.permissions(weekly)).toEqual({});
});

test("lines add up to the strongest level, and an additive one lowers nothing", async () => {
  const { policy, handle } = await target({ principals: ["analysts"], objects: ["cluster:*"] });
  handle.setPermissions(CLUSTER, { contractors: "CAN_MANAGE" });
  const weak = line("analysts", "cluster:etl", "CAN_ATTACH_TO");
  const additive = line("contractors", "cluster:etl", "CAN_RESTART", { additive: true });
  await policy.converge([line("analysts", "cluster:*", "CAN_RESTART"), weak, additive]);
  expect(handle.permissions(CLUSTER)).toEqual({ analysts: "CAN_RESTART", contractors: "CAN_MANAGE" });
  await policy.converge([weak]);
  expect(handle.permissions(CLUSTER)).toEqual({ analysts: "CAN_ATTACH_TO", contractors: "CAN_MANAGE" });

  handle.setPermissions(WAREHOUSE, { [USER]: "IS_OWNER", contractors: "CAN_USE" });
  const { errors } = await policy.plan([
    line("contractors", "warehouse:reporting", "CAN_MONITOR", { additive: true }),
  ]);
  expect(errors[0].summary).toContain("Two levels");
});

test("a level is lowered only after the grants elsewhere are made", async () => {
  const { policy, handle, server } = await target({ principals: ["analysts"] });
  const weekly = handle.objectAt(`${FOLDER.name}/weekly`);
  handle.setPermissions(weekly, { analysts: "CAN_EDIT" });
  const when = ({ method, url }: { method: string; url: string }) =>
    method !== "GET" && url.endsWith(FOLDER.id);
  server.mishaps.inject({ kind: "status", status: 400 }, { when, times: 9 });
  const { outcome } = await policy.apply([
    line("analysts", `directory:${FOLDER.name}`, "CAN_EDIT"),
    line("analysts", `notebook:${FOLDER.name}/weekly`, "CAN_READ"),
  ]);
  expect([outcome, handle.permissions(weekly)]).toEqual(["failed", { analysts: "CAN_EDIT" }]);
});

test("an owner stays unless a line names another, and then keeps what its own line gives", async () => {
  const { policy, handle } = await target({ objects: ["job:42", "cluster:etl"] });
  const stays = line(USER, "job:42", "CAN_MANAGE");
  await policy.expectSettled([stays]);
  // A revoke elsewhere from the new owner makes the apply go in stages.
  handle.setPermissions(CLUSTER, { [ETL]: "CAN_RESTART" });
  await policy.converge([stays, line(ETL, "job:42", "IS_OWNER"), line(USER, "cluster:etl", "CAN_RESTART")]);
  expect(handle.permissions(JOB)).toEqual({ [ETL]: "IS_OWNER", [USER]: "CAN_MANAGE" });
  await policy.converge([]);
  expect(handle.permissions(JOB)).toEqual({ [ETL]: "IS_OWNER" });
  const { errors } = await policy.plan([line(ETL, "job:42", "IS_OWNER"), line(ADMIN, "job:42", "IS_OWNER")]);
  expect(errors[0].summary).toBe("An owner is one user or service principal");
});

test("what the server pins or brings back is no drift", async () => {
  const owns = {
    principals: ["*", "admins"],
    objects: ["cluster:*", "directory:/", "model_registry", "tokens"],
  };
  const { policy, handle } = await target(owns, { switches: { creatorKeepsManage: true } });
  handle.setPermissions(CLUSTER, {});
  const lines = [
    "cluster:etl CAN_RESTART",
    "directory:/ CAN_READ",
    "model_registry CAN_READ",
    "tokens CAN_USE",
  ]
    .concat(`directory:/Users/${USER} CAN_READ`)
    .map((text) => line("analysts", ...(text.split(" ") as [string, string])));
  await policy.converge(lines);
  await policy.converge([]);
  expect(handle.permissions(CLUSTER)).toEqual({ [USER]: "CAN_MANAGE" });
  expect(handle.permissions(TOKENS)).toEqual({ admins: "CAN_MANAGE", users: "CAN_USE" });
});

test("a cluster's creator settles where clusters cannot be listed, and any other fixed entry once declared", async () => {
  const { policy, handle, server } = await target({}, { switches: { creatorKeepsManage: true } });
  const when = ({ url }: { url: string }) => url.includes("/clusters/list");
  server.mishaps.inject({ kind: "status", status: 403 }, { when });
  const on = `cluster:${CLUSTER.id}`;
  await policy.converge({ owns: { objects: [on] }, grants: [line("analysts", on, "CAN_RESTART")] });
  expect(handle.permissions(CLUSTER)).toEqual({ [USER]: "CAN_MANAGE", analysts: "CAN_RESTART" });

  const app = handle.addObject({ type: "apps", id: "till", name: "till", pinned: ETL });
  const fixed = { owns: { objects: ["app:till"] }, grants: [line("analysts", "app:till", "CAN_USE")] };
  expect((await policy.apply(fixed)).remaining[0].errors[0].detail).toMatch(/declare it:.*CAN_MANAGE/s);
  expect(handle.permissions(app)).toEqual({ [ETL]: "CAN_MANAGE", analysts: "CAN_USE" });
  await policy.expectSettled({ ...fixed, grants: [...fixed.grants, line(ETL, "app:till", "CAN_MANAGE")] });
});

test("two targets that own different principals of one object apply in one run", async () => {
  const { server, handle } = await setUp({ login: "admin" });
  handle.setPermissions(JOB, { [USER]: "IS_OWNER", contractors: "CAN_MANAGE" });
  const targetOf = (name: string) => ({
    platform: "databricks",
    owns: { principals: [name], objects: ["job:42"] },
    grants: [line(name, "job:42", "CAN_VIEW")],
  });
  const file = await policyFile({
    version: 1,
    targets: { a: targetOf("analysts"), b: targetOf("contractors") },
  });
  expect(await apply(file, { env: server.env })).toMatchObject({ outcome: "applied" });
  expect(handle.permissions(JOB)).toEqual({
    [USER]: "IS_OWNER",
    analysts: "CAN_VIEW",
    contractors: "CAN_VIEW",
  });
});

test("a user is not called unknown because only service principals are listed", async () => {
  const { policy, handle, server } = await target({ objects: ["job:42"] }, { login: "user" });
  handle.addPrincipal({ kind: "service-principal", name: "0e71e71e-0000-4000-8000-000000000002" });
  server.mishaps.inject({ kind: "status", status: 403 }, { when: ({ url }) => url.includes("/Users") });
  await policy.converge([line(ANALYST, "job:42", "CAN_VIEW")]);
  expect(handle.permissions(JOB)).toHaveProperty([ANALYST]);
});

test("what a * brings along may be hidden from the operator, and the plan says so", async () => {
  const { policy, handle } = await target({ objects: ["job:*"] }, { login: "user" });
  handle.addObject({ type: "jobs", name: "payroll", creator: ADMIN, permissions: { [USER]: "CAN_VIEW" } });
  const { errors, warnings } = await policy.plan([]);
  expect(errors).toEqual([]);
  expect(JSON.stringify(warnings)).toMatch(/at least one job are hidden.*no workspace admin/);
  expect((await policy.plan([line("analysts", "job:payroll", "CAN_VIEW")])).errors[0].summary).toContain(
    "Cannot read",
  );
  const { errors: named } = await policy.plan({ owns: { objects: ["directory:/Users"] }, grants: [] });
  expect(named[0].summary).toBe("Cannot read the permissions of directory /Users");
});

test.each([
  [line("Analysts", "job:42", "CAN_VIEW"), "Group names are case-sensitive"],
  [line("analysts", "job:nightly-lod", "CAN_VIEW"), "Did you mean nightly-load?"],
  [line("analysts", "job:42", "CAN_USE"), "no permission level of jobs"],
  [line("analysts", "job:42", "IS_OWNER"), "An owner is one user"],
  [line(ETL, "job:*", "IS_OWNER"), "cannot be given with a *"],
  [line("analysts", "directory:/Shared", "CAN_READ"), "cannot be changed"],
  [line("analysts", "directory:Projects", "CAN_READ"), "Write directory: /PATH"],
  [line("analysts", "directory:", "CAN_READ"), "Write directory: /PATH"],
  [line("analysts", "directory:/Projects/load-orders", "CAN_READ"), "Write notebook as its kind"],
])("%j is refused before any write", async (slip, message) => {
  const { policy, server } = await target({ principals: ["*"], objects: ["job:*", "directory:/"] });
  const said = await policy
    .apply([slip])
    .then(JSON.stringify, (error) => JSON.stringify(error) + error.message);
  expect(said).toContain(message);
  expect(server.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});

test("who-can follows nested groups, folders and admins, and access agrees", async () => {
  const { policy, handle } = await target({ objects: ["directory:/Projects"] });
  handle.setPermissions(FOLDER, { "data-team": "CAN_RUN", contractors: "CAN_READ" });
  const { rows, unseen } = await policy.whoCan(`notebook:${FOLDER.name}/weekly`, "can run");
  expect(unseen).toEqual([]);
  expect(new Set(rows.map(({ principal }) => principal))).toEqual(
    new Set(["data-team", "data-engineers", "analysts", "admins", USER, ANALYST, ETL, ADMIN]),
  );
  const route = {
    principal: ANALYST,
    object: `directory:${FOLDER.name}`,
    privileges: ["CAN_RUN"],
    ownedBy: "main",
  };
  const groups = ["group analysts", "group data-team"];
  expect(rows).toContainEqual(expect.objectContaining({ ...route, via: [...groups, "inherited"] }));

  const reached = await policy.access(ANALYST.toUpperCase());
  expect(reached).toMatchObject({ unseen: [], errors: [] });
  expect(reached.rows).toContainEqual(expect.objectContaining({ ...route, via: groups }));
  expect(reached.rows).toContainEqual(expect.objectContaining({ object: "tokens", via: ["group users"] }));
  expect((await policy.whoCan("job:42", "CAN_USE")).errors[0].summary).toContain("no permission level");
});

test("an answer to somebody who is no admin says what it lacks", async () => {
  const { policy, handle } = await target({ objects: ["cluster:etl"] }, { login: "user" });
  handle.setPermissions(CLUSTER, { "data-engineers": "CAN_MANAGE", analysts: "CAN_RESTART" });
  const { rows, unseen } = await policy.whoCan("cluster:etl");
  expect(rows.map(({ principal }) => principal)).toEqual(["admins", "analysts", "data-engineers", USER]);
  expect(unseen[0].text).toContain("groups is hidden");
});
