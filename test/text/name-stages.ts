import type { TestContext } from "vitest";
import { startDatabricks } from "../../src/sandbox/databricks/index.ts";
import { CONSUMER } from "../../src/sandbox/lakeformation/index.ts";
import type { Data } from "../conformance/policy-stage.ts";
import * as adls from "../platforms/adls/support.ts";
import * as databricks from "../platforms/databricks/support.ts";
import * as lakeformation from "../platforms/lakeformation/support.ts";
import * as mysql from "../platforms/mysql/support.ts";
import * as postgresql from "../platforms/postgresql/support.ts";
import * as unity from "../platforms/unity-catalog/support.ts";
import type { MysqlServer } from "../support/mysql.ts";
import type { PostgresqlServer } from "../support/postgresql.ts";
import type { Block, Options } from "../support/stack.ts";
import { ODD_NAMES } from "./odd-names.ts";

/** For each odd name that a platform allows, a principal and an object that bear it, with no grant yet. */
export interface NameStage {
  readonly platform: string;
  readonly options: Options;
  /** The same connection, for a command. */
  readonly env: Readonly<Record<string, string>>;
  readonly names: readonly string[];
  /** Those that the vendor's resource has no way to say. */
  readonly beyondTerraform?: readonly string[];
  /** The object that holds all the others, as `KIND:NAME`. */
  readonly container: string;
  block(name: string): Block;
  line(name: string): Data & { readonly to: string; readonly on: string };
  /** The names whose grant the server itself holds. */
  held(): Promise<string[]>;
}

/** A name as docs/policy.md says to write it. */
function written(name: string, separator = ""): string {
  const special = (character: string) => /[*\\]/.test(character) || character === separator;
  return [...name]
    .map(
      (character, at) => (special(character) || (at === 0 && /\s/.test(character)) ? "\\" : "") + character,
    )
    .join("");
}

const allBut = (forbidden: RegExp) => ODD_NAMES.filter((name) => !forbidden.test(name));
const quotedBy = (mark: string) => (name: string) => mark + name.replaceAll(mark, mark + mark) + mark;

/** A user, a database, a table and a column. */
export async function mysqlNames(server: MysqlServer): Promise<NameStage> {
  const names = allBut(/😀/);
  const quoted = quotedBy("`");
  const userOf = (name: string) => name.trim();
  await server.reset();
  for (const name of names) {
    const it = quoted(name);
    await server.sql(
      `CREATE USER ${quoted(userOf(name))}@\`%\`; CREATE DATABASE ${it}; CREATE TABLE ${it}.${it} (${it} INT)`,
    );
  }
  const privileges = (name: string) => ["INSERT", `SELECT (${quoted(name)})`];
  const { username, password } = server.admin;
  return {
    platform: "mysql",
    options: mysql.connecting(server),
    env: { MYSQL_ENDPOINT: server.endpoint, MYSQL_USERNAME: username, MYSQL_PASSWORD: password },
    names,
    beyondTerraform: ["*", "function x", "`ticked`", " lead", "\ufeffmark"],
    container: "table:*.*",
    block: (name) =>
      mysql.grant({ user: userOf(name), database: name, table: name, privileges: privileges(name) }),
    line: (name) => ({
      to: `${written(userOf(name))}@%`,
      on: `table:${written(name, ".")}.${written(name, ".")}`,
      privileges: privileges(name),
    }),
    async held() {
      const rows = await server.sql(`SELECT HEX(User) user, HEX(Db) db, HEX(Table_name) t, HEX(Column_name) c
        FROM mysql.columns_priv JOIN mysql.tables_priv USING (Host, User, Db, Table_name)
        WHERE Host = '%' AND Table_priv = 'Insert'`);
      const hex = (name: string) => Buffer.from(name).toString("hex").toUpperCase();
      return names.filter((name) =>
        rows.some(
          ({ user, db, t, c }) => user === hex(userOf(name)) && [db, t, c].every((n) => n === hex(name)),
        ),
      );
    },
  };
}

/** A role, a schema, a table and a column, all in one odd database. */
export async function postgresqlNames(server: PostgresqlServer): Promise<NameStage> {
  const names = ODD_NAMES;
  const quoted = quotedBy('"');
  const database = `a "d'b" \\ =é/%2f.*`;
  await server.reset();
  await server.sql(`CREATE DATABASE ${quoted(database)} STRATEGY file_copy`);
  const created = names
    .map(quoted)
    .map((it) => `CREATE ROLE ${it}; CREATE SCHEMA ${it}; CREATE TABLE ${it}.${it} (${it} int)`);
  await server.sql(created.join(";"), database);
  const { host, port, root } = server;
  return {
    platform: "postgresql",
    options: postgresql.connecting(server, root),
    env: {
      PGHOST: host,
      PGPORT: `${port}`,
      PGUSER: root.username,
      PGPASSWORD: root.password,
      PGSSLMODE: "disable",
    },
    names,
    container: `table:${written(database, ".")}.*.*`,
    block: (name) =>
      postgresql.grant({
        role: name,
        database,
        schema: name,
        object_type: "column",
        objects: [name],
        columns: [name],
      }),
    line: (name) => ({
      to: written(name),
      on: `table:${[database, name, name].map((part) => written(part, ".")).join(".")}`,
      privileges: [`SELECT (${quoted(name)})`],
    }),
    async held() {
      const found = await server.column(
        `SELECT rolname FROM pg_attribute, aclexplode(attacl), pg_roles, pg_class c, pg_namespace n
         WHERE pg_roles.oid = grantee AND c.oid = attrelid AND n.oid = relnamespace
           AND rolname = attname AND rolname = relname AND rolname = nspname`,
        database,
      );
      return names.filter((name) => found.includes(name));
    },
  };
}

