import type { PlatformEntry } from "../entry.ts";
import type { MysqlContext } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { mysqlSettings } from "./settings.ts";

export const mysql: PlatformEntry<Declaration, MysqlContext, typeof mysqlSettings> = {
  connection: "mysql",
  description: "A MySQL or MariaDB server.",
  settings: mysqlSettings,
  open: async (settings, signal) => (await import("./platform.ts")).openMysql(settings, signal),
};
