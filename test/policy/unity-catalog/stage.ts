import type { TestContext } from "vitest";
import type { PolicyStage } from "../../conformance/policy-stage.ts";
import { unityStage } from "../../platforms/unity-catalog/stage.ts";
import type { Venue } from "../../platforms/unity-catalog/venue.ts";

export async function unityPolicyStage(context: TestContext, venue: Venue): Promise<PolicyStage> {
  const stage = await unityStage(context, "databricks_grant", venue);
  const [to] = venue.groups;
  const on = { schema: venue.schema.name };
  const object = `schema:${venue.schema.name}`;
  const operator = venue.operator.name;
  return {
    stage,
    platform: "unity-catalog",
    owns: { principals: [to], objects: [on] },
    selection: { principals: [to], objects: [object] },
    line: (grant) => ({ to, on, privileges: [stage.label(grant)] }),
    respelt: (grant) => ({
      to: [` \`${to}\` `],
      on: object.toUpperCase(),
      privileges: [` ${stage.label(grant).toLowerCase().replace("_", " ")}`],
    }),
    refusedLine: async () => ({
      to,
      on: { table: `${on.schema}.entries` },
      privileges: ["CREATE_SHARE"],
    }),
    object,
    principal: to,
    soleRoute: {
      owns: { principals: [operator], objects: [on] },
      demoting: { to: operator, on, privileges: ["MANAGE", "SELECT"] },
    },
  };
}
