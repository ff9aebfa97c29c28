import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { door } from "../../conformance/policy.ts";
import { connecting } from "../../platforms/mysql/support.ts";
import { type MysqlServer, useMysql } from "../../support/mysql.ts";

const quoted = (name: string) => `\`${name.replaceAll("`", "``")}\``;
const one = <T>(items: readonly T[]) => fc.constantFrom(...items);
const some = (items: readonly string[]) => fc.subarray([...items], { minLength: 1 }).map(String);

/** Random statements may be refused, as a cycle of roles is. What the server then holds is the case. */
async function tryEach(server: MysqlServer, statements: readonly string[]): Promise<void> {
  for (const sql of statements) await server.sql(sql).catch(() => undefined);
  // After a role is granted twice, MySQL has one thing in memory and another in its tables.
  await server.sql("FLUSH PRIVILEGES");
}

describe.each(["mysql-8.4", "mariadb"] as const)("%s", (name) => {
  const server = useMysql(name);
  const policy = () => door("mysql", { principals: ["nobody"] }, connecting(server, server.root));
  const setDefault = (role: string, user: string) =>
    `SET DEFAULT ROLE ${role} ${name === "mariadb" ? "FOR" : "TO"} ${user}`;

  test("who-can agrees with logging in and trying", async () => {
    const [users, roles] = [
      ["u1", "u2", "u3"],
      ["r1", "r2", "r3"],
    ];
    const tables = ["a_b.t", "a_b.u", "axb.t"];
    const holder = one([...users, ...roles]);
    const statement = fc.oneof(
      fc
        .tuple(
          some(["SELECT", "INSERT"]),
          one([...tables, "`a\\_b`.*", "a_b.*", "`a%`.*", "axb.*", "*.*"]),
          holder,
        )
        .map(([privileges, on, to]) => `GRANT ${privileges} ON ${on} TO ${to}`),
      fc.tuple(one(tables), holder).map(([on, to]) => `GRANT SELECT (id) ON ${on} TO ${to}`),
      fc.tuple(one(roles), holder).map(([role, to]) => `GRANT ${role} TO ${to}`),
      fc.tuple(one(roles), one(users)).map(([role, to]) => `GRANT ${role} TO ${to}; ${setDefault(role, to)}`),
    );
    await server.reset();
    await server.sql(
      `CREATE DATABASE a_b; CREATE DATABASE axb; ${tables.map((table) => `CREATE TABLE ${table} (id INT)`).join(";")}`,
    );
    const seen = new Set<string>();

    const property = fc.asyncProperty(
      fc.array(statement, { minLength: 4, maxLength: 12 }),
      async (statements) => {
        await server.sql(`DROP USER IF EXISTS ${users}; DROP ROLE IF EXISTS ${roles}; CREATE ROLE ${roles};
        CREATE USER ${users.map((user) => `${user} IDENTIFIED BY 'example'`)}`);
        await tryEach(server, statements);
        const tried: Record<string, string> = {};
        for (const user of users) {
          const session = await server.login(user, "example");
          const works = (sql: string) =>
            session.query(sql).then(
              () => true,
              () => false,
            );
          for (const role of [undefined, ...roles]) {
            if (role && !(await works(`SET ROLE ${role}`))) continue;
            for (const table of tables) {
              if (await works(`SELECT id FROM ${table}`))
                tried[`${user}@% ${table}`] ??= role ? "after SET ROLE" : "at once";
            }
          }
          await session.end();
        }
        const told: Record<string, string> = {};
        for (const table of tables) {
          for (const { principal, condition } of (await policy().whoCan(`table:${table}`, "select")).rows) {
            const key = `${principal} ${table}`;
            if (/^u\d/.test(principal) && told[key] !== "at once") told[key] = condition ?? "at once";
          }
        }
        expect(told).toEqual(tried);
        for (const answer of Object.values(tried)) seen.add(answer);
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 20 });
    expect(seen.size).toBe(2);
  });

  test("an import of random access plans empty, and rebuilds it after all is revoked", async () => {
    const databases = ["shop", "a_b", "007", "a.b", "st*r", " x\\y", "{é}: #`'"];
    const users = ["app", "no", "1e3", "e@example.com", "a*", "dom\\ain"].map(
      (user) => `${quoted(user)}@\`%\``,
    );
    const roles = ["reader", "2024-01-01", "x@y"].map(quoted);
    const holder = one([...users, "app@localhost", ...roles]);
    const database = one(databases).map(quoted);
    const table = fc.tuple(database, one(["t", "`t.*`"])).map((parts) => parts.join("."));
    const what = fc.oneof(
      fc.tuple(
        some(["SELECT", "DROP", "EVENT"]),
        database.map((each) => `${each}.*`),
      ),
      fc.tuple(one(["ALL", "SELECT", "USAGE"]), one(["`a\\_b`.*", "`sh%`.*", "*.*", "shop.*"])),
      fc.tuple(some(["SELECT", "DELETE", "UPDATE (id)", "INSERT (`Full, Name`, id)"]), table),
      fc.tuple(one(["RELOAD", name === "mariadb" ? "BINLOG ADMIN" : "BACKUP_ADMIN"]), one(["*.*"])),
      fc.tuple(one(["EXECUTE"]), one(["PROCEDURE shop.Close_Day"])),
    );
    const statement = fc.oneof(
      {
        weight: 4,
        arbitrary: fc
          .tuple(what, holder, one(["", "", " WITH GRANT OPTION"]))
          .map(([[privileges, on], to, option]) => `GRANT ${privileges} ON ${on} TO ${to}${option}`),
      },
      fc
        .tuple(one(roles), holder, one(["", " WITH ADMIN OPTION"]))
        .map(([role, to, option]) => `GRANT ${role} TO ${to}${option}`),
      fc.tuple(one(roles), one(users)).map(([role, to]) => `GRANT ${role} TO ${to}; ${setDefault(role, to)}`),
    );
    const everyone = [...users, "app@localhost", ...roles];
    const shown = async () =>
      (await Promise.all(everyone.map((each) => server.grants(each)))).map((lines) =>
        lines
          .map((line) => line.toLowerCase().replace(/\(.*?\)/g, (list) => [...list].sort().join("")))
          .sort(),
      );
    await server.reset();
    for (const each of databases.map(quoted)) {
      await server.sql(
        `CREATE DATABASE ${each}; CREATE TABLE ${each}.t (id INT, \`Full, Name\` INT); CREATE TABLE ${each}.\`t.*\` LIKE ${each}.t`,
      );
    }
    await server.sql("CREATE PROCEDURE shop.Close_Day() DO 1");
    const admin = name === "mariadb" ? " WITH ADMIN root@`%`" : "";

    const property = fc.asyncProperty(
      fc.array(statement, { minLength: 10, maxLength: 25 }),
      async (statements) => {
        await server.sql(`DROP USER IF EXISTS ${users}, app@localhost; DROP ROLE IF EXISTS ${roles};
        CREATE USER ${users}, app@localhost; CREATE ROLE ${roles}${admin}`);
        await tryEach(server, statements);
        const before = await shown();
        const owns = { principals: ["*"], except: { principals: [server.admin.username] } };
        const imported = await policy().import();
        await policy().expectSettled(imported);
        await policy().converge({ owns, grants: [] }, { maxRevokes: 100 });
        expect(await shown()).not.toEqual(before);
        await policy().converge(imported);
        expect(await shown()).toEqual(before);
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 8, endOnFailure: true });
  });
});
