import type { Schema, ValuesOf } from "../../schema/schema.ts";

const unused = "Accepted for the vendor's other resources. It has no bearing on access.";
const useGoogle = "Google logins are not supported. Use client_id and client_secret, an OIDC login or token.";

/** The provider block of databricks/databricks, plus `operator`. A profile fills in what is still unset. */
export const databricksSettings = {
  host: { type: "string", env: ["DATABRICKS_HOST"], description: "The workspace's URL." },
  workspace_id: {
    type: "string",
    env: ["DATABRICKS_WORKSPACE_ID"],
    description: "The workspace, where a host serves several.",
  },
  account_id: {
    type: "string",
    env: ["DATABRICKS_ACCOUNT_ID"],
    description: "The account. It is the default audience of an OIDC token.",
  },
  operator: {
    type: "string",
    description:
      "The user or application id that applies, if it differs. It is kept from being locked out too.",
  },
  auth_type: {
    type: "string",
    env: ["DATABRICKS_AUTH_TYPE"],
    description: "The way to log in, where the settings would allow several.",
  },
  profile: {
    type: "string",
    env: ["DATABRICKS_CONFIG_PROFILE"],
    description: "A profile of the configuration file.",
  },
  config_file: {
    type: "string",
    env: ["DATABRICKS_CONFIG_FILE"],
    description: "The file of profiles, `~/.databrickscfg` by default.",
  },
  token: {
    type: "string",
    sensitive: true,
    env: ["DATABRICKS_TOKEN"],
    description: "A personal access token.",
  },
  username: { type: "string", env: ["DATABRICKS_USERNAME"], description: "The user of a basic login." },
  password: { type: "string", sensitive: true, env: ["DATABRICKS_PASSWORD"], description: "Its password." },
  client_id: {
    type: "string",
    env: ["DATABRICKS_CLIENT_ID"],
    description: "The service principal of an OAuth or OIDC login.",
  },
  client_secret: {
    type: "string",
    sensitive: true,
    env: ["DATABRICKS_CLIENT_SECRET"],
    description: "Its OAuth secret.",
  },
  scopes: { type: "list(string)", description: "The OAuth scopes to ask for, `all-apis` by default." },
  discovery_url: {
    type: "string",
    env: ["DATABRICKS_DISCOVERY_URL"],
    description: "The OAuth server's metadata, if it is not at the usual place on the host.",
  },
  databricks_cli_path: {
    type: "string",
    env: ["DATABRICKS_CLI_PATH"],
    description: "The Databricks CLI, whose login is reused.",
  },
  audience: {
    type: "string",
    env: ["DATABRICKS_TOKEN_AUDIENCE"],
    description: "The audience of the OIDC token that GitHub is asked for.",
  },
  actions_id_token_request_url: {
    type: "string",
    env: ["ACTIONS_ID_TOKEN_REQUEST_URL"],
    description: "Where GitHub Actions issues OIDC tokens.",
  },
  actions_id_token_request_token: {
    type: "string",
    sensitive: true,
    env: ["ACTIONS_ID_TOKEN_REQUEST_TOKEN"],
    description: "The job's credential for that URL.",
  },
  oidc_token_env: {
    type: "string",
    env: ["DATABRICKS_OIDC_TOKEN_ENV"],
    description: "The variable that holds an OIDC token, `DATABRICKS_OIDC_TOKEN` by default.",
  },
  databricks_id_token_filepath: {
    type: "string",
    env: ["DATABRICKS_OIDC_TOKEN_FILEPATH", "DATABRICKS_OIDC_TOKEN_FILE"],
    description: "A file that holds an OIDC token.",
  },
  azure_client_id: {
    type: "string",
    env: ["ARM_CLIENT_ID"],
    description: "The Entra application or managed identity.",
  },
  azure_client_secret: {
    type: "string",
    sensitive: true,
    env: ["ARM_CLIENT_SECRET"],
    description: "The application's secret.",
  },
  azure_tenant_id: { type: "string", env: ["ARM_TENANT_ID"], description: "The Entra tenant." },
  azure_use_msi: { type: "bool", env: ["ARM_USE_MSI"], description: "Log in as a managed identity." },
  azure_environment: {
    type: "string",
    env: ["ARM_ENVIRONMENT"],
    description: "The cloud: `public` (the default), `china` or `usgovernment`.",
  },
  azure_workspace_resource_id: {
    type: "string",
    env: ["DATABRICKS_AZURE_RESOURCE_ID"],
    description: "The workspace in Azure Resource Manager, for an identity that is not yet its member.",
  },
  azure_login_app_id: {
    type: "string",
    env: ["DATABRICKS_AZURE_LOGIN_APP_ID"],
    description: "The Entra application of Azure Databricks, if it is not the usual one.",
  },
  google_credentials: {
    type: "string",
    sensitive: true,
    env: ["GOOGLE_CREDENTIALS"],
    description: useGoogle,
  },
  google_service_account: {
    type: "string",
    env: ["DATABRICKS_GOOGLE_SERVICE_ACCOUNT"],
    description: useGoogle,
  },
  metadata_service_url: {
    type: "string",
    sensitive: true,
    env: ["DATABRICKS_METADATA_SERVICE_URL"],
    description: "The local token service of the Databricks extension for VS Code.",
  },
  rate_limit: {
    type: "number",
    env: ["DATABRICKS_RATE_LIMIT"],
    description: "The most requests a second. By default, 100 reads and 30 writes.",
  },
  http_timeout_seconds: { type: "number", description: "How long to wait for a reply, 65 by default." },
  retry_timeout_seconds: {
    type: "number",
    description:
      "How long to keep trying while no request succeeds, 600 by default. -1 means while it answers at all.",
  },
  skip_verify: { type: "bool", description: "Do not verify the workspace's certificate." },
  debug_headers: { type: "bool", description: "Requests are never logged, so it changes nothing." },
  debug_truncate_bytes: { type: "number", description: "Requests are never logged, so it changes nothing." },
  cloud: {
    type: "string",
    env: ["DATABRICKS_CLOUD"],
    description: "`AWS`, `AZURE` or `GCP`, if the host does not tell.",
  },
  cluster_id: { type: "string", description: unused },
  warehouse_id: { type: "string", description: unused },
  serverless_compute_id: { type: "string", description: unused },
  oauth_callback_port: { type: "number", description: unused },
  disable_oauth_refresh_token: { type: "bool", description: unused },
} as const satisfies Schema;

export type DatabricksSettings = ValuesOf<typeof databricksSettings>;

/** What the entries of both platforms say, so that they share one connection. */
export const databricksConnection = {
  connection: "databricks",
  description: "A Databricks workspace, and the Unity Catalog metastore that it reaches.",
  settings: databricksSettings,
} as const;
