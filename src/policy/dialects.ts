import type { Dialect } from "./dialect.ts";

/** By the name that `platform:` gives. */
export const DIALECTS: Readonly<Record<string, () => Promise<Dialect>>> = {
  adls: async () => (await import("./targets/adls/index.ts")).dialect,
  lakeformation: async () => (await import("./targets/lakeformation/index.ts")).dialect,
  databricks: async () => (await import("./targets/databricks/index.ts")).dialect,
  mysql: async () => (await import("./targets/mysql/index.ts")).dialect,
  postgresql: async () => (await import("./targets/postgresql/index.ts")).dialect,
  "unity-catalog": async () => (await import("./targets/unity-catalog/index.ts")).dialect,
};
