import type { PolicyStage } from "../../conformance/policy-stage.ts";
import { mysqlStage } from "../../platforms/mysql/stage.ts";
import type { MysqlServer } from "../../support/mysql.ts";

export async function mysqlPolicyStage(server: MysqlServer): Promise<PolicyStage> {
  const stage = await mysqlStage(server, server.admin);
  const on = { database: "shop" };
  const operator = server.admin.username;
  return {
    stage,
    platform: "mysql",
    owns: { principals: ["app"], objects: [on] },
    selection: { principals: ["app"], objects: ["database:shop"] },
    line: (grant) => ({ to: "app@%", on, privileges: [stage.label(grant)] }),
    respelt: (grant) => ({
      to: [" app@% "],
      on: "Database: shop",
      privileges: ["usage", ` ${stage.label(grant).toLowerCase()}`],
    }),
    refusedLine: async () => ({ to: "app@%", on: { table: "shop.missing" }, privileges: ["INSERT"] }),
    object: "database:shop",
    principal: "app@%",
    soleRoute: {
      owns: { principals: [operator], objects: [on] },
      demoting: { to: `${operator}@%`, on, privileges: ["SELECT", "INSERT"] },
    },
  };
}
