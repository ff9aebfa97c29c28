import { Fault, isFault } from "../engine/fault.ts";
import { applyRollout } from "../engine/rollout/apply.ts";
import { refuseOtherSteps } from "../engine/rollout/approval.ts";
import { shareServer, withConnections } from "./connection.ts";
import { loadPolicy } from "./file/load.ts";
import { type Draft, draft, type PlanOptions, reportOf } from "./plan.ts";
import { explained } from "./plan-target.ts";
import { distinct, noting, type Problem, problemOf } from "./problem.ts";
import {
  type ApplyReport,
  countOf,
  hasDrift,
  type PlanReport,
  revokesMost,
  type TargetPlan,
} from "./report.ts";

export interface ApplyOptions extends PlanOptions {
  /** Asks a person, if there is something to write. Without it the apply is unattended. */
  readonly approve?: (plan: PlanReport) => boolean | Promise<boolean>;
  /** A plan that was reviewed earlier. Nothing is written if the steps would now differ. */
  readonly expected?: Reviewed;
  /** The most grants that a target may lose. Unattended, the default is 10 or half of them, whichever is more. */
  readonly maxRevokes?: number;
  /** Is given the plan before anything is asked or written. */
  readonly onPlan?: (plan: PlanReport) => void;
  readonly onProgress?: (sent: number, total: number) => void;
}

export interface Reviewed {
  readonly targets: readonly Pick<TargetPlan, "name" | "server" | "steps">[];
}

/** Plans, writes, and checks that a new plan is empty. If any target's plan has an error, nothing is written. */
export async function apply(file: string, options: ApplyOptions = {}): Promise<ApplyReport> {
  const policy = await loadPolicy(file);
  return withConnections(options, async (connect) => {
    const drafts = (await draft(policy, connect, options)).map((each) => vetted(each, options));
    const plan = reportOf(drafts);
    options.onPlan?.(plan);
    const refused = plan.targets.filter(({ errors }) => errors.length > 0);
    if (refused.length > 0) return { outcome: "refused", plan, remaining: refused };

    const total = plan.targets.reduce((sum, { steps }) => sum + steps.length, 0);
    if (total > 0 && options.approve && !(await options.approve(plan))) {
      return { outcome: "declined", plan, remaining: plan.targets.filter(hasDrift) };
    }
    let sent = 0;
    const progress = (steps: number): void => {
      sent = Math.min(total, sent + steps);
      options.onProgress?.(sent, total);
    };
    const results = await writeAll(drafts, progress);
    const remaining = results.filter((result) => typeof result !== "string");
    if (remaining.length > 0) return { outcome: "failed", plan, remaining };
    return {
      outcome: "applied",
      plan,
      remaining,
      ...(results.includes("locked-out") && { lockedOut: true }),
    };
  });
}

function vetted({ report, ready }: Draft, options: ApplyOptions): Draft {
  if (!ready || report.errors.length > 0) return { report, ready };
  const errors: Problem[] = [];
  const { place } = ready.connected.target;
  const { expected } = options;
  if (expected) noting(errors, place, () => refuseUnreviewed(report, expected));
  noting(errors, place, () => refuseMassRevoke(report, options));
  return { report: { ...report, errors }, ready };
}

function refuseUnreviewed({ name, server, steps }: TargetPlan, { targets }: Reviewed): void {
  const reviewed = targets.find((target) => target.name === name);
  if (reviewed && reviewed.server !== server) {
    throw new Fault(
      "The plan was made for another server",
      `That was ${reviewed.server}, and this is ${server}. Plan again.`,
    );
  }
  refuseOtherSteps(reviewed?.steps ?? [], steps);
}

function refuseMassRevoke(report: TargetPlan, { maxRevokes, approve }: ApplyOptions): void {
  const revokes = countOf(report, "revoke");
  const isTooMany = maxRevokes === undefined ? !approve && revokesMost(report) : revokes > maxRevokes;
  if (!isTooMany) return;
  throw new Fault(
    `This would revoke ${revokes} of the target's ${report.owned} grants`,
    `If that is meant, use --max-revokes ${revokes}.`,
  );
}

/** A target's new plan, unless that is empty and nothing failed. */
type Result = TargetPlan | "settled" | "locked-out";

/** Targets on one server take turns, so that two removals cannot each rely on the route that the other removes. */
function writeAll(drafts: readonly Draft[], progress: (steps: number) => void): Promise<Result[]> {
  const results: Promise<Result>[] = [];
  for (const each of drafts) {
    const earlier = results.filter((_, index) => {
      const other = drafts[index]?.ready;
      return each.ready && other && shareServer(other.connected, each.ready.connected);
    });
    results.push(Promise.all(earlier).then(() => write(each, progress)));
  }
  return Promise.all(results);
}

async function write({ report, ready }: Draft, progress: (steps: number) => void): Promise<Result> {
  if (!ready || report.steps.length === 0) return "settled";
  const { rollout, approvals, connected } = ready;
  const failures = await applyRollout(rollout, approvals, progress);
  const errors = failures.map((error) =>
    isFault(error) ? explained(error, () => ({}), connected) : problemOf(error),
  );
  /** Without a new read, all of the plan may remain. */
  const unread = (reasons: readonly Problem[]): TargetPlan => {
    const news = reasons.filter(({ summary }) => !errors.some((error) => error.summary === summary));
    return { ...report, warnings: [], errors: distinct([...errors, ...news]) };
  };
  if (rollout.signal.aborted) return unread([problemOf(rollout.signal.reason)]);
  const after = await ready.again();
  // An operator that has locked itself out on purpose cannot plan again. Each write has been read back.
  if (errors.length === 0 && rollout.allowLockout && after.server === undefined) return "locked-out";
  if (after.server === undefined) return unread(after.errors);
  if (errors.length + after.errors.length === 0 && !hasDrift(after)) return "settled";
  return { ...after, errors: distinct([...errors, ...after.errors]) };
}
