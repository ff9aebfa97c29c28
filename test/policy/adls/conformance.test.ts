import { describe } from "vitest";
import { policyConformance } from "../../conformance/policy.ts";
import { adlsStage } from "../../platforms/adls/stage.ts";
import { trustSandboxes } from "../../platforms/adls/support.ts";
import { adlsPolicyStage } from "./stage.ts";

trustSandboxes();

describe("as an owner without a data role", () =>
  policyConformance({
    setUp: async (context) => adlsPolicyStage(await adlsStage(context, { login: "acl-only" })),
  }));
