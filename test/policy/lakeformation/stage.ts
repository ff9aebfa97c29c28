import { lakeFormationLogins } from "../../../src/sandbox/lakeformation/index.ts";
import type { PolicyStage } from "../../conformance/policy-stage.ts";
import type { Stage } from "../../conformance/stage.ts";
import { ANALYST } from "../../platforms/lakeformation/support.ts";

export function lakePolicyStage(stage: Stage): PolicyStage {
  const on = { table: "analytics.events" };
  const operator = lakeFormationLogins.admin.arn;
  return {
    stage,
    platform: "lakeformation",
    owns: { principals: ["role/analyst"], objects: [{ table: "analytics.*" }] },
    selection: { principals: ["analyst"], objects: ["table:analytics.*"] },
    line: (grant) => ({ to: ANALYST, on, privileges: [stage.label(grant)] }),
    respelt: (grant) => ({
      to: [` ${ANALYST} `],
      on: "Table: Analytics.EVENTS",
      privileges: [` ${stage.label(grant).toLowerCase()}`],
    }),
    refusedLine: async () => ({ to: ANALYST, on: { table: "analytics.missing" }, privileges: ["ALTER"] }),
    object: "table:analytics.events",
    principal: ANALYST,
    soleRoute: {
      owns: { principals: [operator], objects: [on] },
      demoting: { to: operator, on, privileges: ["SELECT"] },
    },
  };
}
