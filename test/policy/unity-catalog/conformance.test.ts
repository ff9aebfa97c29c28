import { describe } from "vitest";
import { policyConformance } from "../../conformance/policy.ts";
import { unityStage } from "../../platforms/unity-catalog/stage.ts";
import { simulatedVenue } from "../../platforms/unity-catalog/venue.ts";

// Where a list is filtered and not refused, see targets.test.ts.
const denying = { grantsForNonManager: "forbidden" } as const;
const awkward = {
  ...denying,
  staleReads: 2,
  pages: "empty",
  shuffledPrincipals: true,
  atomicChanges: false,
} as const;

describe.concurrent.each([denying, awkward])("with the switches %j", (switches) => {
  policyConformance({
    async setUp(context) {
      const venue = await simulatedVenue(context, { switches });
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
    },
  });
});
