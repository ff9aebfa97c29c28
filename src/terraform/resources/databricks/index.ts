import type { Resource } from "../../resource.ts";
import { permissions } from "./permissions.ts";

export const DATABRICKS_RESOURCES: Readonly<Record<string, Resource>> = {
  databricks_permissions: permissions,
};
