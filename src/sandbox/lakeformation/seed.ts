import type { LakeConsole } from "./console.ts";
import type { Resource } from "./wire.ts";

export const PRODUCER = "111111111111";
export const CONSUMER = "222222222222";
export const S3_TABLES = `${CONSUMER}:s3tablescatalog/metrics`;
export const ORGANIZATION = `arn:aws:organizations::${PRODUCER}:organization/o-sandbox0001`;
export const WEB_IDENTITY_TOKEN = "sandbox-web-identity-token";

export function roleArn(account: string, pathAndName: string): string {
  return `arn:aws:iam::${account}:role/${pathAndName}`;
}

/** The two accounts, and the same roles in each. */
export function seedAccounts(lake: LakeConsole): void {
  for (const account of [PRODUCER, CONSUMER]) {
    lake.addAccount({ id: account, memberOf: [ORGANIZATION] });
    lake.addIdentity({ account, name: "lake-admin", access: "admin", trusts: [PRODUCER, CONSUMER] });
    lake.addIdentity({ account, name: "auditor", access: "read-only-admin" });
    lake.addIdentity({ account, name: "steward", path: "/data/" });
    lake.addIdentity({ account, name: "ci", webIdentityToken: WEB_IDENTITY_TOKEN });
    lake.addIdentity({ account, name: "developer", type: "user" });
    for (const name of ["analyst", "scientist", "etl"]) lake.addIdentity({ account, name });
  }
}

export function seedCatalogs(lake: LakeConsole): void {
  seedProducer(lake);
  seedConsumer(lake);
}

/** Tagged databases, shared with the consumer by tag and by name. */
function seedProducer(lake: LakeConsole): void {
  const catalog = PRODUCER;
  const creator = roleArn(PRODUCER, "etl");
  lake.addTag({ catalog, key: "domain", values: ["sales", "marketing", "finance"] });
  lake.addTag({ catalog, key: "sensitivity", values: ["public", "internal", "restricted"] });
  lake.registerLocation(catalog, "arn:aws:s3:::producer-lake");
  for (const [database, table, columns] of [
    ["sales", "orders", ["id", "customer_id", "total"]],
    ["marketing", "campaigns", ["id", "channel", "budget"]],
    ["finance", "ledger", ["id", "account", "amount"]],
  ] as const) {
    lake.addDatabase({ catalog, database, tags: { domain: database, sensitivity: "internal" }, creator });
    lake.addTable({ catalog, database, table, columns, creator });
  }

  const share = (resource: Resource, permissions: string[]): void =>
    lake.grant({ account: PRODUCER, principal: CONSUMER, resource, permissions, grantable: permissions });
  const domains = { TagKey: "domain", TagValues: ["sales", "marketing"] };
  share({ LFTag: domains }, ["DESCRIBE"]);
  share({ LFTag: { TagKey: "sensitivity", TagValues: ["public", "internal"] } }, ["DESCRIBE"]);
  share({ LFTagPolicy: { ResourceType: "DATABASE", Expression: [domains] } }, ["DESCRIBE"]);
  share({ LFTagPolicy: { ResourceType: "TABLE", Expression: [domains] } }, ["DESCRIBE", "SELECT"]);
  share({ Table: { DatabaseName: "finance", Name: "ledger" } }, ["DESCRIBE", "SELECT"]);
}

/** One of every kind of object. */
function seedConsumer(lake: LakeConsole): void {
  const catalog = CONSUMER;
  const creator = roleArn(CONSUMER, "etl");
  const analytics = { catalog, database: "analytics", creator };
  lake.addTag({ catalog, key: "tier", values: ["bronze", "silver", "gold"] });
  lake.addTag({ catalog, key: "pii", values: ["yes", "no"] });
  lake.addTag({ catalog, key: "Module", values: ["Orders", "Customers"] });
  lake.addExpression(catalog, "curated", [{ TagKey: "tier", TagValues: ["silver", "gold"] }]);
  lake.registerLocation(catalog, "arn:aws:s3:::consumer-lake");

  lake.addDatabase({ ...analytics, tags: { tier: "silver", pii: "no" } });
  lake.addTable({
    ...analytics,
    table: "events",
    columns: ["id", "kind", "payload"],
    partitionKeys: ["day"],
  });
  lake.addTable({
    ...analytics,
    table: "customers",
    columns: ["id", "first", "last", "age", "country"],
    tags: { tier: "gold", Module: "Customers" },
    columnTags: { first: { pii: "yes" }, last: { pii: "yes" } },
  });
  lake.addTable({ ...analytics, table: "daily_totals", columns: ["day", "total"], view: true });
  const ledger = { catalog: PRODUCER, database: "finance", table: "ledger" };
  lake.addTable({ ...analytics, table: "ledger_link", linkTo: ledger });
  lake.addCellFilter({ catalog, database: "analytics", table: "customers", name: "eu_only" });
  lake.addDatabase({ catalog, database: "sales_link", linkTo: { catalog: PRODUCER, database: "sales" } });

  lake.addDatabase({ catalog, database: "legacy", iamAllowed: true });
  lake.addTable({ catalog, database: "legacy", table: "clicks", columns: ["id", "url"], iamAllowed: true });
  lake.addDatabase({ catalog: S3_TABLES, database: "telemetry" });
  lake.addTable({
    catalog: S3_TABLES,
    database: "telemetry",
    table: "readings",
    columns: ["sensor", "value"],
  });

  lake.grant({
    account: CONSUMER,
    principal: roleArn(CONSUMER, "data/steward"),
    resource: { Table: { DatabaseName: "analytics", Name: "events" } },
    permissions: ["DESCRIBE", "SELECT"],
    grantable: ["DESCRIBE", "SELECT"],
  });
}
