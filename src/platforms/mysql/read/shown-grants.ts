import type { Target } from "../declaration.ts";
import { quoteName } from "../names.ts";
import { ALL, GRANT_OPTION, parsePrivileges, STATIC_PRIVILEGES } from "../privileges.ts";
import { accountsIn } from "./greeting.ts";
import type { Query, Row } from "./queries.ts";
import type { Tables } from "./snapshot.ts";

const NAME = "`(?:[^`]|``)*`";
const ACCOUNT = `${NAME}@${NAME}`;
const GRANTEE = ` TO ${ACCOUNT}(?<option> WITH (?:GRANT|ADMIN) OPTION)?$`;
const ROLES = new RegExp(`^GRANT (?<accounts>${ACCOUNT}(?:,${ACCOUNT})*)${GRANTEE}`);
const PROXY = new RegExp(`^GRANT PROXY ON (?<accounts>${ACCOUNT})${GRANTEE}`);
const OBJECT = `(?:(?<type>PROCEDURE|FUNCTION) )?(?<db>\\*|${NAME})\\.(?<name>\\*|${NAME})`;
const PRIVILEGES = new RegExp(`^GRANT (?<list>(?:${NAME}|[^\`])+?) ON ${OBJECT}${GRANTEE}`);
const LIST_ITEM = new RegExp(`\\w[\\w ]*(?:\\((?:${NAME}|[, ])+\\))?`, "g");

type Source = "dynamic" | "onDatabases" | "onTables" | "onColumns" | "onRoutines" | "proxies" | "members";

/**
 * The rows of MySQL's grant tables, from SHOW GRANTS. It needs SELECT on `mysql.user` and `mysql.db` only, and
 * some managed services give no more. It costs a statement an account, and shows no default role.
 */
export async function shownGrants(query: Query, accounts: readonly Row[]): Promise<Tables> {
  const tables: Record<Source, Row[]> = {
    dynamic: [],
    onDatabases: [],
    onTables: [],
    onColumns: [],
    onRoutines: [],
    proxies: [],
    members: [],
  };
  const show = ({ user, host }: Row): string =>
    `SHOW GRANTS FOR ${quoteName(user ?? "")}@${quoteName(host ?? "")}`;
  const results = await query(accounts.map(show));
  for (const [index, { user = null, host = null }] of accounts.entries()) {
    for (const line of results[index] ?? []) {
      for (const [source, row] of rowsOf(Object.values(line)[0] ?? ""))
        tables[source].push({ ...row, user, host });
    }
  }
  return tables;
}

function unquoted(name: string = "*"): string | undefined {
  return name === "*" ? undefined : name.slice(1, -1).replaceAll("``", "`");
}

/** A REVOKE line gives none: partial revokes, like static global privileges, are in `mysql.user`. */
function rowsOf(line: string): [Source, Row][] {
  const proxy = PROXY.exec(line);
  const {
    accounts,
    option,
    list = "",
    type,
    ...object
  } = (proxy ?? ROLES.exec(line) ?? PRIVILEGES.exec(line))?.groups ?? {};
  const grantable = option ? "Y" : "N";
  if (accounts) {
    return accountsIn(accounts).map(({ path: [name = "", host = ""] }) =>
      proxy
        ? ["proxies", { proxied: name, proxied_host: host, grantable }]
        : ["members", { role: name, role_host: host, grantable }],
    );
  }

  const [db, name = null] = [unquoted(object.db), unquoted(object.name)];
  const items = list.match(LIST_ITEM) ?? [];
  if (db === undefined) {
    const isDynamic = (item: string): boolean =>
      item !== "USAGE" && !STATIC_PRIVILEGES.mysql.global.includes(item);
    return items.filter(isDynamic).map((item) => ["dynamic", { name: item, grantable }]);
  }

  const level: Target["level"] = type ? "procedure" : name === null ? "database" : "table";
  const whole = parsePrivileges(
    items.filter((item) => !item.includes("(")),
    level,
  )
    .flatMap((privilege) => (privilege.name === ALL ? STATIC_PRIVILEGES.mysql[level] : privilege.name))
    .concat(option ? [GRANT_OPTION] : []);
  const source = type ? "onRoutines" : name === null ? "onDatabases" : "onTables";
  // A REVOKE needs a column's name as it is stored, so it is not folded here.
  const columns = items.flatMap((item) =>
    (item.match(new RegExp(NAME, "g")) ?? []).map((column): [Source, Row] => [
      "onColumns",
      { db, name, col: unquoted(column) ?? "", privileges: item.slice(0, item.indexOf(" (")) },
    ]),
  );
  return [[source, { db, name, type: type ?? null, privileges: whole.join() }], ...columns];
}