async function withGroups({ onTestFinished }: TestContext) {
  const server = await startDatabricks({ login: "admin" });
  onTestFinished(server.close);
  for (const name of ODD_NAMES) server.handle.addPrincipal({ kind: "group", name });
  const fast = { rate_limit: 10_000 };
  const env = { ...server.env, DATABRICKS_RATE_LIMIT: "10000" };
  return { handle: server.handle, options: databricks.connecting(server, "admin", fast), env };
}

/** A group and a folder. */
export async function databricksNames(context: TestContext): Promise<NameStage> {
  const { handle, ...connection } = await withGroups(context);
  const folderOf = (name: string) => name.replace("/", "-");
  for (const name of ODD_NAMES) handle.addObject({ type: "directories", name: `/Odd/${folderOf(name)}` });
  const levels = (name: string) => handle.permissions(handle.objectAt(`/Odd/${folderOf(name)}`));
  return {
    platform: "databricks",
    ...connection,
    names: ODD_NAMES,
    container: "directory:/Odd",
    block: (name) => ({
      type: "databricks_permissions",
      values: {
        directory_path: `/Odd/${folderOf(name)}`,
        access_control: [{ group_name: name, permission_level: "CAN_READ" }],
      },
    }),
    line: (name) => ({
      to: `${name.includes("@") ? "group:" : ""}${written(name)}`,
      on: `directory:/Odd/${written(folderOf(name))}`,
      privileges: ["CAN_READ"],
    }),
    held: async () => ODD_NAMES.filter((name) => Object.hasOwn(levels(name), name)),
  };
}

/** A group, and a table where the name has no space, dot, slash or control. */
export async function unityNames(context: TestContext): Promise<NameStage> {
  const { handle, ...connection } = await withGroups(context);
  // Backticks and spaces around a name are taken for its spelling, as they are in SQL.
  const names = allBut(/^[\s`]/);
  const partOf = (name: string) => (/[ ./\p{Cc}]/u.test(name) ? `t${ODD_NAMES.indexOf(name)}` : name);
  const tableOf = (name: string) => ({ type: "table", name: `main.odd.${partOf(name)}` }) as const;
  handle.addSecurable({ type: "schema", name: "main.odd", owner: databricks.ADMIN });
  for (const name of ODD_NAMES) handle.addSecurable(tableOf(name));
  return {
    platform: "unity-catalog",
    ...connection,
    names,
    container: "schema:main.odd",
    block: (name) => unity.grant(tableOf(name), name, ["SELECT"]),
    line: (name) => ({
      to: written(name),
      on: `table:main.odd.${written(partOf(name))}`,
      privileges: ["SELECT"],
    }),
    held: async () => ODD_NAMES.filter((name) => Object.hasOwn(handle.grants(tableOf(name)), name)),
  };
}

/** A directory. A principal is an object id. */
export async function adlsNames({ onTestFinished }: TestContext): Promise<NameStage> {
  const names = allBut(/[/\\\p{Cc}]/u);
  const sandbox = await adls.sandbox({}, onTestFinished);
  const entry = `group:${adls.ANALYSTS}:r-x`;
  for (const name of names) sandbox.lake.addDirectory(`${adls.FS}/${name}`);
  return {
    platform: "adls",
    options: adls.withKey(sandbox),
    env: sandbox.env,
    names,
    container: `path:${adls.FS}`,
    block: (name) => adls.acl(name, entry),
    line: (name) => ({
      to: `group:${adls.ANALYSTS}`,
      on: `path:${adls.FS}/${written(name)}`,
      privileges: ["r-x"],
    }),
    held: async () => names.filter((name) => sandbox.lake.acl(`${adls.FS}/${name}`).includes(entry)),
  };
}

/** A table and a column, for a role with all the punctuation that IAM allows. Glue takes any one line. */
export async function lakeFormationNames(context: TestContext): Promise<NameStage> {
  const names = allBut(/(?!\t)\p{Cc}/u);
  const { lake, stored } = await lakeformation.rig(context);
  const { arn: principal } = lake.console.addIdentity({ account: CONSUMER, name: "a+=,.@-_", path: "/*|%/" });
  const database = `o'd"d\\é|%2f`;
  lake.console.addDatabase({ catalog: CONSUMER, database });
  for (const name of names)
    lake.console.addTable({ catalog: CONSUMER, database, table: name, columns: [name, "id"] });
  const selection = (name: string) => ({ database_name: database, name, column_names: [name] });
  return {
    platform: "lakeformation",
    options: lakeformation.connecting(lake),
    env: lake.env,
    names,
    container: `database:${written(database)}`,
    block: (name) => lakeformation.grant(["SELECT"], { principal, table_with_columns: [selection(name)] }),
    line: (name) => ({
      to: written(principal),
      on: `table:${written(database)}.${written(name, ".")}`,
      privileges: [`SELECT(${quotedBy('"')(name)})`],
    }),
    async held() {
      const tables = stored(principal).map(({ resource }) => resource.TableWithColumns);
      return names.filter((name) => tables.some((it) => it?.Name === name && `${it.ColumnNames}` === name));
    },
  };
}
