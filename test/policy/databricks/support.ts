import type { DatabricksOptions } from "../../../src/sandbox/databricks/index.ts";
import { door } from "../../conformance/policy.ts";
import type { Data } from "../../conformance/policy-stage.ts";
import { connecting, setUp } from "../../platforms/databricks/support.ts";

/** A simulator, and a target on it. The operator is an admin unless `options` names another login. */
export async function target(owns: Data, options: DatabricksOptions = {}) {
  const given = await setUp(options);
  return { ...given, policy: door("databricks", owns, connecting(given.server, options.login ?? "admin")) };
}

export function line(to: string, on: string, level: string, more: Data = {}): Data {
  return { to, on, privileges: [level], ...more };
}
