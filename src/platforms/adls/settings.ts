import { azureLoginSettings } from "../../connect/azure/settings.ts";
import type { Schema, ValuesOf } from "../../schema/schema.ts";

/** The connection arguments of azurerm, plus `storage_access_key`, `storage_endpoint` and `operator`. */
export const adlsSettings = {
  ...azureLoginSettings,
  storage_use_azuread: {
    type: "bool",
    env: ["ARM_STORAGE_USE_AZUREAD"],
    default: false,
    description: "Sends the login's token to storage, in place of an account key.",
  },
  storage_access_key: {
    type: "string",
    env: ["ARM_ACCESS_KEY"],
    sensitive: true,
    description: "The account's key. With it there is no login, and no call to Resource Manager.",
  },
  storage_endpoint: {
    type: "string",
    env: ["GRANTWISE_AZURE_STORAGE_ENDPOINT"],
    description: "The dfs endpoint's URL, in which `{account}` is replaced.",
  },
  operator: {
    type: "string",
    description:
      "The object id of the identity that applies, if it differs. It is kept from being locked out too.",
  },
} as const satisfies Schema;

export type AdlsSettings = ValuesOf<typeof adlsSettings>;
