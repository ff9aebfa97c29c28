import type { Resource } from "../../resource.ts";

export const UNITY_CATALOG_RESOURCES: Readonly<Record<string, Resource>> = {};
