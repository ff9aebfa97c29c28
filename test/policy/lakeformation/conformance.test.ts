import { describe } from "vitest";
import { policyConformance } from "../../conformance/policy.ts";
import { lakeStage } from "../../platforms/lakeformation/stage.ts";
import { lakePolicyStage } from "./stage.ts";

describe.concurrent("Lake Formation", () => {
  policyConformance({ setUp: async (context) => lakePolicyStage(await lakeStage(context)) });
});
