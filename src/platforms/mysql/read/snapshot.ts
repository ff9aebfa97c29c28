import { getOrCreate, groupBy } from "../../../engine/collections.ts";
import { FactSet } from "../../../engine/fact-set.ts";
import { type Fact, fact, type LiveEntity, type Ref, ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { Powers } from "../access.ts";
import type { MysqlContext, Restriction, Server } from "../context.ts";
import { DEFAULT_ROLE, databaseRef, GLOBAL, MEMBER, storedAccount, targetRef } from "../model.ts";
import { canonicalEncoding, canonicalPlugin } from "../names.ts";
import { GRANT_OPTION, MARIADB_BITS, PROXY } from "../privileges.ts";
import { requirementOf } from "../requirement.ts";
import type { Row, Source } from "./queries.ts";

export type Tables = Partial<Record<Source, readonly Row[]>> & {
  readonly hidesDefaultRoles?: boolean;
  /** The tables that `columns` is about. */
  readonly columnsOf?: readonly Ref[];
};

/** The set columns have spellings of their own. */
const STORED_AS: Readonly<Record<string, string>> = {
  GRANT: GRANT_OPTION,
  "DELETE VERSIONING ROWS": "DELETE HISTORY",
};

function namesIn(list: string | null | undefined): string[] {
  return list
    ? list
        .toUpperCase()
        .split(",")
        .map((name) => STORED_AS[name] ?? name)
    : [];
}

function namesInMask(mask: string): string[] {
  const bits = BigInt(mask);
  return MARIADB_BITS.filter((_, bit) => (bits >> BigInt(bit)) & 1n);
}

/** Turns the rows of the grant tables into facts. */
export function snapshotOf(
  tables: Tables,
  server: Server,
  operators: readonly Ref[],
): Snapshot<MysqlContext> {
  const facts = new FactSet();
  const entities = new Map<string, LiveEntity>();
  const storedColumns = new Map<string, string[]>();
  const restrictions = new Map<string, Restriction[]>();

  const holder = (row: Row): Ref => storedAccount(server, row.user ?? "", row.host ?? "");
  const role = (row: Row): Ref => storedAccount(server, row.role ?? "", row.role_host ?? "");
  const object = (level: "table" | "procedure" | "function", row: Row): Ref =>
    targetRef(server, { level, database: row.db ?? "", name: row.name ?? "" });
  const hold = (on: Ref, row: Row, names: readonly string[], column?: string): Fact[] => {
    const to = holder(row);
    const held = names.map((name) => fact(on, to, name, { option: name === GRANT_OPTION, column }));
    if (row.grantable === "Y") held.push(...names.map((name) => fact(on, to, name, { option: true })));
    for (const each of held) facts.add(each);
    return held;
  };

  for (const row of tables.accounts ?? []) {
    const account = holder(row);
    entities.set(account.key, { ref: account, settings: accountSettings(row, server) });
    hold(GLOBAL, row, row.access ? namesInMask(row.access) : namesIn(row.privileges));
    if (row.default_role) hold(ref("role", row.default_role), row, [DEFAULT_ROLE]);
    if (row.restrictions) restrictions.set(account.key, restrictionsIn(row.restrictions));
  }
  for (const row of tables.dynamic ?? []) hold(GLOBAL, row, namesIn(row.name));
  for (const row of tables.onDatabases ?? [])
    hold(databaseRef(server, row.db ?? ""), row, namesIn(row.privileges));
  for (const row of tables.onTables ?? []) hold(object("table", row), row, namesIn(row.privileges));
  for (const row of tables.onColumns ?? []) {
    const column = row.col ?? "";
    for (const { key } of hold(object("table", row), row, namesIn(row.privileges), column.toLowerCase())) {
      getOrCreate(storedColumns, key, () => []).push(column);
    }
  }
  for (const row of tables.onRoutines ?? []) {
    // MariaDB's packages are kept in the same table.
    const level = row.type?.toLowerCase();
    if (level === "procedure" || level === "function") hold(object(level, row), row, namesIn(row.privileges));
  }
  for (const row of tables.proxies ?? [])
    hold(ref("proxy", row.proxied ?? "", row.proxied_host ?? ""), row, [PROXY]);
  for (const row of tables.members ?? []) hold(role(row), row, [MEMBER]);
  for (const row of tables.defaultRoles ?? []) hold(role(row), row, [DEFAULT_ROLE]);

  const realColumns = new Map(tables.columnsOf?.map(({ key }) => [key, new Map<string, string>()]));
  for (const row of tables.columns ?? [])
    realColumns.get(object("table", row).key)?.set(row.col?.toLowerCase() ?? "", row.col ?? "");
  const seesDefaultRoles = !tables.hidesDefaultRoles;
  const context = { server, operators, seesDefaultRoles, storedColumns, realColumns, restrictions };
  const caller = new Powers(server.caller, facts, context);
  for (const database of databasesIn(tables, server)) {
    entities.set(database.ref.key, {
      ...database,
      contents: database.contents ?? hiddenIn(database.ref, caller),
    });
  }
  return { facts, entities, context };
}

function accountSettings(row: Row, { flavor }: Server): Record<string, string> {
  const attributes = {
    CIPHER: row.ssl_cipher ?? null,
    ISSUER: row.x509_issuer ?? null,
    SUBJECT: row.x509_subject ?? null,
  };
  const requirements: Record<string, string> = {
    ANY: "SSL",
    X509: "X509",
    SPECIFIED: requirementOf(attributes),
  };
  return {
    role: row.is_role === "Y" ? "yes" : "no",
    locked: row.locked === "Y" ? "yes" : "no",
    password: row.has_password === "Y" ? "set" : "none",
    plugin: canonicalPlugin(row.plugin || (flavor === "mariadb" ? "mysql_native_password" : "")),
    require: requirements[row.ssl_type ?? ""] ?? "NONE",
    max_user_connections: String(Number(row.max_user_connections)),
    max_statement_time: String(Number(row.max_statement_time ?? 0)),
  };
}

function restrictionsIn(json: string): Restriction[] {
  const stored: { Database: string; Privileges: string[] }[] = JSON.parse(json);
  return stored.flatMap(({ Database: database, Privileges }) =>
    namesIn(Privileges.join()).map((privilege) => ({ database, privilege })),
  );
}

function databasesIn({ databases = [], contents = [] }: Tables, server: Server): LiveEntity[] {
  const counts = groupBy(contents, ({ db }) => db ?? "");
  return databases.map(({ db, charset, collation_name }) => ({
    ref: databaseRef(server, db ?? ""),
    settings: {
      charset: canonicalEncoding(charset ?? ""),
      collation: canonicalEncoding(collation_name ?? ""),
    },
    contents: counts
      .get(db ?? "")
      ?.map(({ count, kind }) => `${count} ${kind}${count === "1" ? "" : "s"}`)
      .join(", "),
  }));
}

/** The server lists routines and events only to those who have a privilege for them. */
function hiddenIn(database: Ref, caller: Powers): string | undefined {
  const seesRoutines =
    caller.holds("SELECT") ||
    ["EXECUTE", "ALTER ROUTINE", "CREATE ROUTINE"].some((name) => caller.holds(name, database));
  if (seesRoutines && caller.holds("EVENT", database)) return undefined;
  return "whatever routines and events the operator cannot list without EXECUTE and EVENT";
}
