import type { DatabricksOptions } from "../../../src/sandbox/databricks/index.ts";
import { door } from "../../conformance/policy.ts";
import type { Data } from "../../conformance/policy-stage.ts";
import { as, sandbox } from "../../platforms/unity-catalog/support.ts";

/** A workspace that lasts for one test, and a target that is connected to it. */
export async function target(owns: Data, options: DatabricksOptions = {}) {
  const workspace = await sandbox(options);
  return { ...workspace, policy: door("unity-catalog", owns, as(workspace, options.login ?? "user")) };
}
