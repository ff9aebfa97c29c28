import type { Schema, ValuesOf } from "../../schema/schema.ts";

export const useAuthProxy =
  "Run the Cloud SQL Auth Proxy and set endpoint to the address that it listens on.";
const useEndpoint = "The RDS Data API is not supported. Set endpoint to the cluster's writer endpoint.";

const customTls = {
  ca_cert: {
    type: "string",
    required: true,
    env: ["MYSQL_TLS_CA_CERT"],
    description: "The authorities to trust, as PEM text or a path. Empty means the public ones.",
  },
  client_cert: {
    type: "string",
    env: ["MYSQL_TLS_CLIENT_CERT"],
    description: "The client certificate, as PEM text or a path.",
  },
  client_key: {
    type: "string",
    sensitive: true,
    env: ["MYSQL_TLS_CLIENT_KEY"],
    description: "The client certificate's key, as PEM text or a path.",
  },
  config_key: {
    type: "string",
    default: "custom",
    env: ["MYSQL_TLS_CONFIG_KEY"],
    description:
      "A label that keeps TLS settings apart. Each provider configuration has its own in any case.",
  },
} as const satisfies Schema;

const awsConfig = {
  aws_rds_iam_auth: {
    type: "bool",
    default: false,
    description: "Log in with an RDS IAM token, as an `aws://` endpoint does.",
  },
  region: { type: "string", description: "The region of the database." },
  profile: { type: "string", description: "A profile of the shared AWS configuration." },
  access_key: { type: "string", description: "An access key id, given with `secret_key`." },
  secret_key: { type: "string", sensitive: true, description: "The secret of `access_key`." },
  role_arn: { type: "string", description: "A role to assume before signing the token." },
  use_rds_data_api: {
    type: "bool",
    default: false,
    unsupported: useEndpoint,
    description: "Send statements through the RDS Data API.",
  },
  cluster_arn: {
    type: "string",
    unsupported: useEndpoint,
    description: "The cluster, for the RDS Data API.",
  },
  secret_arn: { type: "string", unsupported: useEndpoint, description: "The login, for the RDS Data API." },
} as const satisfies Schema;

const azureConfig = {
  tenant_id: { type: "string", env: ["AZURE_TENANT_ID", "ARM_TENANT_ID"], description: "The Entra tenant." },
  client_id: {
    type: "string",
    env: ["AZURE_CLIENT_ID", "ARM_CLIENT_ID"],
    description: "The application or managed identity.",
  },
  client_secret: {
    type: "string",
    sensitive: true,
    env: ["AZURE_CLIENT_SECRET", "ARM_CLIENT_SECRET"],
    description: "The application's secret. Without it, Azure's default credential chain is used.",
  },
  environment: {
    type: "string",
    env: ["AZURE_ENVIRONMENT", "ARM_ENVIRONMENT"],
    description: "The cloud: `public` (the default), `china` or `usgovernment`.",
  },
} as const satisfies Schema;

/** The provider block of petoju/mysql, plus `tls_server_name` and `operator`. */
export const mysqlSettings = {
  endpoint: {
    type: "string",
    env: ["MYSQL_ENDPOINT"],
    description:
      "`host`, `host:port` or a socket's path. Prefix `aws://` or `azure://` to log in with a token.",
  },
  username: { type: "string", env: ["MYSQL_USERNAME"], description: "The account to log in as." },
  password: {
    type: "string",
    sensitive: true,
    env: ["MYSQL_PASSWORD"],
    description: "The account's password.",
  },
  operator: {
    type: "string",
    description:
      "The account that applies, as `user@host`, if it differs. It is kept from being locked out too.",
  },
  authentication_plugin: {
    type: "string",
    default: "native",
    oneOf: ["native", "cleartext"],
    description: "`cleartext` lets the server ask for the password itself, as PAM and LDAP logins do.",
  },
  tls: {
    type: "string",
    default: "false",
    oneOf: ["true", "false", "skip-verify"],
    env: ["MYSQL_TLS_CONFIG"],
    description: "`true` encrypts and verifies the server. `skip-verify` only encrypts.",
  },
  custom_tls: {
    nesting: "list",
    max: 1,
    members: customTls,
    description: "Verified TLS with your own authority or a client certificate. It overrides `tls`.",
  },
  tls_server_name: {
    type: "string",
    description: "The server's own name when `endpoint` is a tunnel. Its certificate must be for this name.",
  },
  proxy: {
    type: "string",
    sensitive: true,
    env: ["ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"],
    description: "A `socks5`, `socks5h`, `http` or `https` URL, with `user:password@` if the proxy needs it.",
  },
  no_proxy: {
    type: "string",
    env: ["NO_PROXY", "no_proxy"],
    description: "Hosts, domains and networks to reach without the proxy, separated by commas.",
  },
  connect_retry_timeout_sec: {
    type: "number",
    default: 3,
    description: "How long to keep trying a server that cannot be reached.",
  },
  max_conn_lifetime_sec: { type: "number", description: "The age at which a connection is replaced." },
  max_open_conns: {
    type: "number",
    default: 1,
    description: "The most connections to work through. Statements are batched, so one is used.",
  },
  conn_params: {
    type: "map(string)",
    description: "Session variables to set on each connection, and `timeout` for each attempt to connect.",
  },
  aws_config: {
    nesting: "list",
    max: 1,
    members: awsConfig,
    description: "The AWS identity for RDS IAM logins.",
  },
  azure_config: {
    nesting: "list",
    max: 1,
    members: azureConfig,
    description: "The Entra identity for an `azure://` endpoint.",
  },
  iam_database_authentication: {
    type: "bool",
    default: false,
    unsupported: `${useAuthProxy} Its --auto-iam-authn option logs in through IAM.`,
    description: "Log in to Cloud SQL through IAM.",
  },
  private_ip: {
    type: "bool",
    default: false,
    unsupported: `${useAuthProxy} Its --private-ip option uses the private address.`,
    description: "Reach Cloud SQL at its private address.",
  },
} as const satisfies Schema;

export type MysqlSettings = ValuesOf<typeof mysqlSettings>;
