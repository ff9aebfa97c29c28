import { type Connection, escapeId, type RowDataPacket } from "mysql2/promise";
import { type Flavor, globalVariables, type MysqlDetails, ROOT } from "./mysql-daemon.ts";

/** A master user as RDS makes one: no SUPER, FILE, SHUTDOWN or SYSTEM_USER. */
export const ADMIN = { username: "admin", password: "admin-test-password" } as const;

const RDS_PRIVILEGES = `SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, RELOAD, PROCESS, REFERENCES, INDEX, ALTER,
  SHOW DATABASES, CREATE TEMPORARY TABLES, LOCK TABLES, EXECUTE, REPLICATION SLAVE, REPLICATION CLIENT,
  CREATE VIEW, SHOW VIEW, CREATE ROUTINE, ALTER ROUTINE, CREATE USER, EVENT, TRIGGER`;

const ADMIN_PRIVILEGES: Record<Flavor, string> = {
  mysql: `${RDS_PRIVILEGES}, CREATE ROLE, DROP ROLE, ROLE_ADMIN`,
  mariadb: `${RDS_PRIVILEGES}, DELETE HISTORY`,
};

const BUILT_IN = `Host = 'localhost'
  AND User IN ('root', 'mysql.sys', 'mysql.session', 'mysql.infoschema', 'mariadb.sys')`;
const PRIVILEGE_TABLES = ["db", "tables_priv", "columns_priv", "procs_priv", "proxies_priv"];

const GRANT_TABLES: Record<Flavor, { readonly byAccount: string[]; readonly roles: string[] }> = {
  mysql: {
    byAccount: ["user", "global_grants", "password_history", ...PRIVILEGE_TABLES],
    roles: ["role_edges", "default_roles"],
  },
  mariadb: { byAccount: ["global_priv", ...PRIVILEGE_TABLES], roles: ["roles_mapping"] },
};

const SYSTEM_DATABASES = ["mysql", "sys", "information_schema", "performance_schema"];

/** Brings a server back to its first state, through a new connection of root's. */
export async function resetMysql(root: Connection, flavor: Flavor, details: MysqlDetails): Promise<void> {
  await root.query("SET SESSION sql_mode = '', autocommit = 1, foreign_key_checks = 0");
  await endOtherSessions(root);
  // Some variables block the clean-up (read_only), and some are blocked until it is done (partial_revokes).
  const blocked = await restoreVariables(root, details.variables);
  await dropDatabases(root);
  await recreateAccounts(root, flavor);
  const [failure] = blocked.length > 0 ? await restoreVariables(root, details.variables) : [];
  if (failure) throw failure;
}

/** They would keep their locks, and the privileges of accounts that are about to go. */
async function endOtherSessions(root: Connection): Promise<void> {
  const [sessions] = await root.query<RowDataPacket[]>(
    `SELECT id AS id FROM information_schema.processlist
     WHERE id <> CONNECTION_ID() AND user NOT IN ('system user', 'event_scheduler')`,
  );
  for (const { id } of sessions) {
    await root.query("KILL ?", [Number(id)]).catch((error) => {
      if (error.code !== "ER_NO_SUCH_THREAD") throw error;
    });
  }
}

async function restoreVariables(root: Connection, first: MysqlDetails["variables"]): Promise<Error[]> {
  const now = await globalVariables(root);
  const failures: Error[] = [];
  for (const [name, value] of Object.entries(first)) {
    if (now[name] === value) continue;
    const literal = /^\d+(\.\d+)?$/.test(value) ? value : root.escape(value);
    await root.query(`SET GLOBAL ${name} = ${literal}`).catch((error) => {
      // A read-only variable that moved is the server's own bookkeeping.
      if (error.code !== "ER_INCORRECT_GLOBAL_LOCAL_VAR") failures.push(error);
    });
  }
  return failures;
}

async function dropDatabases(root: Connection): Promise<void> {
  const [databases] = await root.query<RowDataPacket[]>("SHOW DATABASES");
  for (const { Database: name } of databases) {
    if (!SYSTEM_DATABASES.includes(name)) await root.query(`DROP DATABASE ${escapeId(name, true)}`);
  }
}

/** Deletes rows, because DROP USER misses MariaDB's PUBLIC and rows that were written by hand. */
async function recreateAccounts(root: Connection, flavor: Flavor): Promise<void> {
  const { byAccount, roles } = GRANT_TABLES[flavor];
  const statements = [
    ...byAccount.map((table) => `DELETE FROM mysql.${table} WHERE NOT (${BUILT_IN})`),
    ...roles.map((table) => `DELETE FROM mysql.${table}`),
    "FLUSH PRIVILEGES",
    `CREATE USER 'root'@'%' IDENTIFIED BY '${ROOT.password}', 'admin'@'%' IDENTIFIED BY '${ADMIN.password}'`,
    "GRANT ALL ON *.* TO 'root'@'%' WITH GRANT OPTION",
    `GRANT PROXY ON ''@'${flavor === "mysql" ? "" : "%"}' TO 'root'@'%' WITH GRANT OPTION`,
    `GRANT ${ADMIN_PRIVILEGES[flavor]} ON *.* TO 'admin'@'%' WITH GRANT OPTION`,
  ];
  await root.query(statements.join(";\n"));
}
