import type { Segment } from "./object-types.ts";
import type { WorkspaceObject } from "./workspace.ts";

/** The calls that list, get and delete the objects of one type. Paths start after `/api/`. */
export interface ObjectApi {
  readonly type: Segment;
  /** A collection: GET lists it, and GET and DELETE of `<path>/<key>` reach one object. */
  readonly path: string;
  /** An older API has `<path>/list`, `<path>/get?<keyField>=` and POST `<path>/<remove>` instead. */
  readonly rpc?: { readonly keyField: string; readonly remove: string };
  /** Its own API knows the object by name, although the permissions API needs its id. */
  readonly byName?: boolean;
  readonly listField: string;
  /** The size of a page that the client did not size, where the listing always has pages. */
  readonly pageSize?: number;
  /** Pages are asked for by number, from 1, and the first empty one is the end. */
  readonly numberedPages?: boolean;
  /** Wraps the reply to a get. */
  readonly envelope?: string;
  describe(object: WorkspaceObject): object;
}

function fields(idField: string, nameField: string, creatorField?: string): ObjectApi["describe"] {
  return ({ id, name, creator }) => ({
    [idField]: id,
    [nameField]: name,
    ...(creatorField && { [creatorField]: creator?.name }),
  });
}

export function numeric(id: string): bigint | string {
  return /^\d+$/.test(id) ? BigInt(id) : id;
}

export const objectApis: readonly ObjectApi[] = [
  {
    type: "clusters",
    path: "2.1/clusters",
    rpc: { keyField: "cluster_id", remove: "permanent-delete" },
    listField: "clusters",
    pageSize: 20,
    describe: fields("cluster_id", "cluster_name", "creator_user_name"),
  },
  {
    type: "instance-pools",
    path: "2.0/instance-pools",
    rpc: { keyField: "instance_pool_id", remove: "delete" },
    listField: "instance_pools",
    describe: fields("instance_pool_id", "instance_pool_name"),
  },
  {
    type: "cluster-policies",
    path: "2.0/policies/clusters",
    rpc: { keyField: "policy_id", remove: "delete" },
    listField: "policies",
    describe: fields("policy_id", "name", "creator_user_name"),
  },
  {
    type: "jobs",
    path: "2.2/jobs",
    rpc: { keyField: "job_id", remove: "delete" },
    listField: "jobs",
    pageSize: 20,
    describe: ({ id, name, creator }) => ({
      job_id: numeric(id),
      creator_user_name: creator?.deleted ? undefined : creator?.name,
      settings: { name },
    }),
  },
  {
    type: "pipelines",
    path: "2.0/pipelines",
    listField: "statuses",
    pageSize: 25,
    // The run-as identity is reported as the creator.
    describe: ({ id, name, creator, runAs }) => ({
      pipeline_id: id,
      name,
      creator_user_name: (runAs ?? creator)?.name,
    }),
  },
  {
    type: "experiments",
    path: "2.0/mlflow/experiments",
    rpc: { keyField: "experiment_id", remove: "delete" },
    listField: "experiments",
    envelope: "experiment",
    describe: fields("experiment_id", "name"),
  },
  {
    type: "repos",
    path: "2.0/repos",
    listField: "repos",
    describe: ({ id, name }) => ({ id: numeric(id), path: name }),
  },
  {
    type: "database-projects",
    path: "2.0/postgres/projects",
    listField: "projects",
    describe: ({ id }) => ({ name: `projects/${id}` }),
  },
  {
    type: "dbsql-dashboards",
    path: "2.0/preview/sql/dashboards",
    listField: "results",
    pageSize: 25,
    numberedPages: true,
    describe: fields("id", "name"),
  },
  collection("sql/warehouses", "2.0/sql/warehouses", "warehouses", fields("id", "name", "creator_name")),
  collection("dashboards", "2.0/lakeview/dashboards", "dashboards", fields("dashboard_id", "path")),
  collection("alertsv2", "2.0/alerts", "alerts", fields("id", "display_name")),
  collection("sql/queries", "2.0/sql/queries", "results", fields("id", "display_name")),
  collection("sql/alerts", "2.0/sql/alerts", "results", fields("id", "display_name")),
  collection("genie", "2.0/genie/spaces", "spaces", fields("space_id", "title")),
  collection("apps", "2.0/apps", "apps", ({ id, creator }) => ({ name: id, creator: creator?.name })),
  collection("database-instances", "2.0/database/instances", "database_instances", ({ id }) => ({
    name: id,
  })),
  collection(
    "knowledge-assistants",
    "2.1/knowledge-assistants",
    "knowledge_assistants",
    fields("id", "display_name"),
  ),
  collection("supervisor-agents", "2.1/supervisor-agents", "supervisor_agents", fields("id", "display_name")),
  endpoints("serving-endpoints", "2.0/serving-endpoints"),
  endpoints("vector-search-endpoints", "2.0/vector-search/endpoints"),
];

function collection(
  type: Segment,
  path: string,
  listField: string,
  describe: ObjectApi["describe"],
): ObjectApi {
  return { type, path, listField, describe };
}

function endpoints(type: Segment, path: string): ObjectApi {
  return { ...collection(type, path, "endpoints", fields("id", "name", "creator")), byName: true };
}
