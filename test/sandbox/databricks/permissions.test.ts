import { expect, test } from "vitest";
import { databricksLogins, type ObjectRef, starterObjects } from "../../../src/sandbox/databricks/index.ts";
import { ADMIN, ANALYST, ENGINEER, ETL, refusal, start } from "./service.ts";

const { clusters: cluster, jobs: job, pipelines: pipeline, "sql/warehouses": warehouse } = starterObjects;
const at = ({ type, id }: ObjectRef) => `2.0/permissions/${type}/${id}`;
const acl = (...entries: [name: string, level: string][]) => ({
  access_control_list: entries.map(([name, permission_level]) => ({
    [name.includes("@") ? "user_name" : name === ETL ? "service_principal_name" : "group_name"]: name,
    permission_level,
  })),
});
const DENIED = refusal(403, "PERMISSION_DENIED");
const bad = (message: string) => refusal(400, "INVALID_PARAMETER_VALUE", message);

test.each(["user", "service-principal"] as const)(
  "a %s that leaves itself out loses its cluster",
  async (login) => {
    const { as, admin, handle } = await start({ login });
    const remove = ["2.1/clusters/permanent-delete", { cluster_id: cluster.id }] as const;
    expect((await as(login).put(at(cluster), acl(["analysts", "CAN_RESTART"]))).status).toBe(200);
    expect(await as(login).get(at(cluster))).toMatchObject(DENIED);
    expect(await as(login).post(...remove)).toMatchObject(DENIED);
    expect((await admin.post(...remove)).status).toBe(200);
    expect(handle.exists(cluster)).toBe(false);
  },
);

test("every type without an owner can be lost the same way", async () => {
  const { user, handle } = await start();
  const kept = [];
  for (const object of Object.values(starterObjects)) {
    await user.put(at(object), acl());
    if (handle.mayManage(ENGINEER, object)) kept.push(object.type);
  }
  expect(kept).toEqual(["jobs", "pipelines", "sql/warehouses"]);
});

test("a nested group is a route to manage, and a lower level is not", async () => {
  const { user, analyst } = await start();
  await user.put(at(cluster), acl(["data-engineers", "CAN_MANAGE"], ["analysts", "CAN_RESTART"]));
  expect(await analyst.get(at(cluster))).toMatchObject(DENIED);
  await user.put(at(cluster), acl(["data-team", "CAN_MANAGE"]));
  expect((await analyst.get(at(cluster))).status).toBe(200);
});

test("a PUT answers as the next GET does, with names as stored and the admins inherited", async () => {
  const { user } = await start();
  const sent = acl(["Engineer@Example.com", "IS_OWNER"]);
  sent.access_control_list.push({ user_name: ETL.toUpperCase(), permission_level: "CAN_VIEW" });
  const { body } = await user.put(at(job), sent);
  const direct = (permission_level: string) => [{ permission_level, inherited: false }];
  expect(body).toEqual({
    object_id: "/jobs/42",
    object_type: "job",
    access_control_list: [
      { user_name: ENGINEER, display_name: ENGINEER, all_permissions: direct("IS_OWNER") },
      { service_principal_name: ETL, display_name: "etl", all_permissions: direct("CAN_VIEW") },
      {
        group_name: "admins",
        all_permissions: [
          { permission_level: "CAN_MANAGE", inherited: true, inherited_from_object: ["/jobs/"] },
        ],
      },
    ],
  });
  expect((await user.get(at(job))).body).toEqual(body);
});

test("object_id need not echo the request", async () => {
  const { user } = await start();
  expect((await user.get(`2.0/permissions/warehouses/${warehouse.id}`)).body.object_id).toBe(
    `/sql/warehouses/${warehouse.id}`,
  );
  expect((await user.get(at(starterObjects.dashboards))).body.object_id).toMatch(/^\/dashboards\/\d{16}$/);
});

