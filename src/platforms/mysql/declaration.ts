/** A name without a host is a role: on MySQL the account `name@%`, and on MariaDB a thing of its own. */
export interface AccountName {
  readonly user: string;
  readonly host: string | null;
}

export type Target =
  | { readonly level: "global" }
  | { readonly level: "database"; readonly database: string }
  | { readonly level: "table" | "procedure" | "function"; readonly database: string; readonly name: string }
  | { readonly level: "proxy"; readonly account: AccountName };

export type Level = Target["level"];

/** Upper case, with single spaces. A column's name is in lower case. */
export interface Privilege {
  readonly name: string;
  readonly column?: string;
}

interface Grants {
  readonly grantee: AccountName;
  /** Whether it owns all that the grantee holds of its kind, or only what it lists. */
  readonly authoritative: boolean;
}

export interface PrivilegesDeclaration extends Grants {
  readonly kind: "privileges";
  readonly target: Target;
  /** May hold ALL, and GRANT OPTION. */
  readonly privileges: readonly Privilege[];
  readonly grantable: boolean;
}

export interface RolesDeclaration extends Grants {
  readonly kind: "roles" | "default-roles";
  readonly roles: readonly string[];
  readonly grantable: boolean;
}

/** At most one of `password` and `hashHex`. */
export interface Credentials {
  readonly password?: string;
  readonly hashHex?: string;
  /** Dual passwords: keep the present one as a second, or drop that second one. */
  readonly oldPassword?: "retain" | "discard";
}

/** What is left out is not managed. */
export interface AccountSettings {
  readonly plugin?: string;
  /** See `canonicalRequirement`. */
  readonly require?: string;
  readonly max_user_connections?: string;
  readonly max_statement_time?: string;
  readonly locked?: "yes" | "no";
}

export interface UserDeclaration {
  /** A `password` declaration edits an account that is somebody else's. */
  readonly kind: "user" | "password";
  readonly account: AccountName;
  readonly settings: AccountSettings;
  readonly credentials?: Credentials;
  /** A password that has not changed. It is written only if the account has none, as after being made anew. */
  readonly standingPassword?: string;
  readonly entra?: { readonly type: string; readonly identity: string };
}

export interface RoleDeclaration {
  readonly kind: "role";
  readonly name: string;
}

export interface DatabaseDeclaration {
  readonly kind: "database";
  readonly name: string;
  readonly charset?: string;
  readonly collation?: string;
}

export type Declaration =
  PrivilegesDeclaration | RolesDeclaration | UserDeclaration | RoleDeclaration | DatabaseDeclaration;
