import type { Resource } from "../../resource.ts";
import { grant } from "./grant.ts";
import { grants } from "./grants.ts";

export const UNITY_CATALOG_RESOURCES: Readonly<Record<string, Resource>> = {
  databricks_grant: grant,
  databricks_grants: grants,
};
