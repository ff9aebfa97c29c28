import { Fault } from "../../../engine/fault.ts";
import { targetOf } from "./grant-target.ts";

const QUOTED = "`(?:[^`]|``)*`";
const KEYWORD = "(?:function|procedure|proxy) ";
const IMPORT_ID = new RegExp(
  `^(${QUOTED}|.*?)@([^@]*)@(?:(${KEYWORD})?(${QUOTED})|([^@]*))@(?:(${QUOTED})|([^@]*))$`,
  "is",
);

export const IMPORT_FORMS = [
  "user@host@database@table, with * for all",
  "user@host@*@*;r for its roles",
  "role@@database@table for a role as the grantee",
  "user@host@PROCEDURE database@name, and likewise FUNCTION",
  "user@host@PROXY user@host",
  "any of these with a name in backticks, if it has an @ or a backtick",
];

interface Imported {
  readonly user?: string;
  readonly host?: string;
  readonly role?: string;
  readonly database: string;
  readonly table: string;
}

function unquoted(name: string): string {
  return new RegExp(`^${QUOTED}$`).test(name) ? name.slice(1, -1).replaceAll("``", "`") : name;
}

export function parseId(id: string): Imported | undefined {
  const bare = id.replace(/;r$/, "");
  // A last @ claims the grant option, of which the server is the judge.
  const parts = (bare.endsWith("@") && IMPORT_ID.exec(bare.slice(0, -1))) || IMPORT_ID.exec(bare);
  if (!parts) return undefined;
  const [, name = "", host, keyword = "", quotedDatabase, bareDatabase = "", quotedTable, bareTable = ""] =
    parts;
  const database = quotedDatabase ? keyword + unquoted(quotedDatabase) : bareDatabase;
  const table = quotedTable ? unquoted(quotedTable) : bareTable;
  if (quotedDatabase || quotedTable) refuseOtherMeaning(database, table, quotedDatabase, quotedTable);
  const grantee = host ? { user: unquoted(name), host } : { role: unquoted(name) };
  return { ...grantee, database, table, [bare === id ? "privileges" : "roles"]: [] };
}

/** The vendor's arguments have no escapes. Imported as `*`, a table of that name would become every table. */
function refuseOtherMeaning(
  database: string,
  table: string,
  ...quoted: readonly (string | undefined)[]
): void {
  const target = targetOf(database, table, []);
  const meant =
    target.level === "proxy"
      ? [target.account.user, target.account.host]
      : ["database" in target && target.database, "name" in target && target.name];
  const lost = quoted.find((name, index) => name !== undefined && unquoted(name) !== meant[index]);
  if (lost === undefined) return;
  throw new Fault(
    `mysql_grant has no way to name ${lost}`,
    "In database and table that text means something else. Manage this grant from a policy file.",
  );
}
