import type { PlatformEntry } from "../entry.ts";
import type { Declaration } from "./declaration.ts";
import type { AdlsContext } from "./model.ts";
import { adlsSettings } from "./settings.ts";

export const adls: PlatformEntry<Declaration, AdlsContext, typeof adlsSettings> = {
  connection: "azure",
  description: "Azure, for Data Lake Storage Gen2.",
  settings: adlsSettings,
  open: async (settings, signal) => (await import("./platform.ts")).openAdls(settings, signal),
};
