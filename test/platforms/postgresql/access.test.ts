import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { ref } from "../../../src/engine/model.ts";
import { routesTo } from "../../../src/platforms/postgresql/access.ts";
import { postgresql } from "../../../src/platforms/postgresql/index.ts";
import { readSettings } from "../../../src/schema/settings.ts";
import { POSTGRESQL_SERVERS, usePostgresql } from "../../support/postgresql.ts";
import { openShop } from "./support.ts";

const ROLES = ["r0", "r1", "r2", "r3"];

describe.each(POSTGRESQL_SERVERS)("%s", (name) => {
  const server = usePostgresql(name);

  async function open() {
    await openShop(server);
    const settings = readSettings(
      postgresql.settings,
      { host: server.host, port: server.port, ...server.admin },
      {},
    );
    const platform = await postgresql.open(settings, new AbortController().signal);
    onTestFinished(() => platform.close?.());
    return platform;
  }

  test("the access model agrees with really trying", async () => {
    const platform = await open();
    const role = fc.constantFrom(...ROLES);
    const statement = fc.oneof(
      fc
        .subarray(ROLES, { minLength: 2, maxLength: 2 })
        .map(([group, member]) => `GRANT ${group} TO ${member}`),
      fc
        .tuple(
          fc.constantFrom("SELECT ON sales.a", "USAGE ON SCHEMA sales"),
          fc.constantFrom(...ROLES, "PUBLIC"),
        )
        .map(([what, to]) => `GRANT ${what} TO ${to}`),
      fc
        .tuple(
          fc.constantFrom("GRANT pg_read_all_data TO %", "GRANT owner TO %", "ALTER ROLE % NOINHERIT"),
          role,
        )
        .map(([sql, each]) => sql.replace("%", each)),
    );
    const outcomes = new Set<boolean>();
    const property = fc.asyncProperty(fc.array(statement, { minLength: 3 }), async (statements) => {
      await server.sql([...ROLES.map((each) => `CREATE ROLE ${each}`), ...statements].join(";"), "shop");
      const { context, facts } = await platform.read("shop");
      const needs = [
        { on: ref("schema", "shop", "sales"), name: "USAGE" },
        { on: ref("table", "shop", "sales", "a"), name: "SELECT" },
      ];
      const modelled = ROLES.map((each) =>
        needs.every((need) => routesTo(context, facts, each, need).length > 0),
      );
      const tried: boolean[] = [];
      for (const each of ROLES)
        tried.push(
          await server.sql(`SET LOCAL ROLE ${each}; SELECT FROM sales.a`, "shop").then(Boolean, () => false),
        );
      await server.sql(
        `DROP OWNED BY ${ROLES}; DROP ROLE ${ROLES}; REVOKE ALL ON sales.a FROM PUBLIC; REVOKE ALL ON SCHEMA sales FROM PUBLIC`,
        "shop",
      );
      for (const outcome of tried) outcomes.add(outcome);
      expect(modelled).toEqual(tried);
    });
    await fc.assert(property, { seed: 7, numRuns: 20 });
    expect(outcomes.size).toBe(2);
  });

  test("a database that was just read can be dropped, and is then absent", async () => {
    const platform = await open();
    await server.close();
    expect((await platform.read("shop")).absent).toBeUndefined();
    await server.sql("DROP DATABASE shop");
    expect((await platform.read("shop")).absent?.summary).toBe('There is no database "shop"');
  });
});
