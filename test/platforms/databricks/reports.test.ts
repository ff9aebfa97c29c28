/** Failures that users have reported against the vendor's provider. */
import { describe, expect, test } from "vitest";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import {
  ADMIN,
  ANALYST,
  CLUSTER,
  connecting,
  ETL,
  JOB,
  PIPELINE,
  permissions,
  setUp,
  TOKENS,
  USER,
  WAREHOUSE,
} from "./support.ts";

describe("owners", () => {
  test.each([
    [WAREHOUSE, "sql_endpoint_id", "CAN_USE"],
    [JOB, "job_id", "CAN_VIEW"],
    [PIPELINE, "pipeline_id", "CAN_RUN"],
  ])("somebody else's $type keeps its owner through create and destroy", async (object, argument, level) => {
    const { tf, handle } = await setUp({ login: "admin" });
    await converge(tf, { main: permissions({ [argument]: object.id }, { analysts: level }) });
    expect(handle.permissions(object)).toEqual({ [USER]: "IS_OWNER", analysts: level });
    await converge(tf, {});
    expect(handle.permissions(object)).toEqual({ [USER]: "IS_OWNER" });
  });

  test("a pipeline's run-as identity does not become its owner on destroy", async () => {
    const { tf, handle } = await setUp();
    const pipeline = handle.addObject({ type: "pipelines", creator: USER, runAs: ETL });
    await converge(tf, {
      main: permissions({ pipeline_id: pipeline.id }, { [USER]: "IS_OWNER", analysts: "CAN_VIEW" }),
    });
    await converge(tf, {});
    expect(handle.permissions(pipeline)).toEqual({ [USER]: "IS_OWNER" });
  });

  test("a warehouse's deleted creator is never sent", async () => {
    const { tf, handle } = await setUp({ login: "admin" });
    handle.setPermissions(WAREHOUSE, { [ETL]: "IS_OWNER" });
    handle.deletePrincipal(USER);
    await converge(tf, { main: permissions({ sql_endpoint_id: WAREHOUSE.id }, { analysts: "CAN_USE" }) });
    await converge(tf, {});
    expect(handle.permissions(WAREHOUSE)).toEqual({ [ETL]: "IS_OWNER" });
  });

  test.each([
    [WAREHOUSE, "sql_endpoint_id"],
    [JOB, "job_id"],
  ])("nobody is made the owner of an orphaned $type unless declared", async (object, argument) => {
    const { tf, handle } = await setUp({ login: "admin" });
    handle.deletePrincipal(USER);
    const on = (levels: Record<string, string>) => ({ main: permissions({ [argument]: object.id }, levels) });
    expect((await tf.tryApply(on({ analysts: "CAN_VIEW" }))).output).toMatch(/Nobody owns.*IS_OWNER/);
    await converge(tf, on({ analysts: "CAN_VIEW", [ETL]: "IS_OWNER" }));
    expect(handle.permissions(object)).toEqual({ [ETL]: "IS_OWNER", analysts: "CAN_VIEW" });
  });

  test.each(["IS_OWNER", "CAN_MANAGE"])(
    "the owner as the only entry, with %s, stays in the state",
    async (level) => {
      const { tf, handle } = await setUp();
      await converge(tf, { main: permissions({ job_id: JOB.id }, { [USER]: level }) });
      expect((await tf.state()).main).toMatchObject({
        id: "/jobs/42",
        object_type: "job",
        access_control: [{ user_name: USER, permission_level: level }],
      });
      expect(handle.permissions(JOB)).toEqual({ [USER]: "IS_OWNER" });
    },
  );

  test.each([true, false])(
    "a declared owner is shown in the plan, and restored (authoritative: %s)",
    async (authoritative) => {
      const { tf, handle } = await setUp({ login: "admin" });
      const main = permissions({ job_id: JOB.id, authoritative }, { [ETL]: "IS_OWNER", [USER]: "CAN_VIEW" });
      expect((await tf.plan({ main })).output).toContain(`changes from ${USER} to ${ETL}`);
      await converge(tf, { main });
      handle.setPermissions(JOB, { [ANALYST]: "IS_OWNER" });
      await converge(tf, { main });
      expect(handle.permissions(JOB)).toEqual({ [ETL]: "IS_OWNER", [USER]: "CAN_VIEW" });
    },
  );

  test("a manager through a group can replace the block on a service principal's job", async () => {
    const { tf, handle } = await setUp();
    handle.setPermissions(JOB, { [ETL]: "IS_OWNER", "data-engineers": "CAN_MANAGE" });
    const main = permissions({ job_id: JOB.id }, { "data-engineers": "CAN_MANAGE" });
    for (const blocks of [{ main }, {}, { main }]) {
      await converge(tf, blocks);
      expect(handle.mayManage(USER, JOB)).toBe(true);
    }
    expect(handle.permissions(JOB)).toEqual({ [ETL]: "IS_OWNER", "data-engineers": "CAN_MANAGE" });
  });
});

