import { describe, expect, test } from "vitest";
import { databricksLogins, type ObjectRef, starterObjects } from "../../../src/sandbox/databricks/index.ts";
import { hclOf } from "../../support/real-stack.ts";
import { workspace } from "../../support/terraform.ts";
import { ADMIN, CLUSTER, ETL, JOB, permissions, setUp, USER, WAREHOUSE } from "./support.ts";

/** The vendor's argument and `object_type`, and a level that does not manage. */
const TARGETS = {
  clusters: ["cluster_id", "cluster", "CAN_RESTART"],
  "instance-pools": ["instance_pool_id", "instance-pool", "CAN_ATTACH_TO"],
  jobs: ["job_id", "job", "CAN_MANAGE_RUN"],
  pipelines: ["pipeline_id", "pipelines", "CAN_RUN"],
  "sql/warehouses": ["sql_endpoint_id", "warehouses", "CAN_MONITOR"],
  notebooks: ["notebook_id", "notebook", "CAN_RUN"],
  directories: ["directory_id", "directory", "CAN_RUN"],
  files: ["workspace_file_id", "file", "CAN_RUN"],
  repos: ["repo_id", "repo", "CAN_RUN"],
  dashboards: ["dashboard_id", "dashboard", "CAN_RUN"],
  alertsv2: ["alert_v2_id", "alertv2", "CAN_RUN"],
  "dbsql-dashboards": ["sql_dashboard_id", "dashboard", "CAN_VIEW"],
  "sql/queries": ["sql_query_id", "query", "CAN_VIEW"],
  "sql/alerts": ["sql_alert_id", "alert", "CAN_VIEW"],
  experiments: ["experiment_id", "mlflowExperiment", "CAN_EDIT"],
  "registered-models": ["registered_model_id", "registered-model", "CAN_MANAGE_STAGING_VERSIONS"],
  "serving-endpoints": ["serving_endpoint_id", "serving-endpoint", "CAN_QUERY"],
  "vector-search-endpoints": ["vector_search_endpoint_id", "vector-search-endpoints", "CAN_USE"],
  apps: ["app_name", "apps", "CAN_USE"],
  "database-instances": ["database_instance_name", "database-instances", "CAN_USE"],
  "database-projects": ["database_project_name", "database-projects", "CAN_USE"],
  "knowledge-assistants": ["knowledge_assistant_id", "knowledge-assistants", "CAN_QUERY"],
  "supervisor-agents": ["supervisor_agent_id", "supervisor-agents", "CAN_QUERY"],
  genie: ["genie_space_id", "genie", "CAN_RUN"],
} as const;
const PATHS = {
  notebooks: "notebook_path",
  directories: "directory_path",
  files: "workspace_file_path",
  repos: "repo_path",
};
const SETTLED = { code: 0, changes: [] };

describe.each([
  ["user", "terraform"],
  ["service-principal", "opentofu"],
] as const)("as a %s who is no admin, under %s", (login, tool) => {
  const caller = databricksLogins[login].principal;

  test("the example leaves the creator its cluster", async () => {
    const { server, handle } = await setUp({ login });
    const tf = await workspace({ tool, env: server.env });
    await tf.copyExample("databricks-lockout");
    await tf.apply();
    expect(handle.permissions(CLUSTER)).toEqual({ "data-engineers": "CAN_MANAGE", [caller]: "CAN_MANAGE" });
    expect(await tf.plan()).toMatchObject(SETTLED);
    await tf.destroy();
    expect(handle.permissions(CLUSTER)).toEqual({ [caller]: "CAN_MANAGE" });
  });

  test("no type of object is lost by a create, an update or a destroy", async () => {
    const { server, handle } = await setUp({ login });
    const cases = Object.entries(TARGETS).flatMap(([segment, [argument, label, weak]]) => {
      const { type, id } = starterObjects[segment as keyof typeof TARGETS];
      const byId = { object: { type, id } as ObjectRef, target: { [argument]: id }, label, weak };
      // The caller manages these by an entry, and not as their owner.
      if (/jobs|pipelines|warehouses/.test(type))
        handle.setPermissions(byId.object, { [ADMIN]: "IS_OWNER", [caller]: "CAN_MANAGE" });
      if (!(type in PATHS)) return [byId];
      const name = `/Other/${type}`;
      const target = { [PATHS[type as keyof typeof PATHS]]: name };
      return [byId, { ...byId, object: handle.addObject({ type, name, creator: caller }), target }];
    });
    const tf = await workspace({ tool, env: server.env });
    for (const manages of [true, false]) {
      const blocks = cases.map(({ target, weak }, index) => [
        `p${index}`,
        permissions(target, { "data-engineers": manages ? "CAN_MANAGE" : weak }),
      ]);
      await tf.write(hclOf(Object.fromEntries(blocks)));
      await tf.apply();
      expect(cases.filter(({ object }) => !handle.mayManage(caller, object))).toEqual([]);
      expect(cases.filter(({ object }) => !handle.permissions(object)["data-engineers"])).toEqual([]);
      expect(await tf.plan()).toMatchObject(SETTLED);
    }
    const stored = (await tf.state()).resources.map(({ instances }) => instances[0]?.attributes);
    expect(stored.map((each) => `${each?.id} ${each?.object_type}`).sort()).toEqual(
      cases.map(({ object, label }) => `/${object.type}/${object.id} ${label}`).sort(),
    );
    await tf.destroy();
    for (const { object } of cases) {
      const { [ADMIN]: _, ...rest } = handle.permissions(object);
      expect(rest).toEqual({ [caller]: "CAN_MANAGE" });
    }
  });
});

