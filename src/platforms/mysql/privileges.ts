import { groupBy, sortedUnique } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import type { Level, Privilege } from "./declaration.ts";
import { checkedName, quoteName } from "./names.ts";

export const ALL = "ALL";
export const GRANT_OPTION = "GRANT OPTION";
export const PROXY = "PROXY";

export type Flavor = "mysql" | "mariadb";

/** The privileges of both flavours, by their columns in `mysql.user` and `mysql.db`, in MariaDB's bit order. */
const PRIVILEGE_COLUMNS: Readonly<Record<string, string>> = {
  Select_priv: "SELECT",
  Insert_priv: "INSERT",
  Update_priv: "UPDATE",
  Delete_priv: "DELETE",
  Create_priv: "CREATE",
  Drop_priv: "DROP",
  Reload_priv: "RELOAD",
  Shutdown_priv: "SHUTDOWN",
  Process_priv: "PROCESS",
  File_priv: "FILE",
  Grant_priv: GRANT_OPTION,
  References_priv: "REFERENCES",
  Index_priv: "INDEX",
  Alter_priv: "ALTER",
  Show_db_priv: "SHOW DATABASES",
  Super_priv: "SUPER",
  Create_tmp_table_priv: "CREATE TEMPORARY TABLES",
  Lock_tables_priv: "LOCK TABLES",
  Execute_priv: "EXECUTE",
  Repl_slave_priv: "REPLICATION SLAVE",
  Repl_client_priv: "REPLICATION CLIENT",
  Create_view_priv: "CREATE VIEW",
  Show_view_priv: "SHOW VIEW",
  Create_routine_priv: "CREATE ROUTINE",
  Alter_routine_priv: "ALTER ROUTINE",
  Create_user_priv: "CREATE USER",
  Event_priv: "EVENT",
  Trigger_priv: "TRIGGER",
  Create_tablespace_priv: "CREATE TABLESPACE",
};

export const FLAVOR_COLUMNS: Readonly<Record<Flavor, Readonly<Record<string, string>>>> = {
  mysql: { ...PRIVILEGE_COLUMNS, Create_role_priv: "CREATE ROLE", Drop_role_priv: "DROP ROLE" },
  mariadb: { ...PRIVILEGE_COLUMNS, Delete_history_priv: "DELETE HISTORY" },
};

/** Written one way, and read back another. */
const SYNONYMS: Readonly<Record<Flavor | "both", Readonly<Record<string, string>>>> = {
  both: { "ALL PRIVILEGES": ALL, "SHOW SCHEMAS": "SHOW DATABASES" },
  mysql: {},
  mariadb: {
    "REPLICATION CLIENT": "BINLOG MONITOR",
    "REPLICATION REPLICA": "REPLICATION SLAVE",
    "REPLICA MONITOR": "SLAVE MONITOR",
    "READ ONLY ADMIN": "READ_ONLY ADMIN",
    "REPLICATION REPLICA ADMIN": "REPLICATION SLAVE ADMIN",
  },
};

export function canonicalPrivilege(name: string, flavor: Flavor): string {
  return SYNONYMS[flavor][name] ?? name;
}

/** MariaDB's global privileges, by their bit in `global_priv`. Later bits are left alone. */
export const MARIADB_BITS: readonly string[] = [
  ...Object.values(FLAVOR_COLUMNS.mariadb).map((name) => canonicalPrivilege(name, "mariadb")),
  "SET USER",
  "FEDERATED ADMIN",
  "CONNECTION ADMIN",
  "READ_ONLY ADMIN",
  "REPLICATION SLAVE ADMIN",
  "REPLICATION MASTER ADMIN",
  "BINLOG ADMIN",
  "BINLOG REPLAY",
  "SLAVE MONITOR",
];

const ON_COLUMNS = ["SELECT", "INSERT", "UPDATE", "REFERENCES"];
const ON_ROUTINES = ["EXECUTE", "ALTER ROUTINE"];
const ON_TABLES = [
  ...ON_COLUMNS,
  "DELETE",
  "CREATE",
  "DROP",
  "INDEX",
  "ALTER",
  "CREATE VIEW",
  "SHOW VIEW",
  "TRIGGER",
];
const ON_DATABASES = [
  ...ON_TABLES,
  ...ON_ROUTINES,
  "CREATE TEMPORARY TABLES",
  "LOCK TABLES",
  "CREATE ROUTINE",
  "EVENT",
];

