import { Fault } from "../../engine/fault.ts";
import { refuseEmpty } from "../../schema/settings.ts";
import { notAWorkspace } from "./errors.ts";
import { withProfile } from "./profile.ts";
import type { DatabricksSettings } from "./settings.ts";

/** The settings, the environment and the profile as one, with `host` as an origin. */
export interface Config extends DatabricksSettings {
  readonly host: string;
}

/** Arguments that belong to one kind of login. */
export const FAMILIES = {
  pat: ["token"],
  basic: ["username", "password"],
  oauth: ["client_id", "client_secret"],
  azure: [
    "azure_client_id",
    "azure_client_secret",
    "azure_tenant_id",
    "azure_use_msi",
    "azure_workspace_resource_id",
  ],
  google: ["google_credentials", "google_service_account"],
  "metadata-service": ["metadata_service_url"],
} as const satisfies Record<string, readonly (keyof DatabricksSettings)[]>;

const CREDENTIALS = Object.values(FAMILIES).flat();

export async function resolveConfig(settings: DatabricksSettings): Promise<Config> {
  refuseEmpty(settings, ["host", "profile", "config_file", ...CREDENTIALS], []);
  // As with the vendor, the default profile is for those who have set nothing else.
  const readsProfile =
    settings.profile || ![settings.host, ...CREDENTIALS.map((name) => settings[name])].some(Boolean);
  const given = readsProfile ? await withProfile(settings) : settings;
  for (const name of ["rate_limit", "http_timeout_seconds"] as const) {
    if ((given[name] ?? 0) < 0)
      throw new Fault(`${name} is negative`, "Give a positive number, or leave it out.");
  }
  const url = hostUrl(given.host?.trim());
  // The vendor's CLI writes "none" into the profile of an account.
  const workspace = (given.workspace_id?.trim() || url.searchParams.get("o")) ?? "none";
  return { ...given, host: url.origin, workspace_id: workspace === "none" ? null : workspace };
}

function hostUrl(host: string | undefined): URL {
  if (!host) {
    throw new Fault(
      "No Databricks workspace is named",
      "Set host in the databricks block, DATABRICKS_HOST, or a profile that has a host. " +
        "azure_workspace_resource_id does not stand in for it.",
    );
  }
  const url = URL.parse(host.includes("://") ? host : `https://${host}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.password) {
    // It is not quoted, as a token may have been put in its place.
    throw new Fault("The Databricks host is no URL", "Write it as https://<workspace>.cloud.databricks.com.");
  }
  if (/^accounts(-dod)?\./.test(url.hostname)) throw notAWorkspace(url.origin, "It is an account's console.");
  return url;
}
