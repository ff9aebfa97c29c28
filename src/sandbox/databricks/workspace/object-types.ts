/** A kind of workspace object, as the permissions API knows it. */
export interface ObjectType {
  /** `object_type` in replies. */
  readonly label: string;
  /** Weakest first. */
  readonly levels: readonly string[];
  /** Another segment that the API accepts. */
  readonly alias?: string;
  /** Its `object_type` in the folder tree, if it has a path. */
  readonly inTree?: string;
}

export const MANAGE = "CAN_MANAGE";
export const OWNER = "IS_OWNER";

const DOCUMENT = ["CAN_READ", "CAN_RUN", "CAN_EDIT", MANAGE];
const USABLE = ["CAN_USE", MANAGE];
const QUERYABLE = ["CAN_QUERY", MANAGE];

const TYPES = {
  clusters: { label: "cluster", levels: ["CAN_ATTACH_TO", "CAN_RESTART", MANAGE] },
  "instance-pools": { label: "instance-pool", levels: ["CAN_ATTACH_TO", MANAGE] },
  "cluster-policies": { label: "cluster-policy", levels: ["CAN_USE"] },
  jobs: { label: "job", levels: ["CAN_VIEW", "CAN_MANAGE_RUN", MANAGE, OWNER] },
  pipelines: { label: "pipelines", levels: ["CAN_VIEW", "CAN_RUN", MANAGE, OWNER] },
  "sql/warehouses": {
    label: "warehouses",
    levels: ["CAN_VIEW", "CAN_MONITOR", "CAN_USE", MANAGE, OWNER],
    alias: "warehouses",
  },
  notebooks: { label: "notebook", levels: DOCUMENT, inTree: "NOTEBOOK" },
  directories: { label: "directory", levels: DOCUMENT, inTree: "DIRECTORY" },
  files: { label: "file", levels: DOCUMENT, inTree: "FILE" },
  repos: { label: "repo", levels: DOCUMENT, inTree: "REPO" },
  dashboards: { label: "dashboard", levels: DOCUMENT, inTree: "DASHBOARD" },
  alertsv2: { label: "alertv2", levels: DOCUMENT },
  "dbsql-dashboards": { label: "dbsql-dashboard", levels: DOCUMENT, alias: "sql/dashboards" },
  "sql/queries": { label: "query", levels: DOCUMENT, alias: "queries" },
  "sql/alerts": { label: "alert", levels: DOCUMENT, alias: "alerts" },
  experiments: { label: "mlflowExperiment", levels: ["CAN_READ", "CAN_EDIT", MANAGE] },
  "registered-models": {
    label: "registered-model",
    levels: ["CAN_READ", "CAN_EDIT", "CAN_MANAGE_STAGING_VERSIONS", "CAN_MANAGE_PRODUCTION_VERSIONS", MANAGE],
  },
  "serving-endpoints": { label: "serving-endpoint", levels: ["CAN_VIEW", ...QUERYABLE] },
  "vector-search-endpoints": { label: "vector-search-endpoints", levels: ["CAN_CREATE", ...USABLE] },
  apps: { label: "apps", levels: USABLE },
  "database-instances": { label: "database-instances", levels: USABLE },
  "database-projects": { label: "database-projects", levels: USABLE },
  "knowledge-assistants": { label: "knowledge-assistants", levels: QUERYABLE },
  "supervisor-agents": { label: "supervisor-agents", levels: QUERYABLE },
  genie: { label: "genie", levels: DOCUMENT },
  /** Has two objects, `tokens` and `passwords`. Each is its own `object_type`. */
  authorization: { label: "authorization", levels: USABLE },
} satisfies Record<string, ObjectType>;

/** A type's place in `/api/2.0/permissions/<segment>/<id>`. */
export type Segment = keyof typeof TYPES;

export const objectTypes: Readonly<Record<Segment, ObjectType>> = TYPES;
export const segments = Object.keys(TYPES) as Segment[];
