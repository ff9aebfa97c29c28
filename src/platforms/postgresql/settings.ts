import type { Schema, ValuesOf } from "../../schema/schema.ts";

export const useAuthProxy = "Run the Cloud SQL Auth Proxy, and set host and port to where it listens.";

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
export type SslMode = (typeof SSL_MODES)[number];

const clientCertificate = {
  cert: { type: "string", required: true, description: "The client certificate, as PEM text or a path." },
  key: { type: "string", required: true, sensitive: true, description: "Its key, as PEM text or a path." },
  sslinline: { type: "bool", description: "Says that these are PEM text, which is recognised in any case." },
} as const satisfies Schema;

/**
 * The provider block of cyrilgdn/postgresql, plus `sslcert`, `sslkey`, `proxy`, `no_proxy` and `operator`.
 * `service` and `hostaddr` are here to be refused: ignoring them would lead to another server than psql's.
 */
export const postgresqlSettings = {
  host: {
    type: "string",
    default: "localhost",
    env: ["PGHOST"],
    description: "A host name, an IP address, or the folder of the server's socket.",
  },
  port: { type: "number", default: 5432, env: ["PGPORT"], description: "The server's port." },
  database: {
    type: "string",
    default: "postgres",
    env: ["PGDATABASE"],
    description: "The database to connect to for roles, memberships and grants on databases.",
  },
  username: { type: "string", default: "postgres", env: ["PGUSER"], description: "The role to log in as." },
  password: { type: "string", sensitive: true, env: ["PGPASSWORD"], description: "The role's password." },
  operator: {
    type: "string",
    description: "The role that applies, if it differs. It is kept from being locked out too.",
  },
  sslmode: {
    type: "string",
    oneOf: SSL_MODES,
    env: ["PGSSLMODE"],
    description: "As in libpq. The default is `require`, or `prefer` for a server on this machine.",
  },
  ssl_mode: { type: "string", oneOf: SSL_MODES, deprecated: "Use sslmode.", description: "See `sslmode`." },
  sslrootcert: {
    type: "string",
    env: ["PGSSLROOTCERT"],
    description: "The authorities to trust, as PEM text or a path. `system` means the public ones.",
  },
  clientcert: { nesting: "list", max: 1, members: clientCertificate, description: "A client certificate." },
  sslcert: { type: "string", env: ["PGSSLCERT"], description: "Stands in for `clientcert.cert`." },
  sslkey: {
    type: "string",
    sensitive: true,
    env: ["PGSSLKEY"],
    description: "Stands in for `clientcert.key`.",
  },
  proxy: {
    type: "string",
    sensitive: true,
    env: ["ALL_PROXY", "all_proxy"],
    description: "A `socks5`, `socks5h`, `http` or `https` URL, with `user:password@` if the proxy needs it.",
  },
  no_proxy: {
    type: "string",
    env: ["NO_PROXY", "no_proxy"],
    description: "Hosts, domains and networks to reach without the proxy, separated by commas.",
  },
  connect_timeout: {
    type: "number",
    default: 180,
    env: ["PGCONNECT_TIMEOUT"],
    description: "The seconds that one attempt to connect may take. 0 means 10 minutes.",
  },
  scheme: {
    type: "string",
    default: "postgres",
    oneOf: ["postgres", "awspostgres", "gcppostgres"],
    description:
      "`awspostgres` means `verify-full`, and needs the RDS bundle as `sslrootcert`. `gcppostgres` is refused.",
  },
  aws_rds_iam_auth: { type: "bool", description: "Log in with an RDS IAM token." },
  aws_rds_iam_profile: { type: "string", description: "A profile of the shared AWS configuration." },
  aws_rds_iam_region: { type: "string", description: "The region of the database." },
  aws_rds_iam_provider_role_arn: {
    type: "string",
    description: "A role to assume before signing the token.",
  },
  azure_identity_auth: {
    type: "bool",
    description: "Log in with an Entra ID token, from Azure's default chain.",
  },
  azure_tenant_id: { type: "string", description: "The Entra tenant." },
  service: {
    type: "string",
    env: ["PGSERVICE"],
    unsupported: "Unset PGSERVICE, and give host, port, database and username.",
    description: "A section of the service file.",
  },
  hostaddr: {
    type: "string",
    env: ["PGHOSTADDR"],
    unsupported: "Unset PGHOSTADDR, and give the address as host.",
    description: "The address to connect to in place of the host's.",
  },
  gcp_iam_impersonate_service_account: {
    type: "string",
    unsupported: `${useAuthProxy} It has --impersonate-service-account.`,
    description: "The service account for Cloud SQL.",
  },
  max_connections: {
    type: "number",
    description:
      "The most connections to a database. Statements are batched, so one is used, and one for roles.",
  },
  superuser: {
    type: "bool",
    description: "Whether the role is a superuser. The server is asked in any case.",
  },
  database_username: {
    type: "string",
    description: "The role behind the login. The server is asked in any case.",
  },
  expected_version: { type: "string", description: "The server's version. The server is asked in any case." },
} as const satisfies Schema;

export type PostgresqlSettings = ValuesOf<typeof postgresqlSettings>;