/** What ALL means at each level, but for MySQL's dynamic privileges, which only the server can list. */
export const STATIC_PRIVILEGES: Readonly<Record<Flavor, Readonly<Record<Level, readonly string[]>>>> = {
  mysql: levels(Object.values(FLAVOR_COLUMNS.mysql), []),
  mariadb: levels(MARIADB_BITS, ["DELETE HISTORY"]),
};

function levels(global: readonly string[], onData: readonly string[]): Record<Level, readonly string[]> {
  return {
    global: global.filter((name) => name !== GRANT_OPTION),
    database: [...ON_DATABASES, ...onData],
    table: [...ON_TABLES, ...onData],
    procedure: ON_ROUTINES,
    function: ON_ROUTINES,
    proxy: [PROXY],
  };
}

const SPELLING = /^\s*([a-z][\w\s]*)(?:\((.*)\)\s*)?$/is;
const COLUMN = /\s*(?:`((?:[^`]|``)+)`|"([^"]+)"|([^,`"\s][^,`"]*?))\s*(?:,(?!\s*$)|$)/gsy;

/** Reads a list such as `["select (b, a)", "INSERT"]`. USAGE is the empty set, and the result is sorted. */
export function parsePrivileges(texts: readonly string[], level: Level): Privilege[] {
  const parsed = texts.flatMap((text) => parsePrivilege(text, level));
  const byKey = groupBy(parsed, ({ name, column }) => `${name}\0${column ?? ""}`);
  return sortedUnique(byKey.keys()).flatMap((key) => byKey.get(key)?.[0] ?? []);
}

function parsePrivilege(text: string, level: Level): Privilege[] {
  const [, words, list] = SPELLING.exec(text) ?? [];
  const columns = [...(list ?? "").matchAll(COLUMN)];
  if (!words || (list !== undefined && (!list || columns.map(([match]) => match).join("") !== list))) {
    throw privilegeFault(
      `${JSON.stringify(text)} is not a privilege`,
      'Give one in each item, such as "SELECT" or "SELECT (id, name)".',
    );
  }
  const spelt = words.trimEnd().toUpperCase().replace(/\s+/g, " ");
  const name = SYNONYMS.both[spelt] ?? spelt;
  if (list === undefined) return name === "USAGE" ? [] : [checkedLevel(name, level)];
  if (level !== "table" || !ON_COLUMNS.includes(name)) {
    throw privilegeFault(
      `${name} cannot be granted on columns here`,
      `Columns belong to a table, and take ${ON_COLUMNS.join(", ")}.`,
    );
  }
  return columns.map(([, backticked, quoted, bare = ""]) => {
    const column = backticked?.replaceAll("``", "`") ?? quoted ?? bare;
    return { name, column: checkedName("column", column, "privileges").toLowerCase() };
  });
}

/** Below the global level the list is fixed, so no server needs asking. */
function checkedLevel(name: string, level: Level): Privilege {
  const valid = STATIC_PRIVILEGES.mariadb[level];
  if (name === ALL ? level !== "proxy" : name === GRANT_OPTION || valid.includes(name)) return { name };
  if (name === PROXY) {
    throw privilegeFault(
      "PROXY is granted on an account",
      "Name the account to act as, and list nothing else.",
    );
  }
  if (level === "global") return { name };
  throw notAtLevel(name, level, STATIC_PRIVILEGES.mysql[level]);
}

export function notAtLevel(name: string, level: Level, valid: readonly string[]): Fault {
  const known = Object.values(STATIC_PRIVILEGES).some(({ global }) => global.includes(name));
  const where = level === "global" ? "globally on this server" : `on a ${level}`;
  const wider = level !== "global" && (known || name.includes("_")) ? " Grant it at a wider level." : "";
  return privilegeFault(
    known || wider ? `${name} cannot be granted ${where}` : `${name} is an unknown privilege`,
    `These can be granted ${where}: ALL, ${valid.join(", ")}.${wider}`,
  );
}

function privilegeFault(summary: string, detail: string): Fault {
  return new Fault(summary, detail, { at: ["privileges"] });
}

/** The inverse of `parsePrivileges`, and valid SQL: one item for each name, and one for its columns. */
export function formatPrivileges(privileges: readonly Privilege[]): string[] {
  const groups = groupBy(privileges, ({ name, column }) => `${name}${column === undefined ? "" : "("}`);
  const items = [...groups.values()].map((group) => {
    const columns = sortedUnique(group.flatMap(({ column }) => column ?? []));
    return columns.length === 0 ? group[0].name : `${group[0].name} (${columns.map(quoteName).join(", ")})`;
  });
  return items.sort();
}
