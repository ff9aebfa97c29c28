import type { Ref } from "../../engine/model.ts";
import type { RoleSettings } from "./role-settings.ts";

/** From this version on a membership has a row for each grantor, with options, and CREATEROLE needs ADMIN. */
export const PER_GRANT_MEMBERSHIPS = 16;

export interface Role extends RoleSettings {
  /** It survives a rename. */
  readonly oid: string;
}

/** A row of `pg_auth_members`. */
export interface Membership {
  readonly role: string;
  readonly member: string;
  readonly grantor: string;
  readonly admin: boolean;
  readonly inherit: boolean;
  readonly set: boolean;
  /** The bare ADMIN OPTION that the server gives whoever creates a role. It is nobody's to revoke. */
  readonly asCreator: boolean;
}

export interface RoleGraph {
  /** The major version. */
  readonly version: number;
  readonly roles: ReadonlyMap<string, Role>;
  /** By member. */
  readonly memberships: ReadonlyMap<string, readonly Membership[]>;
  /** The one member of `pg_database_owner`, in the database that was read. */
  readonly databaseOwner: string;
}

/** Anything with an ACL. */
export interface Securable {
  readonly ref: Ref;
  readonly owner: string;
  /** Items such as `app=r*w/owner`. Null means the built-in defaults. */
  readonly acl: readonly string[] | null;
  /** The ACLs of the columns that have one. */
  readonly columns?: Readonly<Record<string, readonly string[]>> | null;
  readonly isProcedure?: boolean;
}

/** A database in which something refers to a role, so that the role cannot simply be dropped. */
export interface Dependency {
  readonly role: string;
  readonly database: string;
  readonly owns: boolean;
  /** The kinds of object, among those that are never read, on which it holds something. */
  readonly unread: readonly string[];
}

/** One read of a unit. */
export interface Catalog extends RoleGraph {
  /** Every read has the memberships, but they are facts of the cluster alone. */
  readonly isCluster: boolean;
  /** When the server started, to the microsecond. It tells servers apart, whatever their addresses. */
  readonly started: string;
  /** The role that logged in. */
  readonly login: string;
  /** The role that statements run as. It differs where the login assumes another. */
  readonly caller: string;
  /** By key. */
  readonly objects: ReadonlyMap<string, Securable>;
  /** Relations and routines, by their schema's key. */
  readonly contents: ReadonlyMap<string, readonly Securable[]>;
  /** Routines, by the key of their name without arguments. */
  readonly overloads: ReadonlyMap<string, readonly Securable[]>;
  /** By role. Only a read of the cluster has them. */
  readonly dependencies: ReadonlyMap<string, readonly Dependency[]>;
}

/** Default privileges exist, as the built-in ones, before they have a row. */
export function securable({ objects }: Catalog, ref: Ref): Securable | undefined {
  const stored = objects.get(ref.key);
  if (stored || ref.kind !== "defaults") return stored;
  const [, schema, owner = ""] = ref.path;
  return { ref, owner, acl: schema ? [] : null };
}
