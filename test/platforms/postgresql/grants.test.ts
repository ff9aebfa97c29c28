import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import type { Values } from "../../../src/schema/value.ts";
import { POSTGRESQL_SERVERS, usePostgresql } from "../../support/postgresql.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import {
  asOwner,
  connecting,
  defaults,
  grant,
  heldOn,
  holds,
  member,
  membershipsOf,
  openShop,
  role,
} from "./support.ts";

const ROUTINES = `CREATE TYPE sales.mood AS ENUM ();
  CREATE FUNCTION sales.f(int) RETURNS int RETURN 1;
  CREATE FUNCTION sales.f(varchar, timestamptz[], OUT n int) RETURN 1;
  CREATE FUNCTION sales.f(sales.mood, float8, "char") RETURNS int RETURN 1;
  CREATE PROCEDURE sales.p() BEGIN ATOMIC END`;

describe.each(POSTGRESQL_SERVERS)("%s", (name) => {
  const server = usePostgresql(name);
  const asAdmin = () => stack(connecting(server));
  const waiting = "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted";
  beforeEach(() => openShop(server));

  test("bad input is named, and nothing is written", async () => {
    await asOwner(server, ROUTINES);
    const cases: [Values, string][] = [
      [{ objects: ["a", "gone"] }, 'There is no table "sales"."gone"'],
      [{ schema: "gone" }, 'There is no schema "gone"'],
      [{ database: "gone" }, 'There is no database "gone"'],
      [{ object_type: "column", objects: ["a"], columns: ["id", "gone"] }, 'column "gone"'],
      [{ object_type: "function", objects: ["f"], privileges: ["EXECUTE"] }, '"sales"."f" is ambiguous'],
      [
        { object_type: "function", objects: ["f(int); --)"], privileges: ["EXECUTE"] },
        '"sales"."f"(integer)',
      ],
      [
        { object_type: "function", objects: ["p"], privileges: ["EXECUTE"] },
        'There is no routine "sales"."p"',
      ],
      [{ objects: ["é".repeat(32)] }, "It has 64 bytes"],
      [{ privileges: ["SELECT, INSERT"] }, '"SELECT, INSERT" is no privilege of a table'],
      [{ schema: null }, "needs a schema"],
      [{ role: "public", with_grant_option: true }, "PUBLIC cannot hold a grant option"],
    ];
    if (name === "postgresql-15") cases.push([{ privileges: ["MAINTAIN"] }, "PostgreSQL 15 has no MAINTAIN"]);
    for (const [values, message] of cases) {
      const { errors, output } = await asAdmin().tryApply({ main: grant(values) });
      expect([errors.length, output]).toEqual([1, expect.stringContaining(message)]);
    }
    expect(await holds(server, "has_any_column_privilege('app', 'sales.a', 'SELECT')")).toBe(false);
  });

  test("a list of objects that becomes empty does not widen to all", async () => {
    const tf = asAdmin();
    await converge(tf, { main: grant({ objects: ["a"] }) });
    expect((await tf.tryApply({ main: grant({ objects: [] }) })).output).toContain("means every table");
    expect(await heldOn(server, "b")).toEqual([]);
  });

  test("a routine is its input types, however they are spelt", async () => {
    await asOwner(server, ROUTINES);
    const on = (...objects: string[]) => ({
      main: grant({ object_type: "routine", objects, privileges: ["execute"] }),
    });
    const tf = asAdmin();
    await converge(
      tf,
      on("f(IN Label VARCHAR(99), at timestamptz[], OUT n int)", 'f(mood, float, "char")', "p"),
    );
    await expectSettled(
      tf,
      on(
        "f(character varying,timestamp with time zone array)",
        'f(sales.mood, double precision, "char")',
        "p()",
      ),
    );
    const granted =
      "SELECT pronargs FROM pg_proc, aclexplode(proacl) WHERE grantee = 'app'::regrole ORDER BY 1";
    expect(await server.column(granted, "shop")).toEqual([0, 2, 3]);
  });

  test("names stay text", async () => {
    const odd = `A "b"=c/d,\\'; é`;
    await asOwner(server, `CREATE TABLE sales."${odd.replaceAll('"', '""')}" ()`);
    const tf = asAdmin();
    await converge(tf, {
      odd: role(odd, { search_path: [odd, "$user"] }),
      main: grant({ role: odd, objects: [odd] }, "odd"),
    });
    const readable = `SELECT relname FROM pg_class WHERE relnamespace = 'sales'::regnamespace AND has_table_privilege($$${odd}$$, oid, 'SELECT')`;
    expect(await server.column(readable, "shop")).toEqual([odd]);
    await converge(tf, {});
  });

  test("a revoke on a table leaves the grants on its columns", async () => {
    const column = (privilege: string) =>
      grant({ object_type: "column", objects: ["a"], columns: ["id"], privileges: [privilege] });
    const columns = { reads: column("SELECT"), writes: column("UPDATE") };
    const tf = asAdmin();
    await converge(tf, { ...columns, table: grant({ objects: ["a"] }) });
    await converge(tf, columns);
    const may = (part: string) =>
      holds(server, `has_column_privilege('app', 'sales.a', '${part}', 'SELECT')`);
    expect([await may("id"), await may("note")]).toEqual([true, false]);
  });

  test("another grantor's entry is revoked in its name, and what was passed on is never cascaded into", async () => {
    await server.sql("SET ROLE admin; CREATE ROLE lead; RESET ROLE");
    await asOwner(server, "GRANT USAGE ON SCHEMA sales TO lead");
    const lead = (with_grant_option: boolean) => grant({ role: "lead", objects: ["a"], with_grant_option });
    const tf = asAdmin();
    await converge(tf, { lead: lead(true) });
    await server.sql("SET ROLE lead; GRANT SELECT ON sales.a TO app; RESET ROLE", "shop");
    expect((await tf.tryApply({ lead: lead(false) })).output).toContain('"app": SELECT on table "sales"."a"');
    expect(await heldOn(server, "a")).toEqual(["SELECT"]);
    await converge(tf, { lead: lead(true), app: grant({ objects: ["a"], privileges: [] }) });
    expect(await heldOn(server, "a")).toEqual([]);
  });

  test("an operator grants by its grant option, and as an owner that cannot see the schema", async () => {
    await server.sql(
      `ALTER TABLE sales.a OWNER TO root; GRANT SELECT ON sales.a TO admin WITH GRANT OPTION; GRANT USAGE ON SCHEMA sales TO admin;
       SET ROLE admin; CREATE ROLE blind; RESET ROLE; ALTER TABLE sales.b OWNER TO blind`,
      "shop",
    );
    const before = await membershipsOf(server, "admin");
    const tf = asAdmin();
    await converge(tf, { main: grant({}) });
    expect([await heldOn(server, "a"), await heldOn(server, "b")]).toEqual([["SELECT"], ["SELECT"]]);
    await converge(tf, {});
    expect([await heldOn(server, "a"), await membershipsOf(server, "admin")]).toEqual([[], before]);
  });

  test("default privileges start from the built-in ones", async () => {
    const closed = { role: "public", object_type: "function", privileges: [] };
    const tf = asAdmin();
    expect((await converge(tf, { main: defaults(closed) })).output).toContain("can only add");
    await converge(tf, { main: defaults({ ...closed, schema: null }) });
    await asOwner(server, ROUTINES);
    expect(await holds(server, "has_function_privilege('app', 'sales.f(int)', 'EXECUTE')")).toBe(false);
  });

  test("all four resources are imported, and plan empty", async () => {
    const blocks = {
      "app/shop//database": grant({ schema: null, object_type: "database", privileges: ["CREATE"] }),
      "app/shop/sales/table/a,b": grant({ objects: ["a", "b"], with_grant_option: true }),
      "app/shop/sales/column/a/id,note/UPDATE": grant({
        object_type: "column",
        objects: ["a"],
        columns: ["id", "note"],
        privileges: ["UPDATE"],
      }),
      "app/shop//owner/type": defaults({ schema: null, object_type: "type", privileges: ["USAGE"] }),
      "app/owner": member("app", "owner", { with_admin_option: true }),
      etl: role("etl", { login: true, roles: ["app"], valid_until: "2099-01-01", search_path: ["sales"] }),
    };
    for (const [id, main] of Object.entries(blocks)) {
      await converge(asAdmin(), { main });
      const tf = asAdmin();
      expect((await tf.import({ main }, "main", id)).errors).toEqual([]);
      await expectSettled(tf, { main });
    }
  });

  test("a change that collides with another session's is tried again", async () => {
    const rival = await server.login(server.root, "shop");
    await rival.query("BEGIN; GRANT UPDATE ON sales.a TO admin");
    const applied = converge(asAdmin(), { main: grant({}) });
    await expect.poll(() => server.column(waiting), { timeout: 20_000 }).toEqual([true]);
    await rival.query("COMMIT");
    await applied;
    expect([await heldOn(server, "a"), await heldOn(server, "a", "admin")]).toEqual([["SELECT"], ["UPDATE"]]);
  });

  test("a membership made while the operator borrows that role is not given back with it", async () => {
    const rival = await server.login(server.admin);
    await rival.query("BEGIN; GRANT owner TO admin");
    const applied = converge(asAdmin(), { main: grant({}) });
    await expect.poll(() => server.column(waiting), { timeout: 20_000 }).toEqual([true]);
    await rival.query("COMMIT");
    await applied;
    expect(await holds(server, "pg_has_role('admin', 'owner', 'USAGE')")).toBe(true);
  });

  test("a plan's round trips do not grow with its grants", async () => {
    const tables = Array.from({ length: 100 }, (_, index) => `t${index}`);
    await asOwner(server, tables.map((table) => `CREATE TABLE sales.${table} ()`).join(";"));
    const blocks = Object.fromEntries(tables.map((table) => [table, grant({ objects: [table] })]));
    const tf = asAdmin();
    await tf.tryApply(blocks);
    const requests = await server.requestsDuring(() => expectSettled(tf, blocks));
    expect([1, 2, 3, 4]).toContain(requests.length);
  });

  test("random declarations win over random hand edits, and leave other roles alone", async () => {
    const privileges = fc.subarray(["DELETE", "INSERT", "SELECT"]);
    const edit = fc.tuple(
      fc.constantFrom("GRANT % TO app", "GRANT % TO app WITH GRANT OPTION", "REVOKE % FROM app"),
      fc.constantFrom("SELECT", "INSERT", "TRIGGER", "ALL", "SELECT (id)"),
      fc.constantFrom("a", "b"),
    );
    await asOwner(server, "GRANT INSERT ON sales.a TO admin");
    const tf = asAdmin();
    const property = fc.asyncProperty(
      privileges,
      fc.boolean(),
      fc.array(edit),
      async (listed, option, edits) => {
        for (const [sql, what, table] of edits)
          await asOwner(server, sql.replace("%", `${what} ON sales.${table}`));
        await converge(tf, { main: grant({ privileges: listed, with_grant_option: option }) });
        const expected = listed.map((each) => each + (option ? "*" : ""));
        const found = [
          await heldOn(server, "a"),
          await heldOn(server, "b"),
          await heldOn(server, "a", "admin"),
        ];
        expect(found).toEqual([expected, expected, ["INSERT"]]);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 6 });
  });
});
