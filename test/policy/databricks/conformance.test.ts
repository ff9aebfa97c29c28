import { describe } from "vitest";
import { startDatabricks } from "../../../src/sandbox/databricks/index.ts";
import { policyConformance } from "../../conformance/policy.ts";
import { databricksPolicyStage } from "./stage.ts";

describe.concurrent.each([{}, { pages: "short", shuffledPrincipals: true }] as const)(
  "with %o",
  (switches) => {
    policyConformance({
      async setUp(context) {
        const server = await startDatabricks({ switches });
        context.onTestFinished(server.close);
        return databricksPolicyStage(context, server);
      },
    });
  },
);
