import mysql from "mysql2";
import { sortedUnique } from "../../../engine/collections.ts";
import type { Ref } from "../../../engine/model.ts";
import { FLAVOR_COLUMNS, type Flavor, GRANT_OPTION, STATIC_PRIVILEGES } from "../privileges.ts";
import type { Focus } from "./focus.ts";

/** Every column that we ask for is text. */
export type Row = Readonly<Record<string, string | null>>;

/** Sends statements in one round trip, and gives the rows of each. */
export type Query = (statements: readonly string[]) => Promise<Row[][]>;

/** What each query gives. An account is always `user` and `host`, and `privileges` is a list with commas. */
export type Source =
  | "accounts"
  | "dynamic"
  | "onDatabases"
  | "onTables"
  | "onColumns"
  | "onRoutines"
  | "proxies"
  | "members"
  | "defaultRoles"
  | "databases"
  | "contents"
  | "columns";

/** One column in place of thirty: a wide row costs far more to send and to parse. */
function listed(flavor: Flavor, names: readonly string[]): string {
  const columns = Object.entries(FLAVOR_COLUMNS[flavor]).filter(
    ([, name]) => name === GRANT_OPTION || names.includes(name),
  );
  return `CONCAT_WS(',', ${columns.map(([column, name]) => `IF(${column} = 'Y', '${name}', NULL)`).join(", ")})`;
}

function isIn(columns: string, tuples: readonly (readonly string[])[]): string {
  if (tuples.length === 0) return "FALSE";
  return `(${columns}) IN (${sortedUnique(tuples.map((tuple) => `(${mysql.escape([...tuple])})`)).join(", ")})`;
}

function isAccount(columns: string, accounts: readonly Ref[]): string {
  return isIn(
    columns,
    accounts.map(({ path: [user = "", host = ""] }) => [user, host]),
  );
}

/** The grant tables hold the stored state, with exact names, and can be read in bulk. No hash is asked for. */
export function queriesFor(flavor: Flavor, focus: Focus | undefined): Partial<Record<Source, string>> {
  const where = (condition: (focus: Focus) => string): string => (focus ? ` WHERE ${condition(focus)}` : "");
  const ofGrantees = where(({ grantees }) => isAccount("User, Host", grantees));
  const ofAccounts = where(({ grantees, roles, missing }) => {
    const names = missing.map(({ path }) => path.slice(0, 1));
    return `${isAccount("User, Host", [...grantees, ...roles])} OR ${isIn("User", names)}`;
  });
  const ofEdges = (member: string, role: string): string =>
    where(({ grantees, entities }) => `${isAccount(member, grantees)} OR ${isAccount(role, entities)}`);
  const inDatabases = (column: string): string =>
    where(({ databases }) =>
      isIn(
        column,
        databases.map(({ path }) => path),
      ),
    );
  const count = (kind: string, table: string, column: string): string =>
    `SELECT ${column} db, '${kind}' kind, CAST(COUNT(*) AS CHAR) count
     FROM information_schema.${table}${inDatabases(column)} GROUP BY ${column}`;
  const account = "User user, Host host";
  const json = (name: string, alias: string = name): string => `JSON_VALUE(Priv, '$.${name}') ${alias}`;

  const ofFlavor = {
    mysql: {
      accounts: `SELECT ${account}, ${listed("mysql", STATIC_PRIVILEGES.mysql.global)} privileges, plugin, ssl_type,
          CONVERT(ssl_cipher USING utf8mb4) ssl_cipher, CONVERT(x509_issuer USING utf8mb4) x509_issuer,
          CONVERT(x509_subject USING utf8mb4) x509_subject, CAST(max_user_connections AS CHAR) max_user_connections,
          IF(authentication_string <> '', 'Y', 'N') has_password,
          IF(account_locked = 'Y' AND authentication_string = '', 'Y', 'N') is_role, account_locked locked,
          CAST(JSON_EXTRACT(User_attributes, '$.Restrictions') AS CHAR) restrictions
        FROM mysql.user${ofAccounts}`,
      dynamic: `SELECT ${account}, PRIV name, WITH_GRANT_OPTION grantable FROM mysql.global_grants${ofGrantees}`,
      members: `SELECT TO_USER user, TO_HOST host, FROM_USER role, FROM_HOST role_host, WITH_ADMIN_OPTION grantable
        FROM mysql.role_edges${ofEdges("TO_USER, TO_HOST", "FROM_USER, FROM_HOST")}`,
      defaultRoles: `SELECT ${account}, DEFAULT_ROLE_USER role, DEFAULT_ROLE_HOST role_host
        FROM mysql.default_roles${ofEdges("USER, HOST", "DEFAULT_ROLE_USER, DEFAULT_ROLE_HOST")}`,
    },
    // `mysql.user` is a view here, and lacks the newer privileges.
    mariadb: {
      accounts: `SELECT ${account}, ${["access", "plugin", "ssl_cipher", "x509_issuer", "x509_subject"].map((name) => json(name))},
          ${["default_role", "max_user_connections", "max_statement_time"].map((name) => json(name))},
          ELT(JSON_VALUE(Priv, '$.ssl_type'), 'ANY', 'X509', 'SPECIFIED') ssl_type,
          IF(JSON_VALUE(Priv, '$.authentication_string') <> '', 'Y', 'N') has_password, IF(Host = '', 'Y', 'N') is_role,
          IF(JSON_VALUE(Priv, '$.account_locked') IN ('1', 'true'), 'Y', 'N') locked
        FROM mysql.global_priv${ofAccounts}`,
      members: `SELECT ${account}, Role role, '' role_host, Admin_option grantable
        FROM mysql.roles_mapping${ofEdges("User, Host", "Role, ''")}`,
    },
  }[flavor];

  const wantsDatabases = !focus || focus.databases.length > 0;
  return {
    ...ofFlavor,
    onDatabases: `SELECT ${account}, Db db, ${listed(flavor, STATIC_PRIVILEGES[flavor].database)} privileges
      FROM mysql.db${ofGrantees}`,
    onTables: `SELECT ${account}, Db db, Table_name name, Table_priv privileges FROM mysql.tables_priv${ofGrantees}`,
    onColumns: `SELECT ${account}, Db db, Table_name name, Column_name col, Column_priv privileges
      FROM mysql.columns_priv${ofGrantees}`,
    onRoutines: `SELECT ${account}, Db db, Routine_name name, Routine_type type, Proc_priv privileges
      FROM mysql.procs_priv${ofGrantees}`,
    proxies: `SELECT ${account}, Proxied_user proxied, Proxied_host proxied_host, IF(With_grant, 'Y', 'N') grantable
      FROM mysql.proxies_priv${ofGrantees}`,
    ...(wantsDatabases && {
      databases: `SELECT SCHEMA_NAME db, DEFAULT_CHARACTER_SET_NAME charset, DEFAULT_COLLATION_NAME collation_name
        FROM information_schema.SCHEMATA${inDatabases("SCHEMA_NAME")}`,
      contents: [
        count("table", "TABLES", "TABLE_SCHEMA"),
        count("routine", "ROUTINES", "ROUTINE_SCHEMA"),
        count("event", "EVENTS", "EVENT_SCHEMA"),
      ].join(" UNION ALL "),
    }),
    ...(focus?.tables.length && {
      columns: `SELECT TABLE_SCHEMA db, TABLE_NAME name, COLUMN_NAME col FROM information_schema.COLUMNS
        WHERE ${isIn(
          "TABLE_SCHEMA, TABLE_NAME",
          focus.tables.map(({ path }) => path),
        )}`,
    }),
  };
}
