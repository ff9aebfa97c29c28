import type { PolicyStage } from "../../conformance/policy-stage.ts";
import { postgresqlStage } from "../../platforms/postgresql/stage.ts";
import { asOwner } from "../../platforms/postgresql/support.ts";
import type { PostgresqlServer } from "../../support/postgresql.ts";

export async function postgresqlPolicyStage(server: PostgresqlServer): Promise<PolicyStage> {
  const stage = await postgresqlStage(server, server.admin);
  await asOwner(server, "CREATE TABLE sales.c ()");
  const [on, other, database] = [{ table: "shop.sales.a" }, { table: "shop.sales.c" }, { database: "shop" }];
  return {
    stage,
    platform: "postgresql",
    owns: { principals: ["app"], objects: [on, other] },
    selection: { principals: ["app"], objects: ["table:shop.sales.a"] },
    line: (grant) => ({ to: "app", on, privileges: [stage.label(grant)] }),
    respelt: (grant) => ({
      to: [" app "],
      on: "Table: shop. sales .a",
      privileges: [` ${stage.label(grant).toLowerCase()}`],
    }),
    refusedLine: async () => ({ to: "app", on: other, privileges: ["REFERENCES (missing)"] }),
    object: "table:shop.sales.a",
    principal: "app",
    soleRoute: {
      owns: { principals: ["admin"], objects: [database] },
      demoting: { to: "admin", on: database, privileges: ["TEMPORARY"] },
    },
  };
}
