import { beforeEach, describe, expect, test } from "vitest";
import { useMysql } from "../../support/mysql.ts";
import { type Block, converge, stack } from "../../support/stack.ts";
import { APP, connecting, grant, shown, user } from "./support.ts";

const reads = grant({ database: "shop", privileges: ["SELECT"] });
const onShop = (...privileges: string[]) => grant({ database: "shop", privileges });

describe("without a server", () => {
  test.each<[Block, string, string]>([
    [onShop("SELEKT"), "SELEKT is an unknown privilege", "privileges"],
    [onShop("RELOAD"), "RELOAD cannot be granted on a database", "privileges"],
    [onShop("BACKUP_ADMIN"), "BACKUP_ADMIN cannot be granted on a database", "privileges"],
    [onShop("SELECT (id)"), "SELECT cannot be granted on columns here", "privileges"],
    [onShop("SELECT, INSERT"), '"SELECT, INSERT" is not a privilege', "privileges"],
    [onShop("SELECT ON *.* TO x; --"), "is not a privilege", "privileges"],
    [onShop("PROXY"), "PROXY is granted on an account", "privileges"],
    [grant({ database: "shop" }), "The grant lists nothing", "privileges"],
    [grant({ table: "orders", privileges: [] }), "has no database", "table"],
    [grant({ database: "PROCEDURE shop", privileges: [] }), "No procedure is named", "database"],
    [grant({ database: "shop ", privileges: [] }), "is not a valid database name", "database"],
    [grant({ user: "app😀", privileges: [] }), "is not a valid user name", "user"],
    [grant({ user: null, privileges: [] }), "The grant has no grantee", "user"],
    [grant({ privileges: [], roles: [] }), "roles conflicts with privileges", "roles"],
    [grant({ privileges: [], tls_option: "SSL" }), "tls_option is not supported", "tls_option"],
    [user({ tls_option: "SSL; DROP USER root" }), "is not a TLS requirement", "tls_option"],
    [user({ auth_string_hashed: "x" }), "A hash needs auth_plugin", "auth_plugin"],
    [user({ max_user_connections: -1 }), "cannot be -1", "max_user_connections"],
    [user({ plaintext_password: "" }), "plaintext_password is empty", "plaintext_password"],
    [grant({ database: "`shop`", privileges: [] }), "is not a bare name", "database"],
    [grant({ database: "shop.*", privileges: [] }), "is not a bare name", "database"],
    [user({ host: "büro" }), "is not a valid host name", "host"],
    [user({ password_wo: "x" }), "password_wo needs password_wo_version", "password_wo"],
    [
      { type: "mysql_database", values: { name: "a", default_character_set: "latin1" } },
      "not a collation of latin1",
      "default_collation",
    ],
  ])("case %#", async (block, summary, argument) => {
    const { errors } = await stack({}, "in-process").plan({ block });
    expect(errors).toMatchObject([{ summary: expect.stringContaining(summary), argument }]);
  });

  test("a vendor's argument that we lack is refused by name", async () => {
    const { errors } = await stack({ provider: { mysql: { private_ip: true } } }).plan({ reads });
    expect(errors.map(({ summary }) => summary)).toEqual(["private_ip is not supported"]);
  });
});

