import { describe } from "vitest";
import { policyConformance } from "../../conformance/policy.ts";
import { simulatedVenue } from "../../platforms/unity-catalog/venue.ts";
import { unityPolicyStage } from "./stage.ts";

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
    setUp: async (context) => unityPolicyStage(context, await simulatedVenue(context, { switches })),
  });
});
