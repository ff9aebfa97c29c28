import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { MYSQL_SERVERS, useMysql } from "../../support/mysql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import { APP, can, connecting, grant, shown, user, writesDuring } from "./support.ts";

// Faults that users have reported against other tools.
describe.each(MYSQL_SERVERS)("%s", (name) => {
  const server = useMysql(name);
  const onMysql = test.runIf(server.flavor === "mysql");
  const asAdmin = () => stack(connecting(server));
  const asRoot = () => stack(connecting(server, server.root));
  beforeEach(async () => {
    await server.reset();
    await server.sql(`CREATE USER ${APP}; CREATE DATABASE shop`);
  });

  test("ALL on the server is what the server makes of ALL, and settles", async () => {
    await server.sql("CREATE USER twin; GRANT ALL ON *.* TO twin");
    await converge(asRoot(), { all: grant({ privileges: ["ALL"] }) });
    expect(await shown(server)).toEqual(await shown(server, "twin"));
  });

  test("root's own ALL sends no write, and root cannot be planned out of its grant option", async () => {
    const tf = asRoot();
    const own = { user: "root", privileges: ["ALL PRIVILEGES"] };
    const before = await shown(server, "'root'@'%'");
    expect(await writesDuring(server, () => converge(tf, { root: grant({ ...own, grant: true }) }))).toEqual(
      [],
    );
    expect((await tf.tryApply({ root: grant(own) })).output).toContain("would lock the operator out");
    expect(await shown(server, "'root'@'%'")).toEqual(before);
  });

  onMysql("static and dynamic privileges share a block, and each dynamic option is tracked", async () => {
    const tf = asRoot();
    const blocks = {
      mixed: grant({ privileges: ["RELOAD", "BACKUP_ADMIN", "XA_RECOVER_ADMIN"], grant: true }),
    };
    const held = [
      "BACKUP_ADMIN,XA_RECOVER_ADMIN ON *.* WITH GRANT OPTION",
      "RELOAD ON *.* WITH GRANT OPTION",
    ];
    await converge(tf, blocks);
    expect(await shown(server)).toEqual(held);
    await server.sql(`REVOKE BACKUP_ADMIN ON *.* FROM ${APP}; GRANT BACKUP_ADMIN ON *.* TO ${APP}`);
    expect((await converge(tf, blocks)).changes).toEqual({ mixed: "update" });
    expect(await shown(server)).toEqual(held);
  });

  test.each(["shop", "*"])("destroying ALL with its grant option on %s leaves no row", async (database) => {
    const tf = asRoot();
    await server.sql(`GRANT SELECT ON other.* TO ${APP}`);
    await converge(tf, { all: grant({ database, privileges: ["ALL"], grant: true }) });
    await converge(tf, {});
    expect(await shown(server)).toEqual(["SELECT ON other.*"]);
    expect(await server.sql("SELECT Db FROM mysql.db WHERE User = 'app'")).toEqual([{ Db: "other" }]);
  });

  test("removing only the grant option is one REVOKE GRANT OPTION", async () => {
    const tf = asAdmin();
    const values = { database: "shop", privileges: ["SELECT"] };
    await converge(tf, { main: grant({ ...values, grant: true }) });
    expect(await writesDuring(server, () => converge(tf, { main: grant(values) }))).toEqual([
      "REVOKE GRANT OPTION ON `shop`.* FROM `app`@`%`",
    ]);
  });

  test("the grant option belongs to one database, and not to its neighbour", async () => {
    await converge(asAdmin(), {
      shop: grant({ database: "shop", privileges: ["SELECT"], grant: true }),
      other: grant({ database: "other", privileges: ["SELECT"] }),
    });
    expect(await shown(server)).toEqual(["SELECT ON other.*", "SELECT ON shop.* WITH GRANT OPTION"]);
  });

  test("a destroy succeeds after part of the grant was revoked by hand", async () => {
    const tf = asAdmin();
    await converge(tf, { main: grant({ database: "shop", privileges: ["SELECT", "INSERT"] }) });
    await server.sql(`REVOKE SELECT ON shop.* FROM ${APP}`);
    await converge(tf, {});
    expect(await shown(server)).toEqual([]);
  });

  test("removing one of two blocks on a scope leaves the other's privilege", async () => {
    const tf = asAdmin();
    const reads = grant({ database: "shop", privileges: ["SELECT"], authoritative: false });
    await converge(tf, {
      reads,
      writes: grant({ database: "shop", privileges: ["INSERT"], authoritative: false }),
    });
    await converge(tf, { reads });
    expect(await shown(server)).toEqual(["SELECT ON shop.*"]);
  });

  test("a limited admin edits a global grant by its difference", async () => {
    const tf = asAdmin();
    await converge(tf, { main: grant({ privileges: ["SELECT", "PROCESS"] }) });
    expect(
      await writesDuring(server, () => converge(tf, { main: grant({ privileges: ["SELECT", "RELOAD"] }) })),
    ).toEqual(["GRANT RELOAD ON *.* TO `app`@`%`", "REVOKE PROCESS ON *.* FROM `app`@`%`"]);
  });

  test("a change of plugin alters the user in place, and its grants and password stay", async () => {
    const [from, to] =
      server.flavor === "mysql"
        ? ["sha256_password", "caching_sha2_password"]
        : ["unix_socket", "mysql_native_password"];
    const tf = asAdmin();
    const blocks = (auth_plugin: string, plaintext_password: string | null) => ({
      etl: user({ user: "etl", auth_plugin, plaintext_password }),
      reads: grant({ user: "etl", database: "shop", privileges: ["SELECT"] }, "etl"),
    });
    await converge(tf, blocks(from, server.flavor === "mysql" ? "etl-password" : null));
    expect((await converge(tf, blocks(to, "etl-password"))).changes).toEqual({ etl: "update" });
    expect(await server.sql("SELECT plugin FROM mysql.user WHERE User = 'etl'")).toEqual([{ plugin: to }]);
    expect(await can(server, { username: "etl", password: "etl-password" }, "USE shop")).toBe(true);
  });

  test("one privilege revoked by hand is seen, and restored", async () => {
    const tf = asAdmin();
    const blocks = { main: grant({ database: "shop", privileges: ["SELECT", "INSERT", "UPDATE"] }) };
    await converge(tf, blocks);
    await server.sql(`REVOKE INSERT ON shop.* FROM ${APP}`);
    expect(await writesDuring(server, () => converge(tf, blocks))).toEqual([
      "GRANT INSERT ON `shop`.* TO `app`@`%`",
    ]);
  });

  onMysql("the master user gains ROLE_ADMIN, and never loses its other rights", async () => {
    await server.sql("REVOKE ROLE_ADMIN ON *.* FROM admin");
    const before = await shown(server, "admin");
    const tf = asAdmin();
    const values = { user: "admin", privileges: ["ROLE_ADMIN"] };
    expect((await tf.tryApply({ more: grant(values) })).output).toContain("authoritative = false");
    await converge(tf, { more: grant({ ...values, authoritative: false }) });
    expect(await shown(server, "admin")).toEqual([...before, "ROLE_ADMIN ON *.*"].sort());
    await converge(tf, {});
    expect(await shown(server, "admin")).toEqual(before);
  });

  test("a role is granted beside the platform's own, which stays", async () => {
    await server.sql(
      `CREATE ROLE cloudiamgroup, reader; GRANT cloudiamgroup TO ${APP}; GRANT reader TO admin WITH ADMIN OPTION`,
    );
    const tf = asAdmin();
    await converge(tf, { main: grant({ roles: ["reader"], authoritative: false }) });
    expect((await shown(server)).join()).toBe("cloudiamgroup,reader");
    await converge(tf, {});
    expect(await shown(server)).toEqual(["cloudiamgroup"]);
  });

  describe.runIf(server.flavor === "mysql")("with partial revokes", () => {
    beforeEach(async () => {
      await server.sql("SET GLOBAL partial_revokes = ON; REVOKE INSERT ON mysql.* FROM admin");
    });

    test("a privilege that the operator cannot revoke is named, and stays in the state", async () => {
      await server.sql(`GRANT INSERT ON *.* TO ${APP}`);
      const tf = asAdmin();
      await converge(tf, { main: grant({ privileges: ["INSERT", "PROCESS"] }) });
      const { errors } = await tf.tryApply({});
      expect(errors[0]?.summary).toContain("partially revoked from itself");
      expect(errors[0]?.detail).toContain("REVOKE INSERT ON *.*");
      expect(Object.keys(await tf.state())).toEqual(["main"]);
      expect(await shown(server)).toEqual(["INSERT ON *.*"]);
    });

    test("grants converge around restrictions, and a destroy makes no new one", async () => {
      const tf = asAdmin();
      const global = grant({ privileges: ["SELECT", "INSERT"] });
      await converge(tf, { global });
      await server.sql(`REVOKE SELECT ON shop.* FROM ${APP}`);
      await expectSettled(tf, { global });

      const { output } = await converge(tf, {
        global,
        shop: grant({ database: "shop", privileges: ["SELECT"] }),
      });
      expect(output).toContain("lifts the partial revoke");
      expect(await shown(server)).toEqual([
        "REVOKE INSERT ON mysql.*",
        "SELECT ON shop.*",
        "SELECT, INSERT ON *.*",
      ]);
      await converge(tf, { global });
      expect(await shown(server)).toEqual(["REVOKE INSERT ON mysql.*", "SELECT, INSERT ON *.*"]);
    });
  });

  test.each(["ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ANSI,PAD_CHAR_TO_FULL_LENGTH", "TRADITIONAL"])(
    "the result is the same under sql_mode '%s'",
    async (mode) => {
      await server.sql("SET GLOBAL sql_mode = ?, GLOBAL autocommit = 0, GLOBAL sql_select_limit = 1", [mode]);
      // The rig's own reset reads lists.
      onTestFinished(async () => void (await server.sql("SET GLOBAL sql_select_limit = DEFAULT")));
      const login = { username: `o'"\\\`x`, password: `p'"\\$\{x}` };
      await converge(asAdmin(), {
        odd: user({ user: login.username, plaintext_password: login.password }),
        reads: grant({ user: login.username, database: "shop", privileges: ["SELECT"] }, "odd"),
      });
      expect(await can(server, login, "USE shop")).toBe(true);
    },
  );

  test("each routine is a scope of its own, by kind and by name in any case", async () => {
    await server.sql(`CREATE PROCEDURE shop.Refund() SELECT 1; CREATE PROCEDURE shop.ship() SELECT 1;
      CREATE FUNCTION shop.ship() RETURNS INT DETERMINISTIC RETURN 1`);
    const privileges = ["EXECUTE"];
    await converge(asAdmin(), {
      refund: grant({ database: "PROCEDURE shop.Refund", privileges }),
      ship: grant({ database: "procedure shop", table: "SHIP", privileges }),
      cost: grant({ database: "FUNCTION shop.ship", privileges: ["ALL"] }),
    });
    expect(await shown(server)).toEqual([
      "EXECUTE ON PROCEDURE shop.refund",
      "EXECUTE ON PROCEDURE shop.ship",
      "EXECUTE, ALTER ROUTINE ON FUNCTION shop.ship",
    ]);
  });

  test("a grant leaves the account's TLS requirement alone", async () => {
    await converge(asAdmin(), {
      etl: user({ user: "etl", tls_option: "SSL" }),
      reads: grant({ user: "etl", privileges: ["SELECT"] }, "etl"),
    });
    expect(await server.sql("SELECT ssl_type FROM mysql.user WHERE User = 'etl'")).toEqual([
      { ssl_type: "ANY" },
    ]);
  });

  test("a user's default role is untouched by its grants, and by one more role", async () => {
    await server.sql(`CREATE ROLE reader, writer; GRANT reader TO ${APP}; GRANT writer TO root WITH ADMIN OPTION;
      SET DEFAULT ROLE reader ${server.flavor === "mysql" ? "TO" : "FOR"} ${APP}`);
    const tf = asRoot();
    const reads = grant({ database: "shop", privileges: ["SELECT"] });
    await converge(tf, { reads, roles: grant({ roles: ["reader"] }) });
    expect((await converge(tf, { reads, roles: grant({ roles: ["reader", "writer"] }) })).changes).toEqual({
      roles: "update",
    });
    const [rows] = await (await server.login("app")).query("SELECT CURRENT_ROLE() role");
    expect(rows).toEqual([{ role: expect.stringContaining("reader") }]);
  });

  test("editing a list never revokes a privilege that stays", async () => {
    const tf = asAdmin();
    await converge(tf, { main: grant({ database: "shop", privileges: ["SELECT", "INSERT"] }) });
    const edit = () => converge(tf, { main: grant({ database: "shop", privileges: ["SELECT", "UPDATE"] }) });
    expect(await writesDuring(server, edit)).toEqual([
      "GRANT UPDATE ON `shop`.* TO `app`@`%`",
      "REVOKE INSERT ON `shop`.* FROM `app`@`%`",
    ]);
  });
});
