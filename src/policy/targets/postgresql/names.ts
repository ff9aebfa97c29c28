/** A policy's names for the platform's roles and objects, and back. */
import { type Ref, ref } from "../../../engine/model.ts";
import { PUBLIC } from "../../../platforms/postgresql/names.ts";
import { parseSignature } from "../../../platforms/postgresql/signature.ts";

export const EVERYBODY = "PUBLIC";

/** The roles of the server itself, and of RDS, Azure, Cloud SQL and AlloyDB. */
const RESERVED =
  /^(PUBLIC|postgres|pg_.*|rds(_\w+|\w*admin)|azure_(pg_admin|superuser)|azuresu|(cloudsql|alloydb)\w+)$/s;
const SYSTEM_DATABASES =
  /^(template[01]|rdsadmin|azure_(maintenance|sys)|cloudsqladmin|alloydb(admin|metadata))$/;
const SYSTEM_SCHEMAS = /^(pg_|information_schema$)/;
const IN_A_SCHEMA = ["table", "sequence", "routine"];

/** A role may be called "Public". It is then written in quotes, so that it is never taken for everybody. */
const LIKE_PUBLIC = /^("*)public\1$/i;

export function principalOf(role: string): string {
  if (role === PUBLIC) return EVERYBODY;
  return LIKE_PUBLIC.test(role) ? `"${role}"` : role;
}

export function roleOf(principal: string): string {
  if (!LIKE_PUBLIC.test(principal)) return principal;
  return principal.startsWith('"') ? principal.slice(1, -1) : PUBLIC;
}

export function isReserved(principal: string): boolean {
  return RESERVED.test(principal);
}

/** Whether it is, or is in, a database or a schema that the server keeps for itself. */
export function isSystem({ kind, path: [database = "", schema = ""] }: Ref): boolean {
  const hasSchema = kind === "schema" || IN_A_SCHEMA.includes(kind);
  return (kind !== "role" && SYSTEM_DATABASES.test(database)) || (hasSchema && SYSTEM_SCHEMAS.test(schema));
}

/** A routine's last part has its argument types. Defaults are held on their schema, or their database. */
export function objectOf(on: Ref): Ref {
  const [database = "", schema = "", name = "", args] = on.path;
  if (on.kind === "routine")
    return ref(on.kind, database, schema, args === undefined ? name : `${name}(${args})`);
  if (on.kind !== "defaults") return on;
  return schema ? ref("schema", database, schema) : ref("database", database);
}

export function parents({ kind, path: [database = "", schema = "", last = ""] }: Ref): Ref[] {
  if (kind === "role" || kind === "database") return [];
  return [
    ref("database", database),
    ...(IN_A_SCHEMA.includes(kind) ? [ref("schema", database, schema)] : []),
    // A bare name stands for all its overloads.
    ...(kind === "routine" ? [ref(kind, database, schema, parseSignature(last).name)] : []),
  ];
}
