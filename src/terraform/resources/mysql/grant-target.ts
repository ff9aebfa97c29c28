import { Fault } from "../../../engine/fault.ts";
import type { Target } from "../../../platforms/mysql/declaration.ts";
import { checkedName, splitAccount, userName } from "../../../platforms/mysql/names.ts";

const ROUTINE = /^(function|procedure)\s+([^.]*)(?:\.(.*))?$/is;
const PROXY = /^proxy\s+(.*)$/is;

/** Reads `database` and `table`, in which the vendor also spells routines. Empty means `*`. */
export function targetOf(database: string, table: string, privileges: readonly string[]): Target {
  const named = table === "" || table === "*" ? undefined : table;

  const [, proxied] = PROXY.exec(database) ?? [];
  // With any other privilege, it is a database whose name happens to start so.
  if (
    proxied !== undefined &&
    privileges.every((name) => /^\s*(PROXY|USAGE|GRANT\s+OPTION)\s*$/i.test(name))
  ) {
    const { user, host } = (!named && splitAccount(proxied)) || { user: proxied, host: named ?? "%" };
    return { level: "proxy", account: userName(user, host) };
  }

  const [, kind, schema = "", routine = named] = ROUTINE.exec(database) ?? [];
  if (kind) {
    if (routine === undefined || routine === "*") {
      throw new Fault(`No ${kind.toLowerCase()} is named`, `Write database = "${kind} ${schema}.name".`, {
        at: ["database"],
      });
    }
    return {
      level: kind.toLowerCase() === "function" ? "function" : "procedure",
      database: checkedName("database", schema, "database"),
      name: checkedName("routine", routine, "table"),
    };
  }

  if (database === "" || database === "*") {
    if (!named) return { level: "global" };
    throw new Fault(`Table ${JSON.stringify(named)} has no database`, "Set database, or remove table.", {
      at: ["table"],
    });
  }
  const name = checkedName("database", database, "database");
  return named
    ? { level: "table", database: name, name: checkedName("table", named, "table") }
    : { level: "database", database: name };
}

/** The vendor's id, after the grantee. It does not tell a table from a routine. */
export function targetId(target: Target): string {
  switch (target.level) {
    case "global":
      return "*:*";
    case "database":
      return `\`${target.database}\`:*`;
    case "proxy":
      return `PROXY:${target.account.user}@${target.account.host}`;
    default:
      return `\`${target.database}\`:\`${target.name}\``;
  }
}