test("forcing the replacement of a block on tokens while it moves to another group is refused", async () => {
  const { server } = await setUp({ login: "admin" });
  const tf = await workspace({ env: server.env });
  const forOne = (name: string) =>
    hclOf({ main: permissions({ authorization: "tokens", authoritative: false }, { [name]: "CAN_USE" }) });
  await tf.write(forOne("data-engineers"));
  await tf.apply();
  await tf.write(forOne("data-team"));
  const { output } = await tf.run("plan", "-no-color", "-replace=databricks_permissions.main");
  expect(output).toContain("One block must be applied before another");
});

test("values that are unknown while planning: the level is checked, and dynamic blocks apply", async () => {
  const { server, handle } = await setUp({ login: "admin" });
  const policy = starterObjects["cluster-policies"];
  const tf = await workspace({ env: server.env });
  const configuration = (level: string) => `
    resource "terraform_data" "later" { input = { policy = "${policy.id}", applications = ["${ETL}"] } }
    resource "databricks_permissions" "main" {
      provider          = grantwise
      cluster_policy_id = terraform_data.later.output.policy
      access_control {
        group_name       = "analysts"
        permission_level = "${level}"
      }
      dynamic "access_control" {
        for_each = [terraform_data.later.output.applications[0]]
        content {
          service_principal_name = access_control.value
          permission_level       = "CAN_USE"
        }
      }
    }`;
  await tf.write(configuration("CAN_MANAGE"));
  expect((await tf.plan()).errors[0]?.summary).toContain("no permission level of cluster-policies");
  await tf.write(configuration("CAN_USE"));
  await tf.apply();
  expect(handle.permissions(policy)).toEqual({ analysts: "CAN_USE", [ETL]: "CAN_USE" });
  expect(await tf.plan()).toMatchObject(SETTLED);
});

test("the vendor's state plans empty in every shape, for its caller and for the next", async () => {
  const { server, handle } = await setUp({ login: "admin" });
  const { "sql/queries": query, notebooks: notebook } = starterObjects;
  // The vendor adds its caller, or makes it the owner, and records neither.
  handle.setPermissions(CLUSTER, { "data-engineers": "CAN_MANAGE", [ADMIN]: "CAN_MANAGE" });
  handle.setPermissions(JOB, { [USER]: "CAN_MANAGE", [ADMIN]: "IS_OWNER" });
  handle.setPermissions(WAREHOUSE, { "data-engineers": "CAN_MANAGE", [ADMIN]: "IS_OWNER" });
  handle.setPermissions(query, {
    analysts: "CAN_READ",
    [ETL]: "CAN_MANAGE",
    [USER]: "CAN_MANAGE",
    [ADMIN]: "CAN_MANAGE",
  });
  handle.setPermissions(notebook, { "data-engineers": "CAN_MANAGE" });
  const provider_config = [{ workspace_id: server.workspaceId }];
  const team = { "data-engineers": "CAN_MANAGE" };
  const queryLevels = { analysts: "CAN_VIEW", [ETL]: "CAN_MANAGE", [USER]: "CAN_MANAGE" };
  const shapes = [
    [
      permissions({ cluster_id: CLUSTER.id }, team),
      { id: `/clusters/${CLUSTER.id}`, object_type: "cluster", provider_config },
    ],
    [
      permissions({ job_id: JOB.id }, { [USER.toUpperCase()]: "CAN_MANAGE" }),
      { id: "/jobs/42", object_type: "job", provider_config: [] },
    ],
    [
      permissions({ sql_endpoint_id: WAREHOUSE.id }, team),
      { id: `/sql/endpoints/${WAREHOUSE.id}`, object_type: "warehouses" },
    ],
    [
      permissions({ sql_query_id: query.id, provider_config }, queryLevels),
      { id: `/sql/queries/${query.id}`, object_type: "query" },
    ],
    [
      permissions({ notebook_path: notebook.name }, team),
      { id: `/notebooks/${notebook.id}`, object_type: "notebook", provider_config },
    ],
  ] as const;
  const resources = shapes.map(([{ type, values }, recorded], index) => {
    const access_control = (values.access_control as Record<string, string>[]).map((control) => ({
      group_name: "",
      service_principal_name: "",
      ...control,
      user_name: control.user_name?.toLowerCase() ?? "",
    }));
    const instances = [
      { schema_version: 0, attributes: { ...values, ...recorded, access_control }, private: "bnVsbA==" },
    ];
    return {
      mode: "managed",
      type,
      name: `p${index}`,
      provider: 'provider["localhost/grantwise/grantwise"]',
      instances,
    };
  });
  const planAs = async (env: Record<string, string>, state: object) => {
    const tf = await workspace({ env });
    await tf.write(hclOf(Object.fromEntries(shapes.map(([block], index) => [`p${index}`, block]))));
    await tf.setState(state);
    return { tf, plan: await tf.plan() };
  };
  const state = {
    version: 4,
    terraform_version: "1.0.0",
    serial: 1,
    lineage: "vendor",
    outputs: {},
    resources,
  };

  const { tf, plan } = await planAs(server.env, state);
  expect(plan).toMatchObject({ ...SETTLED, drift: [] });
  await tf.apply();
  expect((await planAs(server.envFor("user"), await tf.state())).plan).toMatchObject(SETTLED);

  const { server: other } = await setUp({ login: "admin", workspaceId: "999" });
  expect((await planAs(other.env, state)).plan.errors[0]?.summary).toBe("This belongs to another workspace");
});
