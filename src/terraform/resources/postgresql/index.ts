import type { Resource } from "../../resource.ts";

export const POSTGRESQL_RESOURCES: Readonly<Record<string, Resource>> = {};
