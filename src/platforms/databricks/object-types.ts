export const MANAGE = "CAN_MANAGE";
export const OWNER = "IS_OWNER";

/** A kind of workspace object. All that differs between kinds is in this table. */
export interface ObjectType {
  readonly noun: string;
  /** The vendor's argument for its id, and its `object_type`. */
  readonly argument: string;
  readonly label: string;
  /** Weakest first. Each includes those before it, but for the `unordered` ones among themselves. */
  readonly levels: readonly string[];
  readonly unordered?: readonly string[];
  /** Other names of its levels. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** Segments that older ids have. */
  readonly formerly?: readonly string[];
  /** The vendor's argument for its path, and what the folder tree may call it. */
  readonly tree?: { readonly argument: string; readonly kinds: readonly string[] };
  /** A write without an owner is refused. */
  readonly needsOwner?: true;
  /** Its own API's call for one object, and the parameter that takes the id. */
  readonly lookUp?: readonly [path: string, parameter: string];
  /** Its creator keeps CAN_MANAGE without being declared. */
  readonly staysWithCreator?: true;
}

const DOCUMENT = ["CAN_READ", "CAN_RUN", "CAN_EDIT", MANAGE];
const USABLE = ["CAN_USE", MANAGE];
const QUERYABLE = ["CAN_QUERY", MANAGE];
const SQL_DOCUMENT = { levels: DOCUMENT, aliases: { CAN_VIEW: "CAN_READ" } };

function row<
  const Argument extends string,
  const Rest extends Omit<ObjectType, "noun" | "argument" | "label">,
>(
  noun: string,
  argument: Argument,
  label: string,
  rest: Rest,
): Rest & { noun: string; argument: Argument; label: string } {
  return { noun, argument, label, ...rest };
}

/** By the segment in `/api/2.0/permissions/<segment>/<id>`. */
const TYPES = {
  clusters: row("cluster", "cluster_id", "cluster", {
    levels: ["CAN_ATTACH_TO", "CAN_RESTART", MANAGE],
    lookUp: ["/api/2.1/clusters/get", "cluster_id"],
    staysWithCreator: true,
  }),
  "instance-pools": row("instance pool", "instance_pool_id", "instance-pool", {
    levels: ["CAN_ATTACH_TO", MANAGE],
  }),
  "cluster-policies": row("cluster policy", "cluster_policy_id", "cluster-policy", { levels: ["CAN_USE"] }),
  jobs: row("job", "job_id", "job", {
    levels: ["CAN_VIEW", "CAN_MANAGE_RUN", MANAGE, OWNER],
    needsOwner: true,
    lookUp: ["/api/2.2/jobs/get", "job_id"],
  }),
  pipelines: row("pipeline", "pipeline_id", "pipelines", {
    levels: ["CAN_VIEW", "CAN_RUN", MANAGE, OWNER],
    needsOwner: true,
  }),
  "sql/warehouses": row("SQL warehouse", "sql_endpoint_id", "warehouses", {
    levels: ["CAN_VIEW", "CAN_MONITOR", "CAN_USE", MANAGE, OWNER],
    unordered: ["CAN_VIEW", "CAN_MONITOR", "CAN_USE"],
    formerly: ["warehouses", "sql/endpoints"],
  }),
  notebooks: row("notebook", "notebook_id", "notebook", {
    levels: DOCUMENT,
    tree: { argument: "notebook_path", kinds: ["NOTEBOOK"] },
  }),
  directories: row("directory", "directory_id", "directory", {
    levels: DOCUMENT,
    tree: { argument: "directory_path", kinds: ["DIRECTORY", "REPO"] },
  }),
  files: row("file", "workspace_file_id", "file", {
    levels: DOCUMENT,
    tree: { argument: "workspace_file_path", kinds: ["FILE", "DASHBOARD", "LIBRARY"] },
  }),
  repos: row("repo", "repo_id", "repo", {
    levels: DOCUMENT,
    tree: { argument: "repo_path", kinds: ["REPO", "DIRECTORY"] },
  }),
  dashboards: row("dashboard", "dashboard_id", "dashboard", { levels: DOCUMENT }),
  alertsv2: row("alert", "alert_v2_id", "alertv2", { levels: DOCUMENT }),
  "dbsql-dashboards": row("legacy dashboard", "sql_dashboard_id", "dashboard", {
    ...SQL_DOCUMENT,
    formerly: ["sql/dashboards"],
  }),
  "sql/queries": row("query", "sql_query_id", "query", { ...SQL_DOCUMENT, formerly: ["queries"] }),
  "sql/alerts": row("legacy alert", "sql_alert_id", "alert", { ...SQL_DOCUMENT, formerly: ["alerts"] }),
  experiments: row("experiment", "experiment_id", "mlflowExperiment", {
    levels: ["CAN_READ", "CAN_EDIT", MANAGE],
  }),
  "registered-models": row("registered model", "registered_model_id", "registered-model", {
    levels: ["CAN_READ", "CAN_EDIT", "CAN_MANAGE_STAGING_VERSIONS", "CAN_MANAGE_PRODUCTION_VERSIONS", MANAGE],
  }),
  "serving-endpoints": row("serving endpoint", "serving_endpoint_id", "serving-endpoint", {
    levels: ["CAN_VIEW", ...QUERYABLE],
  }),
  "vector-search-endpoints": row(
    "vector search endpoint",
    "vector_search_endpoint_id",
    "vector-search-endpoints",
    {
      levels: ["CAN_CREATE", ...USABLE],
      unordered: ["CAN_CREATE", "CAN_USE"],
    },
  ),
  apps: row("app", "app_name", "apps", { levels: USABLE }),
  "database-instances": row("database instance", "database_instance_name", "database-instances", {
    levels: USABLE,
  }),
  "database-projects": row("database project", "database_project_name", "database-projects", {
    levels: USABLE,
  }),
  "knowledge-assistants": row("knowledge assistant", "knowledge_assistant_id", "knowledge-assistants", {
    levels: QUERYABLE,
  }),
  "supervisor-agents": row("supervisor agent", "supervisor_agent_id", "supervisor-agents", {
    levels: QUERYABLE,
  }),
  genie: row("Genie space", "genie_space_id", "genie", { levels: DOCUMENT }),
  /** Its objects are `tokens` and `passwords`, the ways to log in. Only admins manage them. */
  authorization: row("the use of", "authorization", "", { levels: ["CAN_USE"] }),
};

export type Segment = keyof typeof TYPES;
type Row = (typeof TYPES)[Segment];
export type TargetArgument = Row["argument"] | Extract<Row, { tree: object }>["tree"]["argument"];

export const OBJECT_TYPES: Readonly<Record<Segment, ObjectType>> = TYPES;
export const SEGMENTS = Object.keys(TYPES) as Segment[];
