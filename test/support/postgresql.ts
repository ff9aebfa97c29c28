import { lease, useServer } from "./lease.ts";
import {
  type PostgresqlDetails,
  type PostgresqlName,
  type PostgresqlOptions,
  startPostgresql,
} from "./postgresql-daemon.ts";
import { PostgresqlServer } from "./postgresql-server.ts";

export { POSTGRESQL_SERVERS, type PostgresqlName } from "./postgresql-daemon.ts";
export { type Login, PostgresqlServer } from "./postgresql-server.ts";

/** Gives the enclosing file or `describe` a clean server to itself. With `options`, a private one is started. */
export function usePostgresql(name: PostgresqlName, options?: PostgresqlOptions): PostgresqlServer {
  return useServer<PostgresqlDetails, PostgresqlServer>(
    () => (options ? startPostgresql(name, options) : lease(name)),
    (details) => new PostgresqlServer(name, details),
  );
}
