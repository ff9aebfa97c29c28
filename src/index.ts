/** Grantwise as a library: check, plan and apply a policy file. */
import { loadPolicy } from "./policy/file/load.ts";

export { Fault } from "./engine/fault.ts";
export { type ApplyOptions, apply } from "./policy/apply.ts";
export { type PlanOptions, plan } from "./policy/plan.ts";
export { PolicyError, type Problem } from "./policy/problem.ts";
export {
  type ApplyReport,
  hasDrift,
  type PlannedChange,
  type PlanReport,
  type TargetPlan,
} from "./policy/report.ts";

/** Checks a policy and its team files, offline. Throws a PolicyError that lists all that is wrong. */
export async function validate(file: string): Promise<void> {
  await loadPolicy(file);
}
