import { lease, useServer } from "./lease.ts";
import { type MysqlDetails, type MysqlName, startMysql } from "./mysql-daemon.ts";
import { MysqlServer } from "./mysql-server.ts";

export { type Flavor, MYSQL_SERVERS, type MysqlName } from "./mysql-daemon.ts";
export { AURORA_ROLES, imitateAurora, MysqlServer } from "./mysql-server.ts";

type ServerOptions = readonly string[] | (() => readonly string[] | Promise<readonly string[]>);

/**
 * Gives the enclosing file or `describe` a clean server to itself. Other files wait for it meanwhile.
 * With `options`, such as `["--lower-case-table-names=1"]`, a private server is started instead;
 * a function can first write the files that they name.
 */
export function useMysql(name: MysqlName, options?: ServerOptions): MysqlServer {
  return useServer<MysqlDetails, MysqlServer>(
    async () =>
      options ? startMysql(name, typeof options === "function" ? await options() : options) : lease(name),
    (details) => new MysqlServer(name, details),
  );
}
