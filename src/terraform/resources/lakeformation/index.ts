import type { Resource } from "../../resource.ts";

export const LAKE_FORMATION_RESOURCES: Readonly<Record<string, Resource>> = {};