describe("entries that the server insists on", () => {
  test("one that comes back is reported once", async () => {
    const { tf, handle } = await setUp({ login: "admin", switches: { creatorKeepsManage: true } });
    const on = (level: string) => ({
      main: permissions({ cluster_id: CLUSTER.id, allow_lockout: true }, { [ANALYST]: level }),
    });
    expect((await converge(tf, on("CAN_RESTART"))).output).toMatch(/The server keeps access[\s\S]*engineer@/);
    expect((await converge(tf, on("CAN_ATTACH_TO"))).output).toBe("");
    await converge(tf, {});
    expect(handle.permissions(CLUSTER)).toEqual({ [USER]: "CAN_MANAGE" });
  });

  test("one whose removal is refused is learnt from the refusal", async () => {
    const { tf, handle } = await setUp({ login: "admin" });
    const directory_path = `/Users/${ANALYST}`;
    const { output } = await converge(tf, {
      main: permissions({ directory_path }, { contractors: "CAN_READ" }),
    });
    expect(output).toContain("The server keeps access");
    await converge(tf, {});
    expect(handle.permissions(handle.objectAt(directory_path))).toEqual({ [ANALYST]: "CAN_MANAGE" });
  });

  test.each([
    ["directories", "directory_id", "0"],
    ["registered-models", "registered_model_id", "root"],
  ] as const)("the admins stay on the root of %s, with no word of it", async (type, argument, id) => {
    const { tf, handle } = await setUp({ login: "admin" });
    expect(
      (await converge(tf, { main: permissions({ [argument]: id }, { analysts: "CAN_READ" }) })).output,
    ).toBe("");
    await converge(tf, {});
    expect(handle.permissions({ type, id })).toEqual({ admins: "CAN_MANAGE" });
  });
});

describe("names", () => {
  test("a login's case is kept in the state, through drift too", async () => {
    const { tf, handle } = await setUp();
    const main = permissions(
      { job_id: JOB.id },
      { "Analyst@Example.com": "CAN_VIEW", [ETL.toUpperCase()]: "CAN_VIEW", analysts: "CAN_VIEW" },
    );
    await converge(tf, { main });
    handle.setPermissions(JOB, { ...handle.permissions(JOB), contractors: "CAN_MANAGE" });
    await converge(tf, { main });
    expect((await tf.state()).main?.access_control).toContainEqual({
      user_name: "Analyst@Example.com",
      group_name: null,
      service_principal_name: null,
      permission_level: "CAN_VIEW",
    });
    expect(Object.keys(handle.permissions(JOB)).sort()).toEqual([ETL, ANALYST, "analysts", USER]);
  });

  test("a service principal may be named as a user, and need not have a UUID", async () => {
    const { tf, handle } = await setUp();
    handle.addPrincipal({ kind: "service-principal", name: "loader" });
    const access_control = [
      { user_name: ETL, permission_level: "CAN_VIEW" },
      { service_principal_name: "loader", permission_level: "CAN_MANAGE" },
      { service_principal_name: "loader", permission_level: "CAN_VIEW" },
    ];
    await converge(tf, {
      main: { type: "databricks_permissions", values: { job_id: JOB.id, access_control } },
    });
    expect(handle.permissions(JOB)).toEqual({ [USER]: "IS_OWNER", [ETL]: "CAN_VIEW", loader: "CAN_MANAGE" });
  });

  test("a path is followed to an id too large for a double, and another path is another object", async () => {
    const { tf, handle } = await setUp();
    const at = (notebook_path: string) => ({ main: permissions({ notebook_path }, { analysts: "CAN_RUN" }) });
    await converge(tf, at("/Workspace/Projects/load-orders"));
    expect((await tf.state()).main?.id).toBe("/notebooks/9007199254740995");
    await expectSettled(tf, at("/Projects/load-orders"));
    expect((await converge(tf, at("/Projects/reports/weekly"))).changes).toEqual({ main: "replace" });
    expect(handle.permissions(handle.objectAt("/Projects/load-orders"))).toEqual({ [USER]: "CAN_MANAGE" });
    expect(handle.permissions(handle.objectAt("/Projects/reports/weekly"))).toEqual({ analysts: "CAN_RUN" });
  });
});

