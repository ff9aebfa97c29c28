import { databricksConnection, type databricksSettings } from "../../connect/databricks/settings.ts";
import type { PlatformEntry } from "../entry.ts";
import type { Declaration } from "./declaration.ts";
import type { AclContext } from "./model.ts";

export const databricks: PlatformEntry<Declaration, AclContext, typeof databricksSettings> = {
  ...databricksConnection,
  open: async (settings, signal) => (await import("./platform.ts")).openDatabricks(settings, signal),
};
