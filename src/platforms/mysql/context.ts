import type { Goal } from "../../engine/goal.ts";
import type { Ref } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import type { Flavor } from "./privileges.ts";

/** What a connection learns of the server when it opens. */
export interface Server {
  readonly flavor: Flavor;
  readonly version: string;
  /** Tells it from any other server, whatever its address. Older MariaDB has nothing that does. */
  readonly instance?: string;
  /** `lower_case_table_names`: databases and tables are compared without case. */
  readonly foldsNames: boolean;
  /** MySQL's privileges that have a grant option each. Components register their own. */
  readonly dynamicPrivileges: ReadonlySet<string>;
  /** With this on, database patterns are literal. */
  readonly partialRevokes: boolean;
  /** Granted to everybody: MySQL's `mandatory_roles`, or MariaDB's PUBLIC. */
  readonly mandatoryRoles: readonly Ref[];
  /** Which roles a login activates beside the default ones. */
  readonly activates: "all" | "mandatory" | "none";
  /** The account that the login matched, and the host that the server sees it come from. */
  readonly caller: Ref;
  readonly clientHost: string;
}

export interface MysqlContext {
  readonly server: Server;
  /** The caller, and whoever else the guard must protect. */
  readonly operators: readonly Ref[];
  /** If not, only the caller's own are known. */
  readonly seesDefaultRoles: boolean;
  /** By a column fact's key, its rows' spellings. A REVOKE needs them as they are stored. */
  readonly storedColumns: ReadonlyMap<string, readonly string[]>;
  /** For the tables that were asked, each column's real name by its folded one. Through a role, MySQL minds the case. */
  readonly realColumns: ReadonlyMap<string, ReadonlyMap<string, string>>;
  /** Partial revokes: by an account's key, what its global privileges do not reach. */
  readonly restrictions: ReadonlyMap<string, readonly Restriction[]>;
}

export type Live = Snapshot<MysqlContext>;
export type MysqlGoal = Goal<MysqlContext>;

export interface Restriction {
  readonly database: string;
  readonly privilege: string;
}

export function isRestricted(
  context: MysqlContext,
  account: Ref,
  privilege: string,
  database?: string,
): boolean {
  return (context.restrictions.get(account.key) ?? []).some(
    (restriction) =>
      restriction.privilege === privilege && (database ?? restriction.database) === restriction.database,
  );
}
