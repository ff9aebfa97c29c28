import { beforeEach, describe, expect, test } from "vitest";
import { POSTGRESQL_SERVERS, usePostgresql } from "../../support/postgresql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import {
  asOwner,
  can,
  connecting,
  grant,
  heldOn,
  holds,
  member,
  membershipsOf,
  openShop,
  role,
  writesDuring,
} from "./support.ts";

describe.each(POSTGRESQL_SERVERS)("%s", (name) => {
  const server = usePostgresql(name);
  const asAdmin = () => stack(connecting(server));
  const asRoot = () => stack(connecting(server, server.root));
  beforeEach(() => openShop(server));

  test("a password is sent as a verifier, once for each change", async () => {
    const tf = asAdmin();
    const logsIn = (password: string) => can(server, { username: "etl", password });
    const having = (password: string, more = {}) => ({
      etl: role("etl", { login: true, password, ...more }),
    });
    const sent = await server.requestsDuring(() => converge(tf, having("it's \u212b secret")));
    expect(sent.join()).toContain("SCRAM-SHA-256$");
    expect(sent.join()).not.toContain("secret");
    expect(await logsIn("it's \u212b secret")).toBe(true);
    expect(
      await writesDuring(server, () => converge(tf, having("it's \u212b secret", { connection_limit: 9 }))),
    ).toEqual(['ALTER ROLE "etl" CONNECTION LIMIT 9']);
    await converge(tf, having("second"));
    expect(await logsIn("second")).toBe(true);
    await converge(tf, having("NULL"));
    expect(await logsIn("second")).toBe(false);
  });

  test("settings are compared by meaning, and put back", async () => {
    const etl = role("etl", {
      valid_until: "2099-01-01T01:00:00+01:00",
      statement_timeout: 5000,
      roles: ["app"],
      assume_role: "app",
    });
    const tf = asRoot();
    await converge(tf, { etl });
    await server.sql("ALTER ROLE etl SET statement_timeout = '5s'");
    await expectSettled(tf, { etl });
    await server.sql("ALTER ROLE etl CREATEDB; ALTER ROLE etl SET search_path = sales; GRANT owner TO etl");
    await converge(tf, { etl });
    expect(
      await server.sql(
        `SELECT rolcreatedb, rolconfig, rolvaliduntil, pg_has_role(oid, 'owner', 'MEMBER') FROM pg_roles WHERE rolname = 'etl'`,
      ),
    ).toEqual([
      {
        rolcreatedb: false,
        rolconfig: ["statement_timeout=5s", "role=app"],
        rolvaliduntil: new Date("2099-01-01Z"),
        pg_has_role: false,
      },
    ]);
  });

  test("a rename keeps the role, with its grants, its memberships and what it owns", async () => {
    const blocks = (called: string) => ({
      etl: role(called, { roles: ["app"] }),
      main: grant({ role: called }, "etl"),
    });
    const tf = asAdmin();
    await converge(tf, blocks("etl"));
    await server.sql("CREATE SCHEMA staging AUTHORIZATION etl", "shop");
    expect(await writesDuring(server, () => converge(tf, blocks("loader")))).toEqual([
      'ALTER ROLE "etl" RENAME TO "loader"',
    ]);
    expect(await heldOn(server, "a", "loader")).toEqual(["SELECT"]);
    expect((await tf.tryApply(blocks("owner"))).output).toContain('Role "owner" already exists');
  });

  test("inherit applies to the memberships that a role has already", async () => {
    const tf = asAdmin();
    for (const inherit of [true, false, true]) {
      await converge(tf, { etl: role("etl", { roles: ["app"], inherit }) });
      expect(await holds(server, "pg_has_role('etl', 'app', 'USAGE')")).toBe(inherit);
    }
  });

  test("a membership moves from a role's list to a block of its own", async () => {
    const tf = asAdmin();
    await converge(tf, { etl: role("etl", { roles: ["app"] }) });
    await converge(tf, { etl: role("etl"), joins: member("etl", "app", {}, "etl") });
    expect(await holds(server, "pg_has_role('etl', 'app', 'USAGE')")).toBe(true);
  });

  test("a drop revokes what other owners gave the role, and leaves no trace", async () => {
    const tf = asAdmin();
    const before = await membershipsOf(server, "admin");
    await converge(tf, { etl: role("etl") });
    await asOwner(
      server,
      "GRANT CONNECT ON DATABASE shop TO etl; GRANT CREATE ON SCHEMA public TO etl; GRANT SELECT ON sales.a TO etl, app",
    );
    await converge(tf, {});
    expect(await holds(server, "to_regrole('etl')")).toBeNull();
    expect(await heldOn(server, "a")).toEqual(["SELECT"]);
    expect(await membershipsOf(server, "admin")).toEqual(before);
  });

  test("a drop that cannot finish in one database changes none", async () => {
    const tf = asRoot();
    await converge(tf, { etl: role("etl", { skip_reassign_owned: true }) });
    await server.sql("GRANT CREATE ON SCHEMA public TO etl");
    await server.sql("ALTER TABLE sales.a OWNER TO etl", "shop");
    expect((await tf.tryApply({})).output).toMatch(/In database "shop", it owns:\s+- table sales\.a/);
    expect(await holds(server, "has_schema_privilege('etl', 'public', 'CREATE')", "postgres")).toBe(true);
    await server.sql("ALTER TABLE sales.a OWNER TO owner", "shop");
    await converge(tf, {});
  });

  test("a drop does not take what the role granted to others", async () => {
    const tf = asRoot();
    await converge(tf, { etl: role("etl") });
    await asOwner(
      server,
      "GRANT USAGE ON SCHEMA sales TO etl; GRANT SELECT ON sales.a TO etl WITH GRANT OPTION; SET ROLE etl; GRANT SELECT ON sales.a TO app",
    );
    expect((await tf.tryApply({})).output).toContain("app: SELECT on table sales.a");
    expect(await heldOn(server, "a")).toEqual(["SELECT"]);
  });

  test("a table that the role creates just before its privileges are dropped survives", async () => {
    const tf = asRoot();
    await converge(tf, { etl: role("etl") });
    await server.sql(
      `GRANT SELECT ON sales.a TO etl; CREATE SEQUENCE tries;
       CREATE FUNCTION race() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
         IF nextval('public.tries') = 1 THEN ALTER TABLE sales.b OWNER TO etl; END IF; END $$;
       CREATE EVENT TRIGGER race ON ddl_command_start WHEN TAG IN ('DROP OWNED') EXECUTE FUNCTION race()`,
      "shop",
    );
    await converge(tf, {});
    expect(await holds(server, "to_regclass('sales.b') IS NOT NULL")).toBe(true);
  });

  test("a role that the operator may not drop loses nothing", async () => {
    const tf = asAdmin();
    await converge(tf, { etl: role("etl") });
    await server.sql("SET ROLE admin; GRANT etl TO admin; RESET ROLE; ALTER ROLE admin NOCREATEROLE");
    await server.sql(
      "CREATE SCHEMA staging AUTHORIZATION etl; GRANT CREATE ON DATABASE shop TO admin",
      "shop",
    );
    expect((await tf.tryApply({})).output).toContain("permission denied to drop role");
    expect(await holds(server, "nspowner = 'etl'::regrole FROM pg_namespace WHERE nspname = 'staging'")).toBe(
      true,
    );
  });

  test("skip_drop_role keeps the role, its memberships and what it owns", async () => {
    const tf = asRoot();
    await converge(tf, { etl: role("etl", { skip_drop_role: true, roles: ["app"] }) });
    await server.sql("ALTER TABLE sales.a OWNER TO etl", "shop");
    await converge(tf, {});
    expect(await holds(server, "pg_has_role('etl', 'app', 'USAGE')")).toBe(true);
    expect(await server.column("SELECT tableowner FROM pg_tables WHERE tablename = 'a'", "shop")).toEqual([
      "etl",
    ]);
  });

  test("the operator's own role keeps what it needs to come back", async () => {
    const own = { login: true, create_role: true, create_database: true };
    const tf = asAdmin();
    await tf.import({ self: role("admin", own) }, "self", "admin");
    await converge(tf, { self: role("admin", { ...own, password: server.admin.password }) });
    for (const loss of [
      { login: false },
      { create_role: false },
      { connection_limit: 0 },
      { valid_until: "2001-01-01" },
      { password: "other" },
      { name: "other" },
    ]) {
      const { errors } = await tf.plan({ self: role("admin", { ...own, ...loss }) });
      expect(errors).toMatchObject([{ summary: "This change would lock the operator out" }]);
    }
    expect((await tf.plan({})).output).toContain("could no longer log in");
  });

  test("an operator that leaves the group that let it connect keeps CONNECT, and not the group", async () => {
    await server.sql("REVOKE ALL ON DATABASE shop FROM PUBLIC; GRANT CONNECT ON DATABASE shop TO app");
    const tf = asAdmin();
    await converge(tf, { joins: member("admin", "app") });
    expect((await converge(tf, {})).output).toContain('"admin": CONNECT on database "shop"');
    expect([
      await can(server, server.admin),
      await holds(server, "pg_has_role('admin', 'app', 'USAGE')"),
    ]).toEqual([true, false]);
  });

  test("a role without rights can plan, and protects the one that applies", async () => {
    await server.sql(
      "CREATE ROLE planner LOGIN PASSWORD 'planner-test-password'; GRANT CONNECT ON DATABASE shop TO planner",
    );
    const tf = stack(
      connecting(server, { username: "planner", password: "planner-test-password" }, { operator: "admin" }),
    );
    const run = await tf.plan({
      main: grant({}),
      closed: grant({ role: "PUBLIC", object_type: "database", privileges: [] }),
    });
    expect(run).toMatchObject({ errors: [], changes: { main: "create", closed: "create" } });
    expect(run.output).toContain('"admin": CONNECT on database "shop"');
  });
});
