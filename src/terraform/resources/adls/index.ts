import type { Resource } from "../../resource.ts";
import { acl } from "./acl.ts";
import { filesystem } from "./filesystem.ts";
import { path } from "./path.ts";

export const ADLS_RESOURCES: Readonly<Record<string, Resource>> = {
  azurerm_storage_data_lake_gen2_filesystem: filesystem,
  azurerm_storage_data_lake_gen2_path: path,
  grantwise_adls_acl: acl,
};
