import type { PlatformEntry } from "../entry.ts";
import type { Catalog } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { postgresqlSettings } from "./settings.ts";

export const postgresql: PlatformEntry<Declaration, Catalog, typeof postgresqlSettings> = {
  connection: "postgresql",
  description: "A PostgreSQL server, with all its databases.",
  settings: postgresqlSettings,
  open: async (settings, signal) => (await import("./platform.ts")).openPostgresql(settings, signal),
};
