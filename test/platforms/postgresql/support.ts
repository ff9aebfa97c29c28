import type { Values } from "../../../src/schema/value.ts";
import type { Login, PostgresqlServer } from "../../support/postgresql.ts";
import type { Block, Options } from "../../support/stack.ts";

export function connecting(
  server: PostgresqlServer,
  login: Login = server.admin,
  more: Values = {},
): Options {
  return {
    provider: { postgresql: { host: server.host, port: server.port, ...login, sslmode: "disable", ...more } },
  };
}

/**
 * The database `shop`, whose schema `sales` has tables `a` and `b`, and a role `app`. All belong to `owner`,
 * which the admin has created, and is no member of.
 */
export async function openShop(server: PostgresqlServer): Promise<void> {
  await server.reset();
  await server.sql("SET ROLE admin; CREATE ROLE owner; CREATE ROLE app; RESET ROLE");
  await server.sql("CREATE DATABASE shop OWNER owner STRATEGY file_copy");
  await asOwner(
    server,
    "CREATE SCHEMA sales; CREATE TABLE sales.a (id int, note text); CREATE TABLE sales.b (id int)",
  );
}

export async function asOwner(server: PostgresqlServer, sql: string): Promise<void> {
  await server.sql(`SET ROLE owner; ${sql}; RESET ROLE`, "shop");
}

/** A `postgresql_grant` for `app` on the tables of `sales`, unless the values say otherwise. */
export function grant(values: Values, ...dependsOn: string[]): Block {
  const usual = {
    role: "app",
    database: "shop",
    schema: "sales",
    object_type: "table",
    privileges: ["SELECT"],
  };
  return { type: "postgresql_grant", values: { ...usual, ...values }, dependsOn };
}

export function defaults(values: Values): Block {
  return { ...grant({ owner: "owner", ...values }), type: "postgresql_default_privileges" };
}

export function role(name: string, values: Values = {}, ...dependsOn: string[]): Block {
  return { type: "postgresql_role", values: { name, ...values }, dependsOn };
}

export function member(name: string, of: string, values: Values = {}, ...dependsOn: string[]): Block {
  return { type: "postgresql_grant_role", values: { role: name, grant_role: of, ...values }, dependsOn };
}

/** What a role is granted on a relation of `sales`, with a star for a grant option. */
export function heldOn(server: PostgresqlServer, relation: string, grantee = "app"): Promise<unknown[]> {
  return server.column(
    `SELECT DISTINCT privilege_type || CASE WHEN is_grantable THEN '*' ELSE '' END
     FROM pg_class, aclexplode(relacl) WHERE oid = 'sales.${relation}'::regclass AND grantee = '${grantee}'::regrole ORDER BY 1`,
    "shop",
  );
}

/** Every row of `pg_auth_members` for a member, in full. */
export function membershipsOf(server: PostgresqlServer, name: string): Promise<unknown[]> {
  return server.column(`SELECT roleid::regrole || ' ' || (to_jsonb(m) - 'oid' - 'roleid' - 'member')::text
    FROM pg_auth_members m WHERE member = '${name}'::regrole ORDER BY 1`);
}

export async function holds(
  server: PostgresqlServer,
  condition: string,
  database = "shop",
): Promise<unknown> {
  return (await server.column(`SELECT ${condition}`, database))[0];
}

/** The statements that wrote during some work, without those by which the admin borrows a role. */
export async function writesDuring(
  server: PostgresqlServer,
  work: () => Promise<unknown>,
): Promise<string[]> {
  const statements = (await server.requestsDuring(work)).flatMap((sent) => sent.split(";\n"));
  return statements.filter(
    (sql) => /^(GRANT|REVOKE|CREATE|ALTER|DROP|REASSIGN)/.test(sql) && !/^\w+ "owner" \w+ "admin"/.test(sql),
  );
}

/** Whether a new session can run a statement. */
export async function can(
  server: PostgresqlServer,
  login: Login,
  sql = "SELECT",
  database = "shop",
): Promise<boolean> {
  try {
    await (await server.login(login, database)).query(sql);
    return true;
  } catch (error) {
    if ((error as { severity?: string }).severity) return false;
    throw error;
  }
}