describe("objects that are gone", () => {
  test("a purged cluster leaves the state", async () => {
    const { tf, handle } = await setUp();
    await converge(tf, { main: permissions({ cluster_id: CLUSTER.id }, { analysts: "CAN_RESTART" }) });
    handle.purgeObject(CLUSTER);
    await converge(tf, {});
  });

  test("a destroy succeeds where the list has outlived its object", async () => {
    const { tf, handle } = await setUp({ switches: { aclOutlivesObject: true } });
    await converge(tf, { main: permissions({ job_id: JOB.id }, { analysts: "CAN_VIEW" }) });
    handle.deleteObject(JOB);
    await converge(tf, {});
  });

  test("a job that denies is gone only if its own API says so", async () => {
    const { tf, handle } = await setUp();
    await converge(tf, { main: permissions({ job_id: JOB.id }, { analysts: "CAN_VIEW" }) });
    handle.setPermissions(JOB, { [ADMIN]: "IS_OWNER" });
    expect((await tf.tryApply({})).output).toContain("Cannot read the permissions of job 42");
    handle.deleteObject(JOB);
    await converge(tf, {});
  });
});

describe("tokens", () => {
  test("the plan says whose tokens go", async () => {
    const { tf } = await setUp({ login: "admin" });
    const { output } = await tf.plan({
      main: permissions({ authorization: "tokens" }, { analysts: "CAN_USE" }),
    });
    expect(output).toMatch(/at once and for good[^\n]*\n {2}- group "users"/);
  });

  test("renaming the block while moving to another group loses no token on the way", async () => {
    const { tf, server } = await setUp({ login: "admin" });
    for (const group of ["data-engineers", "data-team"]) {
      await converge(tf, { [group]: permissions({ authorization: "tokens" }, { [group]: "CAN_USE" }) });
    }
    await converge(stack(connecting(server)), {
      main: permissions({ job_id: JOB.id }, { analysts: "CAN_VIEW" }),
    });
  });

  test.each([false, true])(
    "moving to another group's block is refused in one run, and works in two (from authoritative: %s)",
    async (authoritative) => {
      const { tf, server, handle } = await setUp({ login: "admin" });
      const forOne = (name: string, authoritative = false) =>
        permissions({ authorization: "tokens", authoritative }, { [name]: "CAN_USE" });
      handle.setPermissions(TOKENS, { admins: "CAN_MANAGE", "data-engineers": "CAN_USE" });
      const [old, fresh] = [forOne("data-engineers"), forOne("data-team")];
      await converge(tf, { old: forOne("data-engineers", authoritative) });
      expect((await tf.tryApply({ fresh })).output).toContain("One block must be applied before another");
      await converge(tf, { old, fresh });
      await converge(tf, { fresh });
      expect(handle.permissions(TOKENS)).toEqual({ admins: "CAN_MANAGE", "data-team": "CAN_USE" });
      // A member of both groups can still log in with its token.
      await converge(stack(connecting(server)), {
        main: permissions({ job_id: JOB.id }, { analysts: "CAN_VIEW" }),
      });
    },
  );

  test("two states each give a group the use of tokens", async () => {
    const { tf, server, handle } = await setUp({ login: "admin" });
    const second = stack(connecting(server, "admin"));
    const forGroup = (name: string) => ({
      main: permissions({ authorization: "tokens", authoritative: false }, { [name]: "CAN_USE" }),
    });
    await converge(tf, forGroup("analysts"));
    await converge(second, forGroup("contractors"));
    await expectSettled(tf, forGroup("analysts"));
    await converge(tf, {});
    expect(handle.permissions(TOKENS)).toEqual({
      admins: "CAN_MANAGE",
      users: "CAN_USE",
      contractors: "CAN_USE",
    });
  });
});

test("a group that is dropped from a warehouse loses its access", async () => {
  const { tf, handle } = await setUp();
  const target = { sql_endpoint_id: WAREHOUSE.id };
  await converge(tf, { main: permissions(target, { analysts: "CAN_USE", contractors: "CAN_USE" }) });
  await converge(tf, { main: permissions(target, { analysts: "CAN_USE" }) });
  expect(handle.permissions(WAREHOUSE)).toEqual({ [USER]: "IS_OWNER", analysts: "CAN_USE" });
});

test("a lagging read does not make one block take back another's grant", async () => {
  const { tf, handle } = await setUp({ switches: { staleReads: 2 } });
  const forGroup = (name: string) =>
    permissions({ job_id: JOB.id, authoritative: false }, { [name]: "CAN_VIEW" });
  const run = await tf.tryApply({
    a: forGroup("analysts"),
    b: { ...forGroup("contractors"), dependsOn: ["a"] },
  });
  expect(run.errors).toEqual([]);
  expect(handle.permissions(JOB)).toEqual({
    [USER]: "IS_OWNER",
    analysts: "CAN_VIEW",
    contractors: "CAN_VIEW",
  });
});
