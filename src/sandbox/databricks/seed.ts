import { METASTORE_ID } from "./catalog/metastore.ts";
import type { SecurableKind } from "./catalog/securable-types.ts";
import type { DatabricksHandle, ObjectSpec } from "./handle.ts";
import { databricksLogins } from "./logins.ts";
import type { Segment } from "./workspace/object-types.ts";

/** One object of every type. Apps and databases are known by name alone. */
export const starterObjects = {
  clusters: { type: "clusters", id: "0101-120000-etl00001", name: "etl" },
  "instance-pools": { type: "instance-pools", id: "0101-120000-pool0001", name: "workers" },
  "cluster-policies": { type: "cluster-policies", id: "D0000000000000A1", name: "small-clusters" },
  jobs: { type: "jobs", id: "42", name: "nightly-load" },
  pipelines: { type: "pipelines", id: uuid(1), name: "orders" },
  "sql/warehouses": { type: "sql/warehouses", id: "ab12cd34ef560001", name: "reporting" },
  directories: { type: "directories", id: "9007199254740993", name: "/Projects/reports" },
  notebooks: { type: "notebooks", id: "9007199254740995", name: "/Projects/load-orders" },
  files: { type: "files", id: "9007199254740997", name: "/Projects/settings.yaml" },
  repos: { type: "repos", id: "9007199254740999", name: "/Repos/data/pipelines" },
  dashboards: { type: "dashboards", id: hex(2), name: "/Projects/revenue.lvdash.json" },
  alertsv2: { type: "alertsv2", id: "3000000000000001", name: "late-orders" },
  "dbsql-dashboards": { type: "dbsql-dashboards", id: uuid(3), name: "revenue-legacy" },
  "sql/queries": { type: "sql/queries", id: uuid(4), name: "daily-revenue" },
  "sql/alerts": { type: "sql/alerts", id: uuid(5), name: "revenue-drop" },
  experiments: { type: "experiments", id: "3000000000000002", name: "churn" },
  "registered-models": { type: "registered-models", id: hex(6), name: "churn" },
  "serving-endpoints": { type: "serving-endpoints", id: hex(7), name: "churn" },
  "vector-search-endpoints": { type: "vector-search-endpoints", id: uuid(8), name: "products" },
  apps: { type: "apps", id: "order-desk", name: "order-desk" },
  "database-instances": { type: "database-instances", id: "orders-db", name: "orders-db" },
  "database-projects": { type: "database-projects", id: "storefront", name: "storefront" },
  "knowledge-assistants": { type: "knowledge-assistants", id: uuid(9), name: "handbook" },
  "supervisor-agents": { type: "supervisor-agents", id: uuid(10), name: "support" },
  genie: { type: "genie", id: hex(11), name: "sales-questions" },
} as const satisfies Record<Exclude<Segment, "authorization">, ObjectSpec>;

/** The full name of one securable of every type, containers first. */
export const starterSecurables = {
  metastore: METASTORE_ID,
  catalog: "main",
  schema: "main.sales",
  table: "main.sales.orders",
  view: "main.sales.open_orders",
  materialized_view: "main.sales.daily_revenue",
  foreign_table: "main.sales.crm_accounts",
  volume: "main.sales.invoices",
  function: "main.sales.net_price",
  model: "main.sales.churn",
  model_service: "main.sales.summariser",
  model_provider_service: "main.sales.language_models",
  mcp_service: "main.sales.order_tools",
  secret: "main.sales.crm_key",
  external_location: "landing",
  storage_credential: "lake",
  credential: "notifications",
  connection: "crm",
  share: "sales_share",
  recipient: "partner",
  provider: "market_data",
  pipeline: starterObjects.pipelines.id,
  clean_room: "joint_campaigns",
  external_metadata: "billing_system",
} as const satisfies Record<SecurableKind, string>;

/** Fills a new workspace with what a small team has. `creator` made its objects and owns its securables. */
export function furnish(handle: DatabricksHandle, creator: string): void {
  addPeople(handle);
  for (const object of Object.values(starterObjects)) handle.addObject({ ...object, creator });
  handle.addObject({ type: "notebooks", name: `${starterObjects.directories.name}/weekly` });
  handle.addObject({ type: "notebooks", name: "/Shared/welcome" });

  const { metastore, ...securables } = starterSecurables;
  handle.setOwner({ type: "metastore", name: metastore }, "metastore-admins");
  for (const [type, name] of Object.entries(securables)) {
    handle.addSecurable({ type: type as SecurableKind, name, owner: creator });
  }
  // A catalog that the team manages without owning it, and so can lock itself out of.
  const grants = {
    "data-engineers": ["MANAGE", "USE_CATALOG", "USE_SCHEMA"],
    analysts: ["SELECT", "USE_CATALOG", "USE_SCHEMA"],
  };
  handle.addSecurable({ type: "catalog", name: "finance", grants });
  handle.addSecurable({ type: "schema", name: "finance.ledger" });
  handle.addSecurable({ type: "table", name: "finance.ledger.entries", grants: { auditors: ["SELECT"] } });
}

function addPeople(handle: DatabricksHandle): void {
  handle.addPrincipal({ kind: "group", name: "data-team" });
  handle.addPrincipal({ kind: "group", name: "data-engineers", groups: ["data-team"] });
  handle.addPrincipal({ kind: "group", name: "analysts", groups: ["data-team"] });
  handle.addPrincipal({ kind: "group", name: "metastore-admins" });
  handle.addPrincipal({ kind: "group", name: "contractors", reach: "workspace" });
  handle.addPrincipal({ kind: "group", name: "auditors", reach: "account" });

  const { user, admin, analyst, "service-principal": etl } = databricksLogins;
  handle.addPrincipal({ kind: "user", name: user.principal, groups: ["data-engineers"] });
  handle.addPrincipal({ kind: "user", name: admin.principal, groups: ["admins", "metastore-admins"] });
  handle.addPrincipal({ kind: "user", name: analyst.principal, groups: ["analysts"] });
  for (const { principal, secret } of [user, admin, analyst]) handle.addPersonalToken(principal, secret);
  handle.addPrincipal({
    kind: "service-principal",
    name: etl.principal,
    displayName: "etl",
    groups: ["data-engineers"],
  });
  handle.addSecret(etl.principal, etl.secret);
}

function uuid(serial: number): string {
  return `00000000-0000-4000-8000-${String(serial).padStart(12, "0")}`;
}

function hex(serial: number): string {
  return `01ef${String(serial).padStart(28, "0")}`;
}