test("contents inherit from their folder, beside their own entries", async () => {
  const { user, analyst, handle } = await start();
  const weekly = at(handle.objectAt("/Projects/reports/weekly"));
  expect(
    (await user.put(weekly, acl([ENGINEER, "CAN_READ"]))).body.access_control_list[0].all_permissions,
  ).toEqual([
    { permission_level: "CAN_READ", inherited: false },
    {
      permission_level: "CAN_MANAGE",
      inherited: true,
      inherited_from_object: [`/directories/${starterObjects.directories.id}`],
    },
  ]);
  expect(await analyst.get(weekly)).toMatchObject(DENIED);
  expect((await analyst.get(at(handle.objectAt("/Shared/welcome")))).status).toBe(200);
});

test("PATCH adds and changes but never removes", async () => {
  const { user, handle, switches } = await start();
  await user.patch(at(cluster), acl(["analysts", "CAN_MANAGE"]));
  await user.patch(at(cluster), acl(["analysts", "CAN_RESTART"]));
  switches.set({ patchLowersLevel: false });
  await user.patch(at(cluster), acl(["analysts", "CAN_ATTACH_TO"]));
  expect(handle.permissions(cluster)).toEqual({ [ENGINEER]: "CAN_MANAGE", analysts: "CAN_RESTART" });
});

test("the last level given for a principal wins", async () => {
  const { admin, handle, switches } = await start();
  const twice = acl(["analysts", "CAN_MANAGE"], ["analysts", "CAN_RESTART"]);
  await admin.put(at(cluster), twice);
  expect(handle.permissions(cluster)).toEqual({ analysts: "CAN_RESTART" });
  switches.set({ repeatedPrincipal: "refused" });
  expect(await admin.put(at(cluster), twice)).toMatchObject(bad("are ambiguous"));
});

test("jobs and pipelines need exactly one owner, whom only an admin can change", async () => {
  const { user, admin, handle, switches } = await start();
  for (const wrong of [
    acl(),
    acl([ENGINEER, "IS_OWNER"], [ENGINEER, "CAN_MANAGE"]),
    acl([ENGINEER, "IS_OWNER"], [ETL, "IS_OWNER"]),
  ]) {
    expect(await user.put(at(job), wrong)).toMatchObject(bad("The job must have exactly one owner."));
  }
  expect(await admin.put(at(job), acl(["analysts", "IS_OWNER"]))).toMatchObject(bad("group"));
  expect(await user.put(at(pipeline), acl([ETL, "IS_OWNER"]))).toMatchObject(
    refusal(403, "PERMISSION_DENIED", "Only admins can change pipeline owners"),
  );
  await admin.put(at(job), acl([ETL, "IS_OWNER"]));
  expect(handle.permissions(job)).toEqual({ [ETL]: "IS_OWNER" });

  switches.set({ restrictWorkspaceAdmins: true });
  expect(await admin.put(at(job), acl([ANALYST, "IS_OWNER"]))).toMatchObject(DENIED);
  expect((await admin.put(at(job), acl([ADMIN, "IS_OWNER"]))).status).toBe(200);
});

test("a warehouse keeps an owner who is left out, and needs one if it has none", async () => {
  const { admin, handle } = await start();
  await admin.put(at(warehouse), acl(["analysts", "CAN_USE"]));
  expect(handle.permissions(warehouse)).toEqual({ analysts: "CAN_USE", [ENGINEER]: "IS_OWNER" });
  handle.deletePrincipal(ENGINEER);
  expect(await admin.put(at(warehouse), acl())).toMatchObject(
    bad("with no existing owner must provide a new owner"),
  );
});

test("pinned entries cannot be left out, and /Shared cannot be changed at all", async () => {
  const { admin, handle } = await start();
  for (const root of ["directories/0", "registered-models/root", "authorization/tokens"]) {
    expect(await admin.put(`2.0/permissions/${root}`, acl())).toMatchObject(
      bad("Cannot remove admins's CAN_MANAGE"),
    );
  }
  expect(await admin.put(at(handle.objectAt(`/Users/${ANALYST}`)), acl())).toMatchObject(
    bad(`remove ${ANALYST}'s`),
  );
  expect(await admin.put(at(handle.objectAt("/Shared")), acl(["users", "CAN_MANAGE"]))).toMatchObject(
    refusal(500, "INTERNAL_ERROR", "Cannot modify permissions of directory"),
  );
});

