/** Public failure reports of cyrilgdn/terraform-provider-postgresql, by their numbers there. */
import { beforeEach, describe, expect, test } from "vitest";
import { POSTGRESQL_SERVERS, usePostgresql } from "../../support/postgresql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import {
  asOwner,
  can,
  connecting,
  defaults,
  grant,
  heldOn,
  holds,
  member,
  membershipsOf,
  openShop,
  role,
  writesDuring,
} from "./support.ts";

const SEVEN = ["SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER"];

describe.each(POSTGRESQL_SERVERS)("%s", (name) => {
  const server = usePostgresql(name);
  const all = (name === "postgresql-15" ? SEVEN : [...SEVEN, "MAINTAIN"]).toSorted();
  const asAdmin = () => stack(connecting(server));
  const onShop = { schema: null, object_type: "database" };
  beforeEach(() => openShop(server));

  test("ALL is what the server's version has, and stays ALL in the state (#571)", async () => {
    const tf = asAdmin();
    await converge(tf, { now: grant({ privileges: ["ALL"] }), later: defaults({ privileges: ["ALL"] }) });
    await asOwner(server, "CREATE TABLE sales.c ()");
    expect([await heldOn(server, "a"), await heldOn(server, "c")]).toEqual([all, all]);
    expect(await tf.state()).toMatchObject({ now: { privileges: ["ALL"] }, later: { privileges: ["ALL"] } });
  });

  test("twelve roles get the same tables in one apply (#178)", async () => {
    const names = Array.from({ length: 12 }, (_, index) => `reader_${index}`);
    const blocks = names.flatMap((each) => [
      [each, role(each)],
      [`${each}_tables`, grant({ role: each }, each)],
    ]);
    await converge(asAdmin(), Object.fromEntries(blocks));
    for (const each of names) expect(await heldOn(server, "b", each)).toEqual(["SELECT"]);
  });

  test("one more object is an edit, and the others are never revoked (#208)", async () => {
    const tf = asAdmin();
    await converge(tf, { main: grant({ objects: ["a"] }) });
    const main = grant({ objects: ["a", "b"] });
    expect((await tf.plan({ main })).changes).toEqual({ main: "update" });
    expect(await writesDuring(server, () => converge(tf, { main }))).toEqual([
      'GRANT SELECT ON TABLE "sales"."b" TO "app"',
    ]);
  });

  test("a role without roles leaves its memberships alone (#285)", async () => {
    const blocks = { etl: role("etl"), joins: member("etl", "app", {}, "etl") };
    const tf = asAdmin();
    await converge(tf, blocks);
    await converge(tf, { ...blocks, etl: role("etl", { login: true }) });
    expect(await holds(server, "pg_has_role('etl', 'app', 'USAGE')")).toBe(true);
  });

  test("PUBLIC loses a database through its owner, and the operator still connects (#133)", async () => {
    const before = await membershipsOf(server, "admin");
    const { output } = await converge(asAdmin(), {
      main: grant({ role: "public", ...onShop, privileges: [] }),
    });
    expect(output).toContain("Access is kept for the operator");
    expect(await holds(server, "has_database_privilege('app', 'shop', 'CONNECT, TEMP')")).toBe(false);
    expect(await can(server, server.admin)).toBe(true);
    expect(await membershipsOf(server, "admin")).toEqual(before);
  });

  test("a revoke that would do nothing fails, and names the owner (#133)", async () => {
    await server.sql("ALTER DATABASE shop OWNER TO root");
    const tf = asAdmin();
    const { errors } = await tf.tryApply({ main: grant({ role: "public", ...onShop, privileges: [] }) });
    expect(errors[0]?.detail).toContain('database "shop", owned by "root"');
    expect(await tf.state()).toEqual({});
  });

  test("all tables means every kind of relation, later ones too (#247)", async () => {
    const [tf, main] = [asAdmin(), grant({})];
    await converge(tf, { main });
    await asOwner(
      server,
      `CREATE VIEW sales.v AS SELECT 1; CREATE MATERIALIZED VIEW sales.m AS SELECT 1; CREATE SEQUENCE sales.s;
       CREATE TABLE sales.p (id int) PARTITION BY LIST (id); CREATE TABLE sales.p1 PARTITION OF sales.p DEFAULT`,
    );
    await server.sql(
      "CREATE FOREIGN DATA WRAPPER w; CREATE SERVER far FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE sales.f () SERVER far; ALTER TABLE sales.f OWNER TO owner",
      "shop",
    );
    expect((await tf.plan({ main })).changes).toEqual({ main: "update" });
    await converge(tf, { main });
    for (const relation of ["v", "m", "p", "p1", "f"])
      expect(await heldOn(server, relation)).toEqual(["SELECT"]);
    expect(await heldOn(server, "s")).toEqual([]);
  });

  test("an owner loses nothing, and its new tables are no drift (#197)", async () => {
    const [tf, main] = [asAdmin(), grant({ role: "owner", privileges: SEVEN })];
    const writes = await writesDuring(server, async () => {
      await converge(tf, { main });
      await asOwner(server, "CREATE TABLE sales.c (); GRANT SELECT ON sales.a TO app");
      await expectSettled(tf, { main });
      await converge(tf, {});
    });
    expect(writes).toEqual([]);
    expect(await heldOn(server, "a", "owner")).toEqual(all);
  });

  test.each(["admin", "root"] as const)(
    "%s drops a role that owns a table elsewhere, and the rows stay (#203)",
    async (login) => {
      const tf = stack(connecting(server, server[login]));
      await converge(tf, { etl: role("etl") });
      await server.sql("CREATE TABLE kept AS SELECT 7 n; ALTER TABLE kept OWNER TO etl", "shop");
      await server.sql("GRANT CREATE ON SCHEMA public TO admin", "shop");
      await server.sql("CREATE DATABASE staging OWNER etl");
      expect((await tf.plan({})).output).toMatch(/What "etl" owns in .*"shop".* passes to/);
      await converge(tf, {});
      expect(
        await server.sql(
          "SELECT n, tableowner, to_regrole('etl') FROM kept, pg_tables WHERE tablename = 'kept'",
          "shop",
        ),
      ).toEqual([{ n: 7, tableowner: login, to_regrole: null }]);
    },
  );

  test.each(["admin", "root"] as const)(
    "%s grants a role to its creator, whose own row stays (#667)",
    async (login) => {
      const before = await membershipsOf(server, "admin");
      const tf = stack(connecting(server, server[login]));
      await converge(tf, { main: member("admin", "app") });
      expect(await holds(server, "pg_has_role('admin', 'app', 'USAGE')")).toBe(true);
      await converge(tf, { main: member("admin", "app", { with_admin_option: true }) });
      await converge(tf, {});
      expect(await membershipsOf(server, "admin")).toEqual(before);
    },
  );

  test("the operator is never left in rds_iam (#289)", async () => {
    await server.sql("SET ROLE admin; CREATE ROLE rds_iam; GRANT rds_iam TO owner; RESET ROLE");
    const before = await membershipsOf(server, "admin");
    const tf = asAdmin();
    await converge(tf, { main: grant({}) });
    expect((await tf.tryApply({ joins: member("admin", "owner") })).errors).toMatchObject([
      { summary: "This change would lock the operator out", detail: expect.stringContaining("rds_iam") },
    ]);
    expect(await membershipsOf(server, "admin")).toEqual(before);
  });

  test("the schema public is managed as the database's owner (#294)", async () => {
    await converge(asAdmin(), {
      main: grant({ schema: "public", object_type: "schema", privileges: ["CREATE"] }),
    });
    expect(await holds(server, "has_schema_privilege('app', 'public', 'CREATE')")).toBe(true);
  });

  test("a superuser's tables are named if they differ, and left alone if not (hashicorp #157)", async () => {
    await server.sql(
      "CREATE TABLE sales.x (); CREATE TABLE sales.y (); CREATE TABLE sales.z (); GRANT SELECT ON sales.z TO app",
      "shop",
    );
    const tf = asAdmin();
    const { errors } = await tf.tryApply({ main: grant({}) });
    expect(errors[0]?.detail.match(/(?<=- ).*/g)).toEqual(
      ["x", "y"].map((table) => `table "sales"."${table}" in database "shop", owned by "postgres"`),
    );
    expect(await heldOn(server, "a")).toEqual([]);
    await server.sql("GRANT SELECT ON sales.x, sales.y TO app", "shop");
    await converge(tf, { main: grant({}) });
    expect(await heldOn(server, "a")).toEqual(["SELECT"]);
  });
});
