import { beforeEach, describe, expect, test } from "vitest";
import { imitateAurora, MYSQL_SERVERS, useMysql } from "./mysql.ts";

describe.each(MYSQL_SERVERS)("the test server %s", (name) => {
  const server = useMysql(name);
  const asAdmin = () => server.login(server.admin.username, server.admin.password);
  beforeEach(() => server.reset());

  test("is the version that its name says, and gives the last rows of several statements", async () => {
    const version = name === "mariadb" ? /MariaDB/ : new RegExp(`^${name.replace("mysql-", "")}\\.`);
    expect(await server.sql("SELECT VERSION() AS v")).toEqual([{ v: expect.stringMatching(version) }]);
    expect(await server.sql("SELECT 1 AS a; SELECT 2 AS b; DO 3")).toEqual([{ b: 2 }]);
    expect(await server.sql("DO 1; DO 2")).toEqual([]);
    expect(await server.sql("DO 1")).toEqual([]);
  });

  test("has an admin who manages access but is no superuser", async () => {
    await imitateAurora(server);
    const admin = await asAdmin();
    await admin.query("CREATE USER app");
    await admin.query("GRANT ALL ON shop.* TO app");
    await admin.query("GRANT AWS_LAMBDA_ACCESS TO app");
    await expect(admin.query("GRANT ALL ON *.* TO app")).rejects.toMatchObject({ errno: 1045 });
    await expect(admin.query("SET GLOBAL read_only = ON")).rejects.toMatchObject({ errno: 1227 });
    const root = await server.login(server.root.username, server.root.password);
    await root.query("GRANT PROXY ON admin TO app");
    expect(await server.grants("app")).toHaveLength(4);
  });

  test("is as new after a reset", async () => {
    const picture = async () => ({
      accounts: await server.sql("SELECT User, Host FROM mysql.user ORDER BY 1, 2"),
      databases: await server.sql("SHOW DATABASES"),
      variables: await server.sql("SELECT @@sql_mode, @@read_only, @@max_connections"),
      grants: [await server.grants("admin"), await server.grants("root@localhost")],
    });
    const before = await picture();
    const holder = await asAdmin();
    await holder.query("SELECT GET_LOCK('held', 0)");
    await server.sql(`CREATE DATABASE \`a.b\`; CREATE USER app, ''@localhost; CREATE ROLE reader;
      GRANT reader TO admin; REVOKE INSERT ON *.* FROM admin; DROP USER 'root'@'%'`);
    await server.sql(
      server.flavor === "mysql"
        ? `SET GLOBAL partial_revokes = ON, mandatory_roles = 'reader'; REVOKE SELECT ON mysql.* FROM admin;
           SET GLOBAL super_read_only = ON`
        : "GRANT SELECT ON *.* TO PUBLIC",
    );
    await server.sql(
      "SET GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', read_only = ON, max_connections = 20",
    );

    await server.reset();

    expect(await picture()).toEqual(before);
    expect(before.accounts).not.toContainEqual(expect.objectContaining({ User: "" }));
    expect(await server.sql("SELECT GET_LOCK('held', 5) AS free")).toEqual([{ free: 1 }]);
    expect(
      await server.sql("SHOW VARIABLES WHERE Variable_name = 'partial_revokes' AND Value = 'ON'"),
    ).toEqual([]);
  });

  test("shows the statements that clients sent, and not the test's own", async () => {
    const admin = await asAdmin();
    const statements = await server.statementsDuring(async () => {
      await admin.query("SELECT 'één'");
      await server.sql("SELECT 'own'");
      await admin.query("CREATE DATABASE shop");
    });
    expect(statements).toEqual(["SELECT 'één'", "CREATE DATABASE shop"]);
  });
});

describe("a private server", () => {
  const server = useMysql("mysql-8.4", ["--lower-case-table-names=1"]);

  test("runs with its own options", async () => {
    await server.sql("CREATE DATABASE Shop");
    expect(await server.sql("SHOW DATABASES")).toContainEqual({ Database: "shop" });
  });
});
