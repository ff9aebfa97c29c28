/** Plans and their outcomes as plain data, with no secret in them. `--format json` prints these. */
import type { Options } from "./dialect.ts";
import type { Problem } from "./problem.ts";

export interface PlanReport {
  readonly version: 1;
  readonly targets: readonly TargetPlan[];
}

export interface TargetPlan {
  readonly name: string;
  readonly platform: string;
  /** Absent if it could not be reached. */
  readonly server?: string;
  readonly identity?: string;
  /** How many grants it owns now. A grant is what one principal holds on one object. */
  readonly owned: number;
  /** In the order of their principals. */
  readonly changes: readonly PlannedChange[];
  /** The statements or requests, in order. */
  readonly steps: readonly string[];
  readonly warnings: readonly Problem[];
  /** While any target has one, nothing is applied. */
  readonly errors: readonly Problem[];
}

export interface PlannedChange {
  /** `resend` is a grant that no listing can show. It is no drift, and every apply sends it. */
  readonly action: "create" | "alter" | "grant" | "resend" | "revoke";
  readonly principal: string;
  /** `KIND:NAME`. For `create` and `alter` it is `login` or `role`. */
  readonly object: string;
  readonly privileges: readonly string[];
  readonly options: Options;
}

export interface ApplyReport {
  /** After `applied` a new plan was empty. After `refused` and `declined` nothing was written. */
  readonly outcome: "applied" | "refused" | "declined" | "failed";
  readonly plan: PlanReport;
  /** For each target that is not as declared: what went wrong, and what remains. */
  readonly remaining: readonly TargetPlan[];
  /** With `allowLockout`: all was written and read back, and then no new plan could be made. */
  readonly lockedOut?: true;
}

/** The summary of each warning about access that the operator may not have been shown. */
export const UNSEEN = "Not everything could be seen";

export function hasDrift({ changes }: TargetPlan): boolean {
  return changes.some(({ action }) => action !== "resend");
}

export function countOf({ changes }: TargetPlan, action: PlannedChange["action"]): number {
  const chosen = changes.filter((change) => change.action === action);
  return new Set(chosen.map(({ principal, object }) => `${principal}\0${object}`)).size;
}

const FEW_REVOKES = 10;

/** Whether a target loses more than an unattended apply takes away unasked. */
export function revokesMost(target: TargetPlan): boolean {
  return countOf(target, "revoke") > Math.max(FEW_REVOKES, target.owned / 2);
}
