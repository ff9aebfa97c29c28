import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { door } from "../../conformance/policy.ts";
import { asOwner, connecting, openShop } from "../../platforms/postgresql/support.ts";
import { POSTGRESQL_SERVERS, usePostgresql } from "../../support/postgresql.ts";

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;
const one = <T>(items: readonly T[]) => fc.constantFrom(...items);
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((words) => words.join(" "));

describe.each(POSTGRESQL_SERVERS)("%s", (name) => {
  const server = usePostgresql(name);
  const policy = () => door("postgresql", { principals: ["nobody"] }, connecting(server, server.root));
  /** Random statements may be refused, as a cycle of roles is. What the server then holds is the case. */
  const tryEach = async (statements: readonly string[]) => {
    for (const sql of statements) await server.sql(sql, "shop").catch(() => undefined);
  };

  test("who-can agrees with logging in and trying", async () => {
    const [users, groups] = [
      ["u1", "u2", "u3"],
      ["g1", "g2", "g3"],
    ];
    const roles = [...users, ...groups];
    const options = name === "postgresql-15" ? [""] : ["", "WITH INHERIT FALSE", "WITH SET FALSE"];
    const needs = [
      "SELECT ON sales.a",
      "SELECT (id) ON sales.a",
      "INSERT ON sales.a",
      "USAGE ON SCHEMA sales",
      "CONNECT ON DATABASE shop",
    ];
    const statement = fc.oneof(
      {
        weight: 3,
        arbitrary: joined(one(needs.map((need) => `GRANT ${need} TO`)), one([...roles, "PUBLIC"])),
      },
      {
        weight: 3,
        arbitrary: joined(
          one([...groups, "pg_read_all_data", "owner"].map((role) => `GRANT ${role} TO`)),
          one(roles),
          one(options),
        ),
      },
      joined(one(roles.map((role) => `ALTER ROLE ${role}`)), one(["NOINHERIT", "NOINHERIT", "SUPERUSER"])),
    );
    await openShop(server);
    const [{ secret }] = await server.sql("SELECT rolpassword secret FROM pg_authid WHERE rolname = 'admin'");
    const seen = new Set<string>();

    const property = fc.asyncProperty(
      fc.array(statement, { minLength: 8, maxLength: 16 }),
      async (statements) => {
        await tryEach([
          `DROP OWNED BY ${roles}; DROP ROLE ${roles}`,
          "REVOKE ALL ON sales.a FROM PUBLIC; REVOKE ALL ON SCHEMA sales FROM PUBLIC; REVOKE ALL ON DATABASE shop FROM PUBLIC",
          ...users.map((user) => `CREATE ROLE ${user} LOGIN PASSWORD '${secret}'`),
          ...groups.map((group) => `CREATE ROLE ${group}`),
          ...statements,
        ]);
        const tried: Record<string, string> = {};
        for (const username of users) {
          const session = await server.login({ ...server.admin, username }, "shop").catch((error) => {
            expect(error.code).toBe("42501");
          });
          for (const role of session
            ? ["NONE", ...groups, "owner", "pg_read_all_data", "pg_database_owner"]
            : []) {
            const works = await session?.query(`SET ROLE ${role}; SELECT id FROM sales.a`).catch(() => false);
            if (works) tried[username] ??= role === "NONE" ? "at once" : "after SET ROLE";
          }
          await session?.end();
        }
        const told: Record<string, string> = {};
        for (const { principal, condition } of (await policy().whoCan("table:shop.sales.a", "select")).rows) {
          if (!users.includes(principal)) continue;
          const lack = condition?.match(/lacks \w+/)?.[0];
          if (!lack && told[principal] !== "at once")
            told[principal] = condition?.replace(/ \w+$/, "") ?? "at once";
          seen.add(lack ?? told[principal]);
        }
        expect(told).toEqual(tried);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 15, endOnFailure: true });
    expect([...seen].sort()).toEqual(["after SET ROLE", "at once", "lacks CONNECT", "lacks USAGE"]);
  });

  test("an import of random access plans empty, and rebuilds it after all is revoked", async () => {
    const roles = ["no", "1e3", "e@example.com", "a*", "Public", ' x\\"y'].map(quoted);
    const table = `"a.b"."t.*"`;
    const grants = [
      `ALL ON ${table}`,
      `SELECT, DELETE ON ${table}`,
      `SELECT (id, "Full, Name") ON ${table}`,
      `USAGE ON SEQUENCE "a.b"."007"`,
      `EXECUTE ON ROUTINE "a.b"."f(x"(int)`,
      `EXECUTE ON ROUTINE "a.b"."f(x"(${table}[], "char")`,
      "EXECUTE ON FUNCTION pg_read_file(text)",
      "ALL ON SCHEMA sales",
      "CREATE ON DATABASE shop",
    ].map((what) => `GRANT ${what} TO`);
    const defaults = [
      "IN SCHEMA sales GRANT SELECT ON TABLES",
      "GRANT EXECUTE ON ROUTINES",
      "GRANT USAGE ON TYPES",
      "GRANT CREATE ON SCHEMAS",
    ].map((what) => `ALTER DEFAULT PRIVILEGES FOR ROLE owner ${what} TO`);
    const statement = fc.oneof(
      {
        weight: 4,
        arbitrary: joined(one([...grants, ...defaults]), one(roles), one(["", "WITH GRANT OPTION"])),
      },
      joined(one(roles.map((role) => `GRANT ${role} TO`)), one(roles), one(["", "WITH ADMIN OPTION"])),
    );
    const acls = [
      "relname::text, relacl FROM pg_class",
      "attname, attacl FROM pg_attribute",
      "oid::text, proacl FROM pg_proc",
      "nspname, nspacl FROM pg_namespace",
      "datname, datacl FROM pg_database",
      "defaclobjtype::text, defaclacl FROM pg_default_acl",
    ];
    const shown = () =>
      server.column(
        `SELECT concat_ws(' ', name, grantee, privilege_type, is_grantable)
         FROM (SELECT ${acls.join(" UNION ALL SELECT ")}) o (name, acl), aclexplode(acl)
         WHERE grantee > 'app'::regrole UNION ALL SELECT concat_ws(' ', roleid, member, admin_option) FROM pg_auth_members ORDER BY 1`,
        "shop",
      );
    await openShop(server);
    await asOwner(
      server,
      `CREATE SCHEMA "a.b"; CREATE TABLE ${table} (id int, "Full, Name" int); CREATE SEQUENCE "a.b"."007";
       CREATE FUNCTION "a.b"."f(x"(int) RETURNS int RETURN 1;
       CREATE PROCEDURE "a.b"."f(x"(${table}[], "char") BEGIN ATOMIC END`,
    );

    const property = fc.asyncProperty(
      fc.array(statement, { minLength: 30, maxLength: 40 }),
      async (statements) => {
        await tryEach([
          `DROP OWNED BY ${roles}; DROP ROLE ${roles}`,
          ...roles.map((role) => `CREATE ROLE ${role}`),
          ...statements,
        ]);
        const before = await shown();
        const imported = await policy().import({ objects: ["database:shop", "role:*"] });
        await policy().expectSettled(imported);
        await policy().apply({ ...imported, grants: [] }, { maxRevokes: 100 });
        expect((await shown()).join()).not.toMatch(/[A-Z]/);
        expect(await policy().apply(imported)).toMatchObject({ remaining: [] });
        expect(await shown()).toEqual(before);
      },
    );
    await fc.assert(property, { seed: name.length + Number(name.slice(-2)), numRuns: 1, endOnFailure: true });
  });
});
