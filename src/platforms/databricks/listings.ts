/** How each type's own API lists its objects. Those in the folder tree are found there instead. */
import type { Segment } from "./object-types.ts";

/** The fields that any of the listings has. */
export interface Item {
  readonly [field: string]: unknown;
  readonly settings?: { readonly name?: string };
}

export interface Listing {
  /** After `/api/`. */
  readonly path: string;
  readonly field: string;
  readonly query?: Readonly<Record<string, number>>;
  /** Pages are asked for by number, and the first with nothing new is the end. */
  readonly numbered?: true;
  /** Undefined for registered models, each of which takes a call of its own. */
  id(item: Item): unknown;
  name(item: Item): unknown;
}

function listing(path: string, field: string, id: string, name: string, query?: Listing["query"]): Listing {
  return { path, field, query, id: (item) => item[id] ?? item.id, name: (item) => item[name] };
}

export const LISTINGS: Readonly<Partial<Record<Segment, Listing>>> = {
  clusters: listing("2.1/clusters/list", "clusters", "cluster_id", "cluster_name", { page_size: 100 }),
  "instance-pools": listing(
    "2.0/instance-pools/list",
    "instance_pools",
    "instance_pool_id",
    "instance_pool_name",
  ),
  "cluster-policies": listing("2.0/policies/clusters/list", "policies", "policy_id", "name"),
  jobs: {
    ...listing("2.2/jobs/list", "jobs", "job_id", "", { limit: 100 }),
    name: (job) => job.settings?.name,
  },
  pipelines: listing("2.0/pipelines", "statuses", "pipeline_id", "name", { max_results: 100 }),
  "sql/warehouses": listing("2.0/sql/warehouses", "warehouses", "id", "name"),
  dashboards: listing("2.0/lakeview/dashboards", "dashboards", "dashboard_id", "display_name"),
  alertsv2: listing("2.0/alerts", "alerts", "id", "display_name"),
  "dbsql-dashboards": { ...listing("2.0/preview/sql/dashboards", "results", "id", "name"), numbered: true },
  "sql/queries": listing("2.0/sql/queries", "results", "id", "display_name", { page_size: 100 }),
  "sql/alerts": listing("2.0/sql/alerts", "results", "id", "display_name", { page_size: 100 }),
  experiments: listing("2.0/mlflow/experiments/list", "experiments", "experiment_id", "name"),
  "registered-models": listing("2.0/mlflow/registered-models/list", "registered_models", "id", "name"),
  "serving-endpoints": listing("2.0/serving-endpoints", "endpoints", "id", "name"),
  "vector-search-endpoints": listing("2.0/vector-search/endpoints", "endpoints", "id", "name"),
  apps: listing("2.0/apps", "apps", "name", "name"),
  "database-instances": listing("2.0/database/instances", "database_instances", "name", "name"),
  "database-projects": {
    ...listing("2.0/postgres/projects", "projects", "", ""),
    id: ({ name }) => String(name).replace(/^projects\//, ""),
  },
  "knowledge-assistants": listing("2.1/knowledge-assistants", "knowledge_assistants", "id", "display_name"),
  "supervisor-agents": listing(
    "2.1/supervisor-agents",
    "supervisor_agents",
    "supervisor_agent_id",
    "display_name",
  ),
  genie: listing("2.0/genie/spaces", "spaces", "space_id", "title"),
};
