import { Fault } from "../../engine/fault.ts";
import type { DatabricksSettings } from "./settings.ts";

export interface Config extends DatabricksSettings {
  readonly host: string;
}

export async function resolveConfig(settings: DatabricksSettings): Promise<Config> {
  if (!settings.host) throw new Fault("No Databricks workspace is named", "Set host, or DATABRICKS_HOST.");
  const url = new URL(settings.host.includes("://") ? settings.host : `https://${settings.host}`);
  return { ...settings, host: url.origin, workspace_id: settings.workspace_id ?? url.searchParams.get("o") };
}
