import type { Schema, ValuesOf } from "../../schema/schema.ts";

function text(variable: string, description: string, ...others: readonly string[]) {
  return { type: "string", env: [variable, ...others], description } as const;
}

function secret(variable: string, description: string, ...others: readonly string[]) {
  return { ...text(variable, description, ...others), sensitive: true } as const;
}

function toggle(variable: string, byDefault: boolean, description: string) {
  return { type: "bool", env: [variable], default: byDefault, description } as const;
}

/** The arguments by which azurerm chooses a cloud and logs in. */
export const azureLoginSettings = {
  environment: text("ARM_ENVIRONMENT", "`public` (the default), `usgovernment` or `china`."),
  metadata_host: text(
    "ARM_METADATA_HOSTNAME",
    "The host that describes a custom cloud. It wins over `environment`.",
  ),
  subscription_id: text("ARM_SUBSCRIPTION_ID", "Where an import looks for a storage account."),
  tenant_id: text("ARM_TENANT_ID", "The Entra tenant."),
  auxiliary_tenant_ids: {
    type: "list(string)",
    description: "Further tenants.",
    unsupported: "No call that Grantwise makes spans tenants. Use a provider alias for each.",
  },
  client_id: text("ARM_CLIENT_ID", "The application, or the user-assigned managed identity."),
  client_id_file_path: text("ARM_CLIENT_ID_FILE_PATH", "A file that holds `client_id`."),
  client_certificate: secret("ARM_CLIENT_CERTIFICATE", "A PKCS#12 bundle, in base64."),
  client_certificate_path: text(
    "ARM_CLIENT_CERTIFICATE_PATH",
    "A PKCS#12 or PEM file with a certificate and its key.",
  ),
  client_certificate_password: secret("ARM_CLIENT_CERTIFICATE_PASSWORD", "The certificate's password."),
  client_secret: secret("ARM_CLIENT_SECRET", "The application's secret."),
  client_secret_file_path: text("ARM_CLIENT_SECRET_FILE_PATH", "A file that holds `client_secret`."),
  use_oidc: toggle("ARM_USE_OIDC", false, "Logs in with a federated token."),
  oidc_token: secret("ARM_OIDC_TOKEN", "The federated token."),
  oidc_token_file_path: text(
    "ARM_OIDC_TOKEN_FILE_PATH",
    "A file that holds it. It is read again for each login.",
  ),
  oidc_request_url: text(
    "ARM_OIDC_REQUEST_URL",
    "Where GitHub Actions or Azure DevOps issues it.",
    "ACTIONS_ID_TOKEN_REQUEST_URL",
    "SYSTEM_OIDCREQUESTURI",
  ),
  oidc_request_token: secret(
    "ARM_OIDC_REQUEST_TOKEN",
    "The bearer token for that request.",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "SYSTEM_ACCESSTOKEN",
  ),
  ado_pipeline_service_connection_id: text(
    "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID",
    "The Azure DevOps service connection.",
    "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID",
  ),
  use_aks_workload_identity: toggle(
    "ARM_USE_AKS_WORKLOAD_IDENTITY",
    false,
    "Takes the tenant, the client and the federated token from AKS.",
  ),
  use_msi: toggle("ARM_USE_MSI", false, "Logs in as the machine's managed identity."),
  msi_endpoint: text("ARM_MSI_ENDPOINT", "Where to ask for its token."),
  msi_api_version: text("ARM_MSI_API_VERSION", "The API version to ask with."),
  use_cli: toggle("ARM_USE_CLI", true, "Falls back to the login of the Azure CLI."),
} as const satisfies Schema;

export type AzureLoginSettings = ValuesOf<typeof azureLoginSettings>;