test("a cluster's creator can be made to come back after every write", async () => {
  const { admin, handle } = await start({ switches: { creatorKeepsManage: true } });
  await admin.put(at(cluster), acl());
  expect(handle.permissions(cluster)).toEqual({ [ENGINEER]: "CAN_MANAGE" });
});

test("whoever loses the use of tokens loses the tokens for good", async () => {
  const { admin, withToken } = await start();
  const tokens = "2.0/permissions/authorization/tokens";
  await admin.put(tokens, acl(["admins", "CAN_MANAGE"], ["analysts", "CAN_USE"]));
  await admin.put(tokens, acl(["admins", "CAN_MANAGE"], ["users", "CAN_USE"]));
  const me = "2.0/preview/scim/v2/Me";
  expect(await withToken(databricksLogins.user.secret).get(me)).toMatchObject(DENIED);
  expect((await withToken(databricksLogins.analyst.secret).get(me)).status).toBe(200);
  expect(await admin.patch(tokens, acl(["analysts", "CAN_MANAGE"]))).toMatchObject(bad("Only the admins"));
});

test.each([
  [
    "nobody",
    "CAN_RESTART",
    refusal(404, "RESOURCE_DOES_NOT_EXIST", /^Principal: GroupName\(nobody\) does not exist/),
  ],
  ["Analysts", "CAN_RESTART", refusal(404, "RESOURCE_DOES_NOT_EXIST")],
  ["account users", "CAN_RESTART", refusal(404, "RESOURCE_DOES_NOT_EXIST")],
  ["gone@example.com", "CAN_RESTART", refusal(404, "RESOURCE_DOES_NOT_EXIST", "UserName")],
  ["analysts", "CAN_READ", bad("CAN_READ")],
])("%s as %s is refused, and nothing is applied", async (name, level, expected) => {
  const { user, handle } = await start();
  expect(await user.put(at(cluster), acl(["users", "CAN_MANAGE"], [name, level]))).toMatchObject(expected);
  expect(handle.permissions(cluster)).toEqual({ [ENGINEER]: "CAN_MANAGE" });
});

test("each type says in its own way that an object is gone", async () => {
  const { user, analyst, handle, switches } = await start();
  const endpoint = starterObjects["serving-endpoints"];
  handle.purgeObject(cluster);
  handle.deleteObject(job);
  handle.deleteObject(endpoint);
  expect(await user.get(at(cluster))).toMatchObject(refusal(400, "INVALID_STATE", "more than 30 days ago"));
  expect(await user.get(at(job))).toMatchObject(bad("Job 42 does not exist."));
  expect(await analyst.get(at(job))).toMatchObject(refusal(403, "PERMISSION_DENIED", /ElasticJobId\(42\)/));
  expect(await user.get(at(endpoint))).toMatchObject(refusal(404, "RESOURCE_DOES_NOT_EXIST"));
  switches.set({ aclOutlivesObject: true });
  expect((await user.get(at(endpoint))).status).toBe(200);
});

test("reads can lag behind a write whose reply is current", async () => {
  const { user } = await start({ switches: { staleReads: 2 } });
  const replies = [await user.patch(at(cluster), acl(["analysts", "CAN_RESTART"]))];
  for (let read = 0; read < 3; read++) replies.push(await user.get(at(cluster)));
  expect(replies.map(({ text }) => text.includes("analysts"))).toEqual([true, false, false, true]);
});

test("no level of a cluster policy lets a non-admin manage it", async () => {
  const { user, handle } = await start();
  const policy = starterObjects["cluster-policies"];
  handle.setPermissions(policy, { [ENGINEER]: "CAN_USE" });
  expect((await user.get(`${at(policy)}/permissionLevels`)).body).toEqual({
    permission_levels: [{ permission_level: "CAN_USE" }],
  });
  expect(await user.get(at(policy))).toMatchObject(DENIED);
});
