import type { Resource } from "../resource.ts";
import { ADLS_RESOURCES } from "./adls/index.ts";
import { DATABRICKS_RESOURCES } from "./databricks/index.ts";
import { LAKE_FORMATION_RESOURCES } from "./lakeformation/index.ts";
import { MYSQL_RESOURCES } from "./mysql/index.ts";
import { POSTGRESQL_RESOURCES } from "./postgresql/index.ts";
import { UNITY_CATALOG_RESOURCES } from "./unity-catalog/index.ts";

export const RESOURCES: Readonly<Record<string, Resource>> = {
  ...MYSQL_RESOURCES,
  ...POSTGRESQL_RESOURCES,
  ...DATABRICKS_RESOURCES,
  ...UNITY_CATALOG_RESOURCES,
  ...ADLS_RESOURCES,
  ...LAKE_FORMATION_RESOURCES,
};
