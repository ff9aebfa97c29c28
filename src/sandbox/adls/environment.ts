import { MANAGED_IDENTITY_PATH, WORKLOAD_TOKEN_PATH } from "./entra.ts";
import { type Principal, SUBSCRIPTION_ID, TENANT_ID } from "./tenant.ts";
import type { Tokens } from "./tokens.ts";

export type LoginMethod = "secret" | "oidc-token" | "oidc-request" | "managed-identity";

export interface LoginOptions {
  readonly method?: LoginMethod;
  /** Sends tokens to storage in place of a key. By default, true for a principal that cannot fetch keys. */
  readonly useAzureAd?: boolean;
}

export interface Site {
  readonly url: string;
  readonly certificateFile: string;
  readonly tokens: Tokens;
}

/** The variables that azurerm reads, and the two that lead Grantwise to loopback. */
export function environment(
  site: Site,
  principal: Principal,
  login: Required<LoginOptions>,
): Record<string, string> {
  return {
    ARM_TENANT_ID: TENANT_ID,
    ARM_SUBSCRIPTION_ID: SUBSCRIPTION_ID,
    ARM_CLIENT_ID: principal.clientId,
    ...credentials(site, principal, login.method),
    ARM_METADATA_HOSTNAME: new URL(site.url).host,
    ARM_USE_CLI: "false",
    ...(login.useAzureAd && { ARM_STORAGE_USE_AZUREAD: "true" }),
    GRANTWISE_AZURE_STORAGE_ENDPOINT: `${site.url}/{account}`,
    NODE_EXTRA_CA_CERTS: site.certificateFile,
  };
}

function credentials(
  { url, tokens }: Site,
  principal: Principal,
  method: LoginMethod,
): Record<string, string> {
  switch (method) {
    case "secret":
      return { ARM_CLIENT_SECRET: principal.clientSecret };
    case "oidc-token":
      return { ARM_USE_OIDC: "true", ARM_OIDC_TOKEN: tokens.federated(principal) };
    case "oidc-request":
      return {
        ARM_USE_OIDC: "true",
        ARM_OIDC_REQUEST_URL: `${url}${WORKLOAD_TOKEN_PATH}?api-version=2.0`,
        ARM_OIDC_REQUEST_TOKEN: principal.clientSecret,
      };
    case "managed-identity":
      // Microsoft's libraries read the last one, and without it would go to the machine's metadata address.
      return {
        ARM_USE_MSI: "true",
        ARM_MSI_ENDPOINT: url + MANAGED_IDENTITY_PATH,
        AZURE_POD_IDENTITY_AUTHORITY_HOST: url,
      };
  }
}
