import { beforeEach, describe, expect, test } from "vitest";
import type { Values } from "../../../src/schema/value.ts";
import { MYSQL_SERVERS, useMysql } from "../../support/mysql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import { APP, can, connecting, grant, shown, user, writesDuring } from "./support.ts";

describe.each(MYSQL_SERVERS)("%s", (name) => {
  const server = useMysql(name);
  const isMysql = server.flavor === "mysql";
  const asAdmin = () => stack(connecting(server));
  const logsIn = (password: string) => can(server, { username: "app", password }, "SELECT 1");
  const account = async (columns: string) =>
    (await server.sql(`SELECT ${columns} FROM mysql.user WHERE User = 'app'`))[0];
  beforeEach(() => server.reset());

  test.runIf(isMysql)("a name may have 32 characters and a password 256 bytes, and no more", async () => {
    const sized = (name: number, password: number) =>
      user({ user: "é".repeat(name), plaintext_password: "x".repeat(password) });
    const { output } = await asAdmin().plan({ name: sized(33, 8), password: sized(8, 257) });
    expect(output).toContain("MySQL allows 32 characters");
    expect(output).toContain("MySQL allows 256 bytes");
    await converge(asAdmin(), { longest: sized(32, 256) });
    const stored = "SELECT User FROM mysql.user WHERE User LIKE 'é%' AND authentication_string <> ''";
    expect(await server.sql(stored)).toEqual([{ User: "é".repeat(32) }]);
  });

  test("a password is written when its configuration changes, and only then", async () => {
    const tf = asAdmin();
    await converge(tf, { app: user({ plaintext_password: "first" }) });
    expect((await tf.state()).app?.plaintext_password).toMatch(/^a7937b64b8caa58f/);
    await converge(tf, { app: user({ plaintext_password: "second" }) });
    expect([await logsIn("first"), await logsIn("second")]).toEqual([false, true]);

    await server.sql(`ALTER USER ${APP} IDENTIFIED BY 'by-hand'`);
    await converge(tf, { app: user({ plaintext_password: "second", max_user_connections: 5 }) });
    await converge(tf, { app: user() });
    expect([await logsIn("by-hand"), await logsIn("")]).toEqual([true, false]);
    expect(Number((await account("max_user_connections n"))?.n)).toBe(0);
  });

  test("a write-only password is never in the state, and is written when its version changes", async () => {
    const tf = asAdmin();
    await converge(tf, { app: user({ password_wo: "first", password_wo_version: 1 }) });
    await expectSettled(tf, { app: user({ password_wo: "second", password_wo_version: 1 }) });
    await converge(tf, { app: user({ password_wo: "second", password_wo_version: 2 }) });
    expect(await logsIn("second")).toBe(true);
    expect(JSON.stringify(await tf.state())).not.toMatch(/first|second/);
  });

  test("a hash gives the password that made it", async () => {
    await server.sql("CREATE USER model IDENTIFIED BY 'hashed'");
    const [{ plugin, hex } = {}] = await server.sql(
      "SELECT plugin, HEX(authentication_string) hex FROM mysql.user WHERE User = 'model'",
    );
    await converge(asAdmin(), { app: user({ auth_plugin: plugin, auth_string_hex: hex.toLowerCase() }) });
    expect(await logsIn("hashed")).toBe(true);
  });

  test.runIf(isMysql)("an old password is retained, and then discarded", async () => {
    const tf = asAdmin();
    await converge(tf, { app: user({ plaintext_password: "first", retain_old_password: true }) });
    await converge(tf, { app: user({ plaintext_password: "second", retain_old_password: true }) });
    expect([await logsIn("first"), await logsIn("second")]).toEqual([true, true]);
    await converge(tf, { app: user({ plaintext_password: "second", discard_old_password: true }) });
    expect([await logsIn("first"), await logsIn("second")]).toEqual([false, true]);
  });

  test.runIf(isMysql)("a change of plugin that would empty the password is refused", async () => {
    const tf = asAdmin();
    await converge(tf, { app: user({ plaintext_password: "first" }) });
    const { errors } = await tf.tryApply({ app: user({ auth_plugin: "sha256_password" }) });
    expect(errors).toMatchObject([
      { summary: "`app`@`%` would be left without a password", argument: "auth_plugin" },
    ]);
    expect(await logsIn("first")).toBe(true);
  });

  test("a TLS requirement settles in any spelling, and a hand edit of it is drift", async () => {
    const tf = asAdmin();
    const app = user({ tls_option: `subject "/CN=o'brien" and ISSUER '/CN=ca'` });
    await converge(tf, { app });
    expect(String((await account("x509_subject s"))?.s)).toBe("/CN=o'brien");
    await expectSettled(tf, { app: user({ tls_option: "ISSUER '/CN=ca' SUBJECT '/CN=o''brien'" }) });
    await server.sql(`ALTER USER ${APP} REQUIRE NONE`);
    expect((await converge(tf, { app })).changes).toEqual({ app: "update" });
    expect(await account("ssl_type")).toEqual({ ssl_type: "SPECIFIED" });
  });

  test("a limit on statement time is MariaDB's alone", async () => {
    const { errors } = await asAdmin().tryApply({ app: user({ max_statement_time: 0.5 }) });
    if (isMysql) expect(errors).toMatchObject([{ argument: "max_statement_time" }]);
    else expect(Number((await account("max_statement_time t"))?.t)).toBe(0.5);
  });

  test("a generated password settles, logs in, and outlives its block", async () => {
    await server.sql(`CREATE USER ${APP}`);
    const tf = asAdmin();
    await converge(tf, { secret: { type: "mysql_user_password", values: { user: "app", host: "%" } } });
    const password = String((await tf.state()).secret?.plaintext_password);
    await converge(tf, {});
    expect([await logsIn(password), await logsIn("")]).toEqual([true, false]);
  });

  test("a user dropped by hand comes back with its grants", async () => {
    const tf = asAdmin();
    const blocks = { app: user(), reads: grant({ database: "shop", privileges: ["SELECT"] }, "app") };
    await converge(tf, blocks);
    await server.sql(`DROP USER ${APP}`);
    expect((await converge(tf, blocks)).changes).toEqual({ app: "create", reads: "create" });
    expect(await shown(server)).toEqual(["SELECT ON shop.*"]);
  });

  test("dropping a user names the grants that go with it, and is refused while a block declares them", async () => {
    const tf = asAdmin();
    const reads = grant({ database: "shop", privileges: ["SELECT"] });
    await converge(tf, { app: user(), reads });
    await server.sql(`GRANT INSERT ON other.* TO ${APP}`);
    expect((await tf.plan({ reads })).errors[0]?.summary).toContain("access that is still declared");
    expect((await converge(tf, {})).output).toContain("`app`@`%`: INSERT on `other`.*");
  });

  test("renaming a user's block fails the plan and names moved, as the account would be dropped", async () => {
    const tf = asAdmin();
    await converge(tf, { old: user() });
    expect((await tf.tryApply({ renamed: user() })).output).toContain("add a moved block");
    expect(Object.keys(await tf.state())).toEqual(["old"]);
  });

  test.runIf(isMysql)("a role that anybody could log in to is locked again", async () => {
    const tf = asAdmin();
    const blocks = { app: { type: "mysql_role", values: { name: "app" } } };
    await converge(tf, blocks);
    await server.sql(`ALTER USER ${APP} IDENTIFIED BY '' ACCOUNT UNLOCK`);
    await converge(tf, blocks);
    expect(await logsIn("")).toBe(false);
  });

  test("a database is not dropped by an operator who could not see its routines", async () => {
    const tf = asAdmin();
    await converge(tf, { shop: { type: "mysql_database", values: { name: "shop" } } });
    await server.sql(`CREATE PROCEDURE shop.ship() SELECT 1; REVOKE ALL PRIVILEGES, GRANT OPTION FROM admin;
      GRANT SELECT ON mysql.* TO admin; GRANT CREATE, DROP ON shop.* TO admin`);
    expect((await tf.tryApply({})).output).toContain("force_destroy");
    expect(await server.sql("SHOW DATABASES LIKE 'shop'")).toHaveLength(1);
  });

  test("a role is imported, and a user is not taken for one", async () => {
    await server.sql("CREATE ROLE reader; CREATE USER etl IDENTIFIED BY 'secret'");
    const tf = asAdmin();
    const role = (roleName: string) => ({ main: { type: "mysql_role", values: { name: roleName } } });
    expect((await tf.import(role("etl"), "main", "etl")).errors).toHaveLength(1);
    expect((await tf.import(role("reader"), "main", "reader")).errors).toEqual([]);
    await expectSettled(tf, role("reader"));
  });

  test("a database's encoding settles under an alias, and is altered in place", async () => {
    const tf = asAdmin();
    const shop = (values: Values) => ({
      shop: { type: "mysql_database", values: { name: "shop", ...values } },
    });
    await converge(tf, shop({ default_character_set: "UTF8", default_collation: "utf8_bin" }));
    await converge(tf, shop({ default_character_set: "latin1", default_collation: "" }));
    expect(await writesDuring(server, () => converge(tf, shop({})))).toEqual([
      "ALTER DATABASE `shop` CHARACTER SET `utf8mb4` COLLATE `utf8mb4_general_ci`",
    ]);
  });

  test("a database that is hidden from the operator is not taken to be gone", async () => {
    const tf = asAdmin();
    const blocks = { shop: { type: "mysql_database", values: { name: "shop" } } };
    await converge(tf, blocks);
    await server.sql("REVOKE ALL PRIVILEGES, GRANT OPTION FROM admin; GRANT SELECT ON mysql.* TO admin");
    expect((await tf.tryApply(blocks)).output).toContain("cannot tell whether a database exists");
    expect(Object.keys(await tf.state())).toEqual(["shop"]);
  });
});
