import type { Resource } from "../../resource.ts";

export const DATABRICKS_RESOURCES: Readonly<Record<string, Resource>> = {};
