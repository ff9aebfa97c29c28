import { databricksConnection } from "../../connect/databricks/settings.ts";
import type { PlatformEntry } from "../entry.ts";
import type { Declaration } from "./declaration.ts";
import type { CatalogContext } from "./model.ts";

export const unityCatalog: PlatformEntry<Declaration, CatalogContext, typeof databricksConnection.settings> =
  {
    ...databricksConnection,
    open: async (settings, signal) => (await import("./platform.ts")).openUnityCatalog(settings, signal),
  };
