import type { Resource } from "../../resource.ts";

export const ADLS_RESOURCES: Readonly<Record<string, Resource>> = {};
