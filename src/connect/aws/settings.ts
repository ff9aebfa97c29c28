import type { Schema, ValuesOf } from "../../schema/schema.ts";

const session = {
  role_arn: { type: "string", description: "The role to assume." },
  session_name: { type: "string", description: "The name of the session. By default `grantwise`." },
  duration: {
    type: "string",
    description: "How long a session lasts, such as `1h`. It is renewed as needed.",
  },
  policy: { type: "string", description: "An IAM policy in JSON that narrows the session." },
  policy_arns: { type: "set(string)", description: "Managed policies that narrow the session." },
} as const satisfies Schema;

const assumeRole = {
  ...session,
  external_id: { type: "string", description: "The external id that the role's trust policy asks for." },
  source_identity: { type: "string", description: "The source identity of the session." },
  tags: { type: "map(string)", description: "Session tags." },
  transitive_tag_keys: { type: "set(string)", description: "The tags that pass on to later sessions." },
} as const satisfies Schema;

const webIdentity = {
  ...session,
  role_arn: { ...session.role_arn, env: ["AWS_ROLE_ARN"] },
  session_name: { ...session.session_name, env: ["AWS_ROLE_SESSION_NAME"] },
  web_identity_token: { type: "string", sensitive: true, description: "An OpenID Connect token." },
  web_identity_token_file: {
    type: "string",
    env: ["AWS_WEB_IDENTITY_TOKEN_FILE"],
    description: "A file that holds the token. It is read again for each session.",
  },
} as const satisfies Schema;

const endpoints = {
  lakeformation: { type: "string", description: "The URL of Lake Formation." },
  sts: { type: "string", description: "The URL of STS." },
  glue: { type: "string", description: "The URL of Glue, which only policies call." },
  iam: { type: "string", description: "The URL of IAM, which is never called." },
} as const satisfies Schema;

/** The connection arguments of hashicorp/aws, plus `operator`. What is left out, the SDK finds. */
export const awsSettings = {
  region: { type: "string", env: ["AWS_REGION", "AWS_DEFAULT_REGION"], description: "The default region." },
  profile: { type: "string", description: "A profile of the shared AWS configuration." },
  access_key: { type: "string", description: "An access key id, given with `secret_key`." },
  secret_key: { type: "string", sensitive: true, description: "The secret of `access_key`." },
  token: { type: "string", sensitive: true, description: "The session token of a temporary `access_key`." },
  shared_config_files: { type: "list(string)", description: "One file to read in place of `~/.aws/config`." },
  shared_credentials_files: {
    type: "list(string)",
    description: "One file to read in place of `~/.aws/credentials`.",
  },
  assume_role: { nesting: "list", members: assumeRole, description: "Roles to assume, one after another." },
  assume_role_with_web_identity: {
    nesting: "single",
    members: webIdentity,
    description: "Log in with an OpenID Connect token, before any `assume_role`.",
  },
  allowed_account_ids: {
    type: "set(string)",
    conflictsWith: ["forbidden_account_ids"],
    description: "Refuse to work in any other account.",
  },
  forbidden_account_ids: { type: "set(string)", description: "Refuse to work in these accounts." },
  operator: {
    type: "string",
    description:
      "The ARN of the role or user that applies, if it differs. It is kept from being locked out too.",
  },
  endpoints: { nesting: "list", members: endpoints, description: "Where the services are." },
  sts_region: { type: "string", description: "The region of STS, if it differs." },
  use_fips_endpoint: { type: "bool", description: "Use the FIPS endpoints." },
  use_dualstack_endpoint: { type: "bool", description: "Use the endpoints that have IPv6." },
  custom_ca_bundle: {
    type: "string",
    env: ["AWS_CA_BUNDLE"],
    description: "The authorities to trust, as a path or PEM text.",
  },
  insecure: { type: "bool", default: false, description: "Accept any TLS certificate." },
  http_proxy: {
    type: "string",
    sensitive: true,
    description: "The proxy, unless `https_proxy` or HTTPS_PROXY names one.",
  },
  https_proxy: {
    type: "string",
    sensitive: true,
    env: ["HTTPS_PROXY", "https_proxy"],
    description: "The proxy.",
  },
  no_proxy: { type: "string", env: ["NO_PROXY", "no_proxy"], description: "Hosts to reach directly." },
  max_retries: {
    type: "number",
    default: 8,
    env: ["AWS_MAX_ATTEMPTS"],
    description: "How often a request is tried when the service throttles or fails.",
  },
  retry_mode: { type: "string", oneOf: ["standard", "adaptive"], description: "The SDK's way of retrying." },
  skip_requesting_account_id: {
    type: "bool",
    default: false,
    description: "Never ask STS who the caller is, unless STS has an endpoint of its own here.",
  },
  skip_metadata_api_check: { type: "string", description: "`true` never asks the EC2 metadata service." },
  skip_credentials_validation: {
    type: "bool",
    description: "Credentials are never checked ahead of their use.",
  },
  skip_region_validation: { type: "bool", description: "A region is never checked against a list." },
} as const satisfies Schema;

export type AwsSettings = ValuesOf<typeof awsSettings>;
