import type { Values } from "../../../src/schema/value.ts";
import type { MysqlServer } from "../../support/mysql.ts";
import type { Block, Options } from "../../support/stack.ts";

export type Login = { readonly username: string; readonly password: string };

export const APP = "'app'@'%'";

export function connecting(server: MysqlServer, login: Login = server.admin, more: Values = {}): Options {
  return { provider: { mysql: { endpoint: server.endpoint, ...login, ...more } } };
}

/** A `mysql_grant`, for `app` unless the values name a role or another user. */
export function grant(values: Values, ...dependsOn: string[]): Block {
  return {
    type: "mysql_grant",
    values: values.role ? values : { user: "app", host: "%", ...values },
    dependsOn,
  };
}

export function user(values: Values = {}): Block {
  return { type: "mysql_user", values: { user: "app", host: "%", ...values } };
}

export function defaultRoles(roles: string[], ...dependsOn: string[]): Block {
  return { type: "mysql_default_roles", values: { user: "app", host: "%", roles }, dependsOn };
}

/** SHOW GRANTS, without what differs between servers: quotes, the grantee, hashes and the line for no privilege. */
export async function shown(server: MysqlServer, account = APP): Promise<string[]> {
  const lines = (await server.grants(account)).map((line) =>
    line
      .replace(/ (TO|FROM|FOR) `[^`]*`(@`[^`]*`)?( IDENTIFIED BY PASSWORD '[^']*')?/, "")
      .replaceAll("@`%`", "")
      .replace(/[`"]/g, "")
      .replace(/^GRANT /, ""),
  );
  return lines.filter((line) => line !== "USAGE ON *.*").sort();
}

/** The statements that wrote during some work. */
export async function writesDuring(server: MysqlServer, work: () => Promise<unknown>): Promise<string[]> {
  const statements = (await server.statementsDuring(work)).flatMap((sent) => sent.split(";\n"));
  return statements
    .filter((sql) => /^(GRANT|REVOKE|CREATE|ALTER|DROP|SET DEFAULT)/.test(sql))
    .map((sql) => sql.replace(/;$/, ""));
}

/** Whether a new session can run a statement. */
export async function can(server: MysqlServer, { username, password }: Login, sql: string): Promise<boolean> {
  try {
    await (await server.login(username, password)).query(sql);
    return true;
  } catch (error) {
    if ((error as { sqlState?: string }).sqlState) return false;
    throw error;
  }
}
