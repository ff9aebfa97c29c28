import type { WantedEntity } from "../../engine/model.ts";
import type { RoleSettings } from "./role-settings.ts";

export const OBJECT_TYPES = [
  "database",
  "schema",
  "table",
  "sequence",
  "function",
  "procedure",
  "routine",
  "column",
  "foreign_data_wrapper",
  "foreign_server",
] as const;

export const DEFAULT_TYPES = ["table", "sequence", "function", "routine", "type", "schema"] as const;

export type ObjectType = (typeof OBJECT_TYPES)[number];
export type DefaultType = (typeof DEFAULT_TYPES)[number];

interface Grants {
  /** A role's name, or `public`. */
  readonly grantee: string;
  readonly database: string;
  /** Empty where the type has none, and for the default privileges of a whole database. */
  readonly schema: string;
  /** In upper case. May hold ALL. */
  readonly privileges: readonly string[];
  readonly grantable: boolean;
  /** Whether it owns all that the grantee holds on its objects, or only what it lists. */
  readonly authoritative: boolean;
}

export interface PrivilegesDeclaration extends Grants {
  readonly kind: "privileges";
  readonly type: ObjectType;
  /** Within a schema, none means all. A routine is `name` or `name(argument types)`. */
  readonly objects: readonly string[];
  readonly columns: readonly string[];
}

/** What the objects that `owner` creates from now on will grant. */
export interface DefaultsDeclaration extends Grants {
  readonly kind: "defaults";
  readonly type: DefaultType;
  readonly owner: string;
}

export interface MembershipDeclaration {
  readonly kind: "membership";
  readonly member: string;
  readonly role: string;
  readonly admin: boolean;
}

export interface RoleDeclaration {
  readonly kind: "role";
  readonly name: string;
  /** What is left out is not managed. */
  readonly settings: Partial<RoleSettings>;
  /** All the roles that it is a member of. Without this, its memberships are not managed. */
  readonly roles?: readonly string[];
  /** In the clear, or hashed as the server stores it. Empty removes the password. */
  readonly password?: string;
  /** The role of this name is to be renamed. */
  readonly formerName?: string;
  /** Only one that is `owned` is dropped when it is no longer declared. */
  readonly tenure: WantedEntity["tenure"];
  /** Whether what it owns then passes to the operator. Otherwise owning anything refuses the drop. */
  readonly reassigns: boolean;
}

export type Declaration =
  PrivilegesDeclaration | DefaultsDeclaration | MembershipDeclaration | RoleDeclaration;
