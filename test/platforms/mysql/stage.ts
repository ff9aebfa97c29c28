import { onTestFinished } from "vitest";
import type { Grant, Held, Stage } from "../../conformance/stage.ts";
import { DelayProxy } from "../../support/delay-proxy.ts";
import type { MysqlServer } from "../../support/mysql.ts";
import { APP, can, connecting, grant, type Login, shown, writesDuring } from "./support.ts";

const PRIVILEGES = { first: "SELECT", second: "SHOW VIEW", third: "UPDATE", outside: "DELETE" } as const;
const ORDER = Object.keys(PRIVILEGES) as Held[];

function mentioned(text: string): Held[] {
  return ORDER.filter((held) => text.includes(PRIVILEGES[held]));
}

export async function mysqlStage(server: MysqlServer, admin: Login): Promise<Stage> {
  await server.reset();
  await server.sql(`CREATE USER ${APP}; CREATE DATABASE shop`);
  const on = (held: Held): string => `${PRIVILEGES[held]} ON ${held === "outside" ? "other" : "shop"}.*`;
  const held = async (): Promise<Held[]> => mentioned((await shown(server)).join());
  const block = (grants: readonly Grant[]) =>
    grant({ database: "shop", privileges: grants.map((each) => PRIVILEGES[each]) });
  const self = `'${admin.username}'@'%'`;

  return {
    options: connecting(server, admin),
    overwrites: false,
    grantsArgument: "privileges",
    importId: "app@%@shop@*",
    block,
    respelt: (grants) =>
      grant({
        database: "shop",
        table: "",
        privileges: [
          "usage",
          ...grants.map((each) => ` ${PRIVILEGES[each].toLowerCase().replace(" ", "  ")}`),
        ],
      }),
    label: (each) => PRIVILEGES[each],

    held,
    grantByHand: async (each) => void (await server.sql(`GRANT ${on(each)} TO ${APP}`)),
    revokeByHand: async (each) => void (await server.sql(`REVOKE ${on(each)} FROM ${APP}`)),
    async watch(work) {
      let state = await held();
      const states = (await writesDuring(server, work)).map((sql) => {
        const named = mentioned(sql);
        const adds = sql.startsWith("GRANT");
        state = ORDER.filter((each) => (named.includes(each) ? adds : state.includes(each)));
        return state;
      });
      return { states };
    },

    async denyReads() {
      await server.sql(`REVOKE SELECT ON *.* FROM ${self}`);
      return async () => void (await server.sql(`GRANT SELECT ON *.* TO ${self}`));
    },
    async loseNextReply() {
      const proxy = await DelayProxy.start(server.port, 0);
      onTestFinished(() => proxy.close());
      proxy.cutAt(/GRANT SELECT/, "answer");
      return connecting(server, admin, { endpoint: `127.0.0.1:${proxy.port}` });
    },
    refusedBlock: async () => grant({ database: "shop", table: "missing", privileges: ["INSERT"] }),
    newcomer: async () => ({
      block: grant({ user: "newcomer", database: "shop", privileges: ["SELECT"] }),
      arrive: async () => void (await server.sql("CREATE USER 'newcomer'@'%'")),
      holds: async () => (await shown(server, "'newcomer'@'%'")).includes("SELECT ON shop.*"),
    }),

    async soleRoute() {
      // The limited admin becomes one whose only say over the shop is a row of its own.
      await server.sql(`REVOKE ALL PRIVILEGES, GRANT OPTION FROM ${self}; GRANT SELECT ON mysql.* TO ${self};
        GRANT SELECT, INSERT ON shop.* TO ${self} WITH GRANT OPTION`);
      const own = { user: admin.username, database: "shop", privileges: ["SELECT", "INSERT"] };
      return {
        owning: grant({ ...own, grant: true }),
        demoting: grant(own),
        operatorCanManage: () => can(server, admin, `GRANT SELECT, INSERT ON shop.* TO ${APP}`),
      };
    },
    entity: async () => ({
      block: { type: "mysql_database", values: { name: "ledger" } },
      exists: async () => (await server.sql("SHOW DATABASES LIKE 'ledger'")).length > 0,
      createByHand: async () => void (await server.sql("CREATE DATABASE ledger")),
      fill: async () => void (await server.sql("CREATE TABLE ledger.entries (id INT)")),
    }),
  };
}
