import { beforeEach, describe, expect, test } from "vitest";
import { MYSQL_SERVERS, useMysql } from "../../support/mysql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import { APP, can, connecting, defaultRoles, grant, shown, writesDuring } from "./support.ts";

describe.each(MYSQL_SERVERS)("%s", (name) => {
  const server = useMysql(name);
  const onMysql = test.runIf(server.flavor === "mysql");
  const asRoot = () => stack(connecting(server, server.root));
  const onOrders = (...privileges: string[]) => grant({ database: "shop", table: "orders", privileges });
  const columns = async () => {
    const rows = await server.sql(
      "SELECT Column_name c, Column_priv p FROM mysql.columns_priv WHERE Column_priv <> ''",
    );
    return rows.map(({ c, p }) => `${c}: ${p}`).sort();
  };
  beforeEach(async () => {
    await server.reset();
    await server.sql(`CREATE USER ${APP}; CREATE DATABASE shop; CREATE ROLE reader, writer;
      GRANT reader TO root WITH ADMIN OPTION; GRANT writer TO root WITH ADMIN OPTION;
      CREATE TABLE shop.orders (id INT, Total INT, \`a,b\` INT)`);
  });

  test("ALL and its expansion are one meaning", async () => {
    const tf = asRoot();
    await converge(tf, { main: onOrders("all") });
    expect(await shown(server)).toEqual(["ALL PRIVILEGES ON shop.orders"]);
    const rows = await server.sql(
      "SELECT PRIVILEGE_TYPE p FROM information_schema.TABLE_PRIVILEGES WHERE TABLE_NAME = 'orders'",
    );
    await expectSettled(tf, { main: onOrders(...rows.map(({ p }) => p)) });
  });

  test("columns are granted by their real names, and compared without case or order", async () => {
    const tf = asRoot();
    await converge(tf, { main: onOrders("select (TOTAL, id)", "UPDATE(`a,b`)") });
    expect(await columns()).toEqual(["Total: Select", "a,b: Update", "id: Select"]);
    await expectSettled(tf, { main: onOrders("SELECT (id)", "SELECT (total)", "UPDATE (`A,B`)") });
  });

  test("a column granted by hand in two spellings is revoked in both", async () => {
    const tf = asRoot();
    await converge(tf, { main: onOrders("SELECT (id)") });
    await server.sql(
      `GRANT SELECT (TOTAL) ON shop.orders TO ${APP}; GRANT SELECT (total) ON shop.orders TO ${APP}`,
    );
    await converge(tf, { main: onOrders("SELECT (id)") });
    expect(await columns()).toEqual(["id: Select"]);
  });

  test("narrowing a table to columns says that the server revokes first, and restores at once", async () => {
    const tf = asRoot();
    await converge(tf, { main: onOrders("SELECT", "INSERT") });
    const main = onOrders("SELECT (id)", "INSERT");
    expect((await tf.plan({ main })).output).toContain("The next statement restores them");
    const writes = await writesDuring(server, () => converge(tf, { main }));
    expect(writes.map((sql) => sql.replace(/ ON .*/, ""))).toEqual([
      "GRANT SELECT (`id`)",
      "REVOKE SELECT",
      "GRANT SELECT (`id`)",
    ]);
    expect(await shown(server)).toEqual(["SELECT (id), INSERT ON shop.orders"]);
  });

  test("narrowing to a column that is missing loses nothing", async () => {
    const tf = asRoot();
    await converge(tf, { main: onOrders("SELECT") });
    expect((await tf.tryApply({ main: onOrders("SELECT (missing)") })).output).toContain(
      "The column does not exist",
    );
    expect(await shown(server)).toEqual(["SELECT ON shop.orders"]);
  });

  test("others' column grants are restored after a table's revoke, though one of their columns is gone", async () => {
    await server.sql(`GRANT SELECT (id, Total) ON shop.orders TO ${APP}`);
    const tf = asRoot();
    await converge(tf, { main: grant({ ...onOrders("SELECT").values, authoritative: false }) });
    await server.sql("ALTER TABLE shop.orders DROP Total");
    expect((await converge(tf, {})).output).toContain("SELECT (`total`)");
    expect(await columns()).toEqual(["id: Select"]);
  });

  test("moving from a table to its database grants before it revokes", async () => {
    const tf = asRoot();
    await converge(tf, { main: onOrders("SELECT") });
    expect(
      await writesDuring(server, () =>
        converge(tf, { main: grant({ database: "shop", privileges: ["SELECT"] }) }),
      ),
    ).toEqual(["GRANT SELECT ON `shop`.* TO `app`@`%`", "REVOKE SELECT ON `shop`.`orders` FROM `app`@`%`"]);
    expect((await tf.state()).main?.id).toBe("app@%:`shop`:*");
  });

  test("an option never covers what is on its way in or out", async () => {
    const tf = asRoot();
    const on = (privilege: string, option: boolean) => ({
      main: grant({ database: "shop", privileges: [privilege], grant: option }),
    });
    const verbs = async (blocks: ReturnType<typeof on>) =>
      (await writesDuring(server, () => converge(tf, blocks))).map((sql) => sql.replace(/ ON .*`/, ""));
    await converge(tf, on("SELECT", true));
    expect(await verbs(on("INSERT", false))).toEqual([
      "REVOKE GRANT OPTION",
      "GRANT INSERT",
      "REVOKE SELECT",
    ]);
    expect(await verbs(on("SELECT", true))).toEqual([
      "GRANT SELECT",
      "REVOKE INSERT",
      "GRANT USAGE WITH GRANT OPTION",
    ]);
  });

  test("an empty list holds nothing, and keeps it so", async () => {
    const tf = asRoot();
    const blocks = { none: grant({ database: "shop", privileges: [] }), noRoles: grant({ roles: [] }) };
    await converge(tf, blocks);
    await server.sql(`GRANT SELECT ON shop.* TO ${APP} WITH GRANT OPTION; GRANT reader TO ${APP}`);
    expect((await converge(tf, blocks)).changes).toEqual({ none: "update", noRoles: "update" });
    expect(await shown(server)).toEqual([]);
  });

  test("a grant on a routine that the server would garble is refused before it is sent", async () => {
    await server.sql("CREATE USER zoë; CREATE PROCEDURE shop.café() DO 1; CREATE PROCEDURE shop.tea() DO 1");
    const { errors } = await asRoot().tryApply({
      routine: grant({ database: "PROCEDURE shop.café", privileges: ["EXECUTE"] }),
      user: grant({ user: "zoë", database: "PROCEDURE shop.tea", privileges: ["EXECUTE"] }),
    });
    expect(errors.map(({ summary }) => summary).sort()).toEqual(
      ["café", "zoë"].map((name) => `A grant on a routine cannot name "${name}"`),
    );
    expect([await shown(server), await shown(server, "zoë")]).toEqual([[], []]);

    await server.sql("GRANT EXECUTE ON PROCEDURE shop.café TO app; FLUSH PRIVILEGES");
    expect(await shown(server)).toEqual(["EXECUTE ON PROCEDURE shop.cafã©"]);
  });

  test("a pattern and its escaped form are different scopes", async () => {
    await converge(asRoot(), {
      pattern: grant({ database: "a_b", privileges: ["SELECT"] }),
      literal: grant({ database: "a\\_b", privileges: ["INSERT"] }),
    });
    expect(await shown(server)).toEqual(["INSERT ON a\\_b.*", "SELECT ON a_b.*"]);
  });

  test("a grant outlives its table, and is still revoked", async () => {
    const tf = asRoot();
    await converge(tf, { main: onOrders("SELECT", "UPDATE (id)") });
    await server.sql("DROP TABLE shop.orders");
    await converge(tf, {});
    expect(await shown(server)).toEqual([]);
  });

  test("PROXY's grant option does not leave the global one behind, and is removed in place", async () => {
    await server.sql("GRANT PROXY ON ''@'' TO 'root'@'%' WITH GRANT OPTION");
    const tf = asRoot();
    const proxy = (option: boolean) => ({
      main: grant({ database: "PROXY etl@%", privileges: ["PROXY"], grant: option }),
    });
    await converge(tf, proxy(true));
    expect(await shown(server)).toEqual([expect.stringMatching(/^PROXY ON .*etl.* WITH GRANT OPTION$/)]);
    await converge(tf, proxy(false));
    expect(await shown(server)).toEqual([expect.stringMatching(/^PROXY ON .*etl(?!.*OPTION)/)]);
    await converge(tf, {});
    expect(await shown(server)).toEqual([]);
  });

  onMysql("dynamic privileges lose their option in memory as in the tables", async () => {
    const tf = asRoot();
    const privileges = ["RELOAD", "BACKUP_ADMIN"];
    await converge(tf, { main: grant({ privileges, grant: true }) });
    expect((await converge(tf, { main: grant({ privileges }) })).output).toContain(
      "BACKUP_ADMIN for a moment",
    );
    expect(await shown(server)).toEqual(["BACKUP_ADMIN ON *.*", "RELOAD ON *.*"]);
  });

  onMysql("a dynamic privilege is gone from memory too, after REVOKE GRANT OPTION by hand", async () => {
    const tf = asRoot();
    await converge(tf, { main: grant({ privileges: ["RELOAD", "BACKUP_ADMIN"], grant: true }) });
    await server.sql(`REVOKE GRANT OPTION ON *.* FROM ${APP}`);
    await converge(tf, {});
    expect(await can(server, { username: "app", password: "" }, "LOCK INSTANCE FOR BACKUP")).toBe(false);
    expect(await shown(server)).toEqual([]);
  });

  test("ADMIN OPTION is removed in place, and the default role stays", async () => {
    const tf = asRoot();
    const blocks = (option: boolean) => ({
      roles: grant({ roles: ["reader"], grant: option }),
      active: defaultRoles(["reader"], "roles"),
    });
    await converge(tf, blocks(true));
    expect((await converge(tf, blocks(false))).changes).toEqual({ roles: "update" });
    await server.sql("FLUSH PRIVILEGES");
    expect((await shown(server)).join()).not.toContain("ADMIN");
    const [rows] = await (await server.login("app")).query("SELECT CURRENT_ROLE() role");
    expect(rows).toEqual([{ role: expect.stringContaining("reader") }]);
  });

  onMysql("revoking a role that stays declared as a default is refused when planning", async () => {
    const tf = asRoot();
    const active = defaultRoles(["reader"], "roles");
    await converge(tf, { roles: grant({ roles: ["reader"] }), active });
    const { errors } = await tf.plan({ roles: grant({ roles: ["writer"] }), active });
    expect(errors).toMatchObject([{ summary: "Another block takes away what this one depends on" }]);
  });

  test("the default role follows a change of role", async () => {
    const tf = asRoot();
    const blocks = (role: string) => ({
      roles: grant({ roles: [role] }),
      active: defaultRoles([role], "roles"),
    });
    await converge(tf, blocks("reader"));
    await converge(tf, blocks("writer"));
    const [rows] = await (await server.login("app")).query("SELECT CURRENT_ROLE() role");
    expect(rows).toEqual([{ role: expect.stringContaining("writer") }]);
    await converge(tf, {});
    expect(await shown(server)).toEqual([]);
  });

  test.each([
    ["app@%@shop@orders@", { database: "shop", table: "orders", privileges: ["SELECT (id)"], grant: true }],
    ["app@%@*@*;r", { roles: ["reader"] }],
    ["reader@@shop@*", { role: "reader", database: "shop", privileges: ["INSERT"] }],
    ["app@%@PROCEDURE shop@ship", { database: "PROCEDURE shop.ship", privileges: ["EXECUTE"] }],
    ["etl@example.com@%@*@*", { user: "etl@example.com", privileges: ["PROCESS"] }],
  ])("%s imports, and plans empty", async (id, values) => {
    await server.sql(`GRANT SELECT (id) ON shop.orders TO ${APP} WITH GRANT OPTION; GRANT reader TO ${APP};
      GRANT INSERT ON shop.* TO reader; CREATE PROCEDURE shop.ship() SELECT 1; GRANT EXECUTE ON PROCEDURE shop.ship TO ${APP};
      CREATE USER 'etl@example.com'@'%'; GRANT PROCESS ON *.* TO 'etl@example.com'@'%'`);
    const tf = asRoot();
    expect((await tf.import({ main: grant(values) }, "main", id)).errors).toEqual([]);
    await expectSettled(tf, { main: grant(values) });
  });
});

describe.each(["mysql-8.4", "mariadb"] as const)("%s with lower_case_table_names", (name) => {
  const server = useMysql(name, ["--lower-case-table-names=1"]);

  test("databases and tables are compared without case", async () => {
    await server.sql(`CREATE USER ${APP}; CREATE DATABASE shop; CREATE TABLE shop.orders (id INT)`);
    const tf = stack(connecting(server));
    const blocks = (database: string, table: string, ledger: string) => ({
      main: grant({ host: "%", database, table, privileges: ["SELECT (ID)"] }),
      ledger: { type: "mysql_database", values: { name: ledger } },
    });
    await converge(tf, blocks("Shop", "Orders", "Ledger"));
    expect(await shown(server)).toEqual(["SELECT (id) ON shop.orders"]);
    await expectSettled(tf, blocks("SHOP", "orders", "ledger"));
  });
});
