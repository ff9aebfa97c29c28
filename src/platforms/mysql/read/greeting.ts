import { Fault } from "../../../engine/fault.ts";
import type { Ref } from "../../../engine/model.ts";
import type { Server } from "../context.ts";
import { accountRef, PUBLIC, storedAccount } from "../model.ts";
import { splitAccount } from "../names.ts";
import type { Query } from "./queries.ts";

const OLDEST = { mysql: [8, 0], mariadb: [10, 5] } as const;
const ACCOUNT_IN_LIST = /(?:`((?:[^`]|``)*)`|'([^']*)'|([^\s,@]+))(?:@(?:`([^`]*)`|'([^']*)'|([^\s,]+)))?/g;

/**
 * Makes a new session behave alike on every server, and asks what the server is, in one round trip.
 * Without NO_AUTO_CREATE_USER, MariaDB answers a GRANT to a mistyped name by creating it, with no password.
 */
export async function greet(query: Query): Promise<Server> {
  const [, [session] = [], variables = [], privileges = []] = await query([
    `SET SESSION sql_mode = IF(VERSION() LIKE '%MariaDB%', 'NO_AUTO_CREATE_USER', ''), autocommit = 1,
       sql_select_limit = 18446744073709551615, sql_quote_show_create = 1, lock_wait_timeout = 600`,
    "SELECT VERSION() version, CURRENT_USER() caller, USER() client",
    `SHOW GLOBAL VARIABLES WHERE Variable_name IN ('lower_case_table_names', 'partial_revokes', 'mandatory_roles',
       'activate_all_roles_on_login', 'activate_mandatory_roles', 'server_uuid', 'server_uid', 'hostname', 'port')`,
    "SHOW PRIVILEGES",
  ]);
  const version = session?.version ?? "";
  const flavor = version.includes("MariaDB") ? "mariadb" : "mysql";
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if ((major - OLDEST[flavor][0] || minor - OLDEST[flavor][1]) < 0 || version.includes("TiDB")) {
    throw new Fault(
      `Server version ${version} is not supported`,
      "Grantwise needs MySQL 8.0 or MariaDB 10.5, or later.",
    );
  }

  const setting = (name: string): string => variables.find((row) => row.Variable_name === name)?.Value ?? "";
  const { user = "", host = "" } = splitAccount(session?.caller ?? "") ?? {};
  const activatesMandatory = flavor === "mariadb" || setting("activate_mandatory_roles") === "ON";
  // MySQL lists its static privileges in mixed case, and its dynamic ones in capitals.
  const dynamic = privileges.flatMap(({ Privilege: name }) =>
    name && name === name.toUpperCase() ? name : [],
  );
  // A copy of a data directory has the same id, and runs somewhere else.
  const id = setting("server_uuid") || setting("server_uid");
  return {
    flavor,
    version,
    instance: id ? `${id} ${setting("hostname")}:${setting("port")}` : undefined,
    foldsNames: setting("lower_case_table_names") !== "0",
    dynamicPrivileges: new Set(flavor === "mysql" ? dynamic.sort() : []),
    partialRevokes: setting("partial_revokes") === "ON",
    mandatoryRoles: flavor === "mariadb" ? [PUBLIC] : accountsIn(setting("mandatory_roles")),
    activates:
      setting("activate_all_roles_on_login") === "ON" ? "all" : activatesMandatory ? "mandatory" : "none",
    caller: storedAccount({ flavor }, user, host),
    clientHost: splitAccount(session?.client ?? "")?.host.toLowerCase() ?? "",
  };
}

/** The accounts in a list that the server prints, or that an administrator has typed. */
export function accountsIn(list: string): Ref[] {
  return [...list.matchAll(ACCOUNT_IN_LIST)].map(([, ticked, quoted, bare = "", ...hosts]) => {
    const host = hosts.find((each) => each !== undefined)?.toLowerCase() ?? null;
    return accountRef({ flavor: "mysql" }, { user: ticked?.replaceAll("``", "`") ?? quoted ?? bare, host });
  });
}
