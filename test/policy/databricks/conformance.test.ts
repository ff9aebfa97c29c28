import { describe } from "vitest";
import { startDatabricks } from "../../../src/sandbox/databricks/index.ts";
import { policyConformance } from "../../conformance/policy.ts";
import { databricksPolicyStage } from "./stage.ts";

const awkward = { pages: "short", shuffledPrincipals: true, staleReads: 2, textErrors: true } as const;

describe.concurrent.each([{}, awkward])("with %o", (switches) => {
  policyConformance({
    async setUp(context) {
      const server = await startDatabricks({ switches });
      context.onTestFinished(server.close);
      return databricksPolicyStage(context, server);
    },
  });
});