describe.each(["mysql-8.4", "mariadb"] as const)("%s", (name) => {
  const server = useMysql(name);
  beforeEach(async () => {
    await server.reset();
    await server.sql(`CREATE USER ${APP}; CREATE DATABASE shop`);
  });

  test("a global privilege that the server lacks is refused when planning", async () => {
    const { errors } = await stack(connecting(server)).plan({ main: grant({ privileges: ["SET_USER_ID"] }) });
    expect(errors).toMatchObject([
      { summary: "SET_USER_ID is an unknown privilege", argument: "privileges" },
    ]);
  });

  test("a missing table is named, and leaves no state", async () => {
    const tf = stack(connecting(server));
    const { errors } = await tf.tryApply({
      main: grant({ database: "shop", table: "missing", privileges: ["SELECT"] }),
    });
    expect(errors).toMatchObject([{ summary: "The table does not exist", argument: "table" }]);
    expect(await tf.state()).toEqual({});
  });

  test("a create that fails half way is taken back", async () => {
    await server.sql("CREATE ROLE allowed, forbidden; GRANT allowed TO admin WITH ADMIN OPTION");
    if (server.flavor === "mysql") await server.sql("REVOKE ROLE_ADMIN ON *.* FROM admin");
    const tf = stack(connecting(server));
    const { errors } = await tf.tryApply({ main: grant({ roles: ["allowed", "forbidden"] }) });
    expect(errors).toMatchObject([{ summary: "The operator lacks the right to do this", argument: "roles" }]);
    expect(errors[0]?.detail).toContain("GRANT `forbidden`");
    expect([await shown(server), await tf.state()]).toEqual([[], {}]);
  });

  test("a bad user in a batch fails alone, and the others are made once", async () => {
    const tf = stack(connecting(server));
    const good = Object.fromEntries(
      ["a", "b", "c", "d"].map((each) => [each, user({ user: each, plaintext_password: "planted" })]),
    );
    const { errors, output } = await tf.tryApply({
      ...good,
      bad: user({ user: "bad", auth_plugin: "absent", plaintext_password: "planted" }),
    });
    expect(errors).toMatchObject([{ block: "bad", argument: "auth_plugin" }]);
    expect(output).not.toContain("planted");
    expect(Object.keys(await tf.state()).sort()).toEqual(["a", "b", "c", "d"]);
  });

  test("a read-only server plans, and the apply says why it cannot write", async () => {
    await server.sql("SET GLOBAL read_only = ON");
    const { changes, errors } = await stack(connecting(server)).tryApply({ reads });
    expect(changes).toEqual({ reads: "create" });
    expect(errors).toMatchObject([{ summary: "The server is read-only" }]);
  });

  test("a wrong password and an unreachable server are errors that keep the state", async () => {
    const tf = stack(connecting(server));
    await converge(tf, { reads });
    for (const wrong of [
      { password: "planted" },
      { endpoint: `${server.socket}.absent`, connect_retry_timeout_sec: 0 },
    ]) {
      tf.reconfigure(connecting(server, server.admin, wrong));
      const { errors, output } = await tf.tryApply({ reads });
      expect(errors).toHaveLength(1);
      expect(output).not.toContain("planted");
      expect(Object.keys(await tf.state())).toEqual(["reads"]);
    }
  });

  test("the environment is enough to connect, and an empty value does not fall back to it", async () => {
    const env = {
      MYSQL_ENDPOINT: server.endpoint,
      MYSQL_USERNAME: "admin",
      MYSQL_PASSWORD: server.admin.password,
    };
    expect(
      (await stack({ env, provider: { mysql: { endpoint: "" } } }).tryApply({ reads })).output,
    ).toContain("endpoint");
    expect(await shown(server)).toEqual([]);
    await converge(stack({ env }), { reads });
    expect(await shown(server)).toEqual(["SELECT ON shop.*"]);
  });

  // MariaDB is the one that would create the account, given the chance.
  test.runIf(name === "mariadb")(
    "a user that never appears fails, creates nothing, and succeeds once it exists",
    async () => {
      await server.sql("SET GLOBAL sql_mode = ''; CREATE USER 'late'@'localhost'");
      const tf = stack(connecting(server));
      const blocks = { main: grant({ user: "late", database: "shop", privileges: ["SELECT"] }) };
      const { errors } = await tf.tryApply(blocks);
      expect(errors).toMatchObject([{ summary: "`late`@`%` does not exist", argument: "user" }]);
      expect(errors[0]?.detail).toMatch(/The server has `late`@`localhost`[\s\S]*depends_on/);
      expect(await server.sql("SELECT Host FROM mysql.user WHERE User = 'late'")).toEqual([
        { Host: "localhost" },
      ]);
      await server.sql("CREATE USER 'late'@'%'");
      await converge(tf, blocks);
    },
  );
});
