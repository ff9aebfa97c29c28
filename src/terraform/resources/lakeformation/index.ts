import type { Resource } from "../../resource.ts";
import { permissions } from "./permissions.ts";

export const LAKE_FORMATION_RESOURCES: Readonly<Record<string, Resource>> = {
  aws_lakeformation_permissions: permissions,
};
