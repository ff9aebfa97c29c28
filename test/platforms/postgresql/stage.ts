import { onTestFinished } from "vitest";
import type { Grant, Held, Stage } from "../../conformance/stage.ts";
import { DelayProxy } from "../../support/delay-proxy.ts";
import type { Login, PostgresqlServer } from "../../support/postgresql.ts";
import { can, connecting, grant, heldOn, holds, openShop, role, writesDuring } from "./support.ts";

const PRIVILEGES = { first: "SELECT", second: "INSERT", third: "UPDATE", outside: "DELETE" } as const;
const ORDER = Object.keys(PRIVILEGES) as Held[];

function mentioned(text: string): Held[] {
  return ORDER.filter((held) => text.includes(PRIVILEGES[held]));
}

export async function postgresqlStage(server: PostgresqlServer, operator: Login): Promise<Stage> {
  await openShop(server);
  const run = async (sql: string, database = "shop") => void (await server.sql(sql, database));
  const on = (held: Held): string => `${PRIVILEGES[held]} ON sales.${held === "outside" ? "b" : "a"}`;
  const held = async () => mentioned([await heldOn(server, "a"), await heldOn(server, "b")].join());
  const block = (grants: readonly Grant[], spell = (name: string) => name) =>
    grant({ objects: ["a"], privileges: grants.map((each) => spell(PRIVILEGES[each])) });
  const self = operator.username;

  return {
    options: connecting(server, operator),
    overwrites: true,
    grantsArgument: "privileges",
    importId: "app/shop/sales/table/a",
    block,
    respelt: (grants) => block(grants, (name) => ` ${name.toLowerCase()}`),
    label: (each) => PRIVILEGES[each],

    held,
    grantByHand: (each) => run(`GRANT ${on(each)} TO app`),
    revokeByHand: (each) => run(`REVOKE ${on(each)} FROM app`),
    async watch(work) {
      let state = await held();
      const states = (await writesDuring(server, work)).map((sql) => {
        const named = mentioned(sql);
        state = ORDER.filter((each) =>
          named.includes(each) ? sql.startsWith("GRANT") : state.includes(each),
        );
        return state;
      });
      return { states };
    },

    async denyReads() {
      await run("ALTER DATABASE shop ALLOW_CONNECTIONS false", "postgres");
      return () => run("ALTER DATABASE shop ALLOW_CONNECTIONS true", "postgres");
    },
    async loseNextReply() {
      const proxy = await DelayProxy.start(server.port, 0);
      onTestFinished(() => proxy.close());
      proxy.cutAt(/^Q.{4}COMMIT/s, "answer");
      return connecting(server, operator, { port: proxy.port });
    },
    refusedBlock: async () => grant({ object_type: "column", objects: ["b"], columns: ["missing"] }),
    newcomer: async () => ({
      block: grant({ role: "newcomer", objects: ["a"] }),
      arrive: () => run("CREATE ROLE newcomer"),
      holds: async () =>
        (await holds(server, "has_table_privilege('newcomer', 'sales.a', 'SELECT')")) === true,
    }),

    async soleRoute() {
      // The operator can act as the owner once it is in, and only an entry of its own lets it in.
      await run(`ALTER ROLE ${self} NOSUPERUSER NOINHERIT; SET ROLE admin; GRANT owner TO ${self}; RESET ROLE;
        REVOKE ALL ON DATABASE shop FROM PUBLIC; GRANT CONNECT ON DATABASE shop TO ${self}`);
      const own = { role: self, schema: null, object_type: "database" };
      return {
        owning: grant({ ...own, privileges: ["CONNECT"] }),
        demoting: grant({ ...own, privileges: [] }),
        operatorCanManage: () => can(server, operator, "SET ROLE owner; GRANT SELECT ON sales.a TO app"),
      };
    },
    entity: async () => ({
      block: role("ledger"),
      exists: async () => (await holds(server, "to_regrole('ledger') IS NOT NULL")) === true,
      createByHand: () => run("CREATE ROLE ledger"),
    }),
  };
}
