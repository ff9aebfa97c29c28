export interface Vendor {
  /** The block of our provider that takes its arguments. */
  readonly connection: string;
  /** The alias of our stand-in for its default configuration. No two vendors share one, and none holds `_`. */
  readonly alias: string;
  /** Its provider arguments, as dotted paths, that matter only to resource types that stay with it. */
  readonly irrelevant?: RegExp;
}

const AWS_ONLY =
  /^(default_tags|ignore_tags|tag_policy_compliance|s3_\w+|skip_get_ec2_platforms|user_agent|token_bucket_rate_limiter_capacity|endpoints\.\w+)$/;
const AZURE_ONLY =
  /^(features|partner_id|disable_terraform_partner_id|disable_correlation_request_id|skip_provider_registration|resource_provider_registrations|resource_providers_to_register|enhanced_validation)$/;

/** By source address, without the registry's host. */
export const VENDORS: ReadonlyMap<string, Vendor> = new Map([
  ["petoju/mysql", { connection: "mysql", alias: "mysql" }],
  ["cyrilgdn/postgresql", { connection: "postgresql", alias: "postgresql" }],
  ["hashicorp/postgresql", { connection: "postgresql", alias: "hashicorp-postgresql" }],
  ["databricks/databricks", { connection: "databricks", alias: "databricks" }],
  ["hashicorp/azurerm", { connection: "azure", alias: "azurerm", irrelevant: AZURE_ONLY }],
  ["hashicorp/aws", { connection: "aws", alias: "aws", irrelevant: AWS_ONLY }],
]);

/** `namespace/type` of a source address, or of a local name that `required_providers` gives none for. */
export function shortSource(source: string): string {
  return ["hashicorp", ...source.toLowerCase().split("/")].slice(-2).join("/");
}
