import { type Fact, fact, type Ref, ref } from "../../engine/model.ts";
import type { Declaration } from "./declaration.ts";
import { PUBLIC, quoteName } from "./names.ts";

/** Held on a role. Its option is ADMIN OPTION. */
export const MEMBER = "MEMBER";
/** Held on the contents of a database, by a role that owns any of them. */
export const OWNERSHIP = "OWNERSHIP";

/** The unit of what all databases share: roles, memberships, and grants on databases. Others are databases. */
export const CLUSTER = "";

export function unitOf(declared: Declaration): string {
  if (declared.kind === "role" || declared.kind === "membership") return CLUSTER;
  return declared.type === "database" ? CLUSTER : declared.database;
}

export function roleRef(name: string): Ref {
  return ref("role", name);
}

export function roleName({ path: [name = ""] }: Ref): string {
  return name;
}

/** The ACL that new objects of a kind get. An empty schema stands for the whole database. */
export function defaultsRef(database: string, schema: string, owner: string, kind: string): Ref {
  return ref("defaults", database, schema, owner, kind);
}

/** The schema in which an object's name is looked up, if it has one. */
export function schemaOf({ kind, path }: Ref): Ref | undefined {
  return ["table", "sequence", "routine"].includes(kind) ? ref("schema", ...path.slice(0, 2)) : undefined;
}

export function membership(role: string, member: string, option = false): Fact {
  return fact(roleRef(role), roleRef(member), MEMBER, { option });
}

export function withOption({ on, to, name, column }: Fact, option: boolean): Fact {
  return fact(on, to, name, { column, option });
}

export function granteeSql(grantee: Ref): string {
  return roleName(grantee) === PUBLIC ? "PUBLIC" : quoteName(roleName(grantee));
}

export function keywordOf({ kind }: Ref): string {
  return kind.replaceAll("_", " ").toUpperCase();
}

/** An object's name within its database. A routine's argument types are in the server's own spelling. */
export function objectSql({ kind, path }: Ref): string {
  const [, schema = "", name = "", args] = path;
  if (kind === "routine")
    return `${quoteName(schema)}.${quoteName(name)}${args === undefined ? "" : `(${args})`}`;
  return (kind === "database" ? path : path.slice(1)).map(quoteName).join(".");
}
