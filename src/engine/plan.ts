import { extrasFault, ownEntityOf, ownedBy, type Part, stillKept, stillPinned } from "./change.ts";
import { bulleted, Fault, isFault, type Notice } from "./fault.ts";
import { Goal } from "./goal.ts";
import type { Fact } from "./model.ts";
import type { Inquiry, Platform, Snapshot, Step, Verdict } from "./platform.ts";

export interface Plan<X, R = unknown> {
  readonly goal: Goal<X>;
  readonly steps: readonly Step<R>[];
  /** What the guard kept or added for the operator. */
  readonly kept: readonly Fact[];
  readonly touchesOperator: boolean;
  readonly notices: readonly Notice[];
  /** Why none of it may be written. The goal still says what differs. */
  readonly refusal?: Fault;
}

/** Works out the writes for some changes to one unit. It writes nothing, and only the guard may read. */
export async function plan<D, X, R>(
  platform: Platform<D, X, R>,
  parts: readonly Part<D>[],
  live: Snapshot<X>,
  read: Inquiry<D, X>["read"],
): Promise<Plan<X, R>> {
  const notices = parts.flatMap(({ after }) => after?.notices ?? []);
  const changes = parts.map(({ change }) => change);
  let goal = merge(parts, live);
  let kept: readonly Fact[] = [];
  let verdict: Verdict = { kind: "unaffected" };
  try {
    if (!live.absent) platform.complete?.(goal, changes);
    if (!goal.isEmpty && !live.absent && !parts.every(({ change }) => change.allowLockout)) {
      const declared = parts.flatMap(({ change }) => (change.after === undefined ? [] : [change.after]));
      verdict = await platform.guard(goal, { declared, read });
    }
    if (verdict.kind === "keep") {
      kept = verdict.facts;
      goal = merge(parts, live, kept);
      platform.complete?.(goal, changes);
      const { holder = "the operator" } = verdict;
      notices.push({
        summary: `Access is kept for ${holder}`,
        detail: `${verdict.reason} So ${holder} keeps:${bulleted(platform.describe(kept))}`,
        at: ["grants"],
      });
    }
    refuseCollateral(platform, parts, goal);
    if (verdict.kind === "refuse") {
      throw new Fault("This change would lock the operator out", verdict.reason, {
        kind: "lockout",
        at: ["grants"],
      });
    }
    const steps = goal.isEmpty || live.absent ? [] : platform.steps(goal, changes);
    for (const detail of new Set(steps.flatMap(({ caution }) => caution ?? []))) {
      notices.push({ summary: "This change has a side effect", detail, at: ["grants"] });
    }
    return { goal, steps, kept, touchesOperator: verdict.kind !== "unaffected", notices };
  } catch (error) {
    if (!isFault(error)) throw error;
    return { goal, steps: [], kept, touchesOperator: false, notices, refusal: error };
  }
}

/** Everything that is given up goes first, so that what any of the parts wants is there in the end. */
function merge<D, X>(parts: readonly Part<D>[], live: Snapshot<X>, kept: readonly Fact[] = []): Goal<X> {
  const goal = new Goal(live);
  for (const { change, before, after } of parts) {
    for (const claim of new Set([before, after])) {
      for (const fact of ownedBy(claim, live.facts)) if (!change.spares?.(fact)) goal.remove(fact);
    }
    const dropped = !after && ownEntityOf(before);
    if (dropped) goal.drop(dropped);
  }
  for (const { after } of parts) {
    for (const fact of after?.wants ?? []) goal.add(fact);
    if (after?.entity) goal.want(after.entity);
  }
  for (const fact of parts.flatMap((part) => [...stillKept(part), ...stillPinned(part)]))
    if (live.facts.has(fact)) goal.add(fact);
  for (const fact of kept) goal.add(fact);
  return goal;
}

/** Refuses a goal that takes more than its parts may: a newcomer's extras, or a cascade into what is spared. */
function refuseCollateral<D, X>(platform: Platform<D, X>, parts: readonly Part<D>[], goal: Goal<X>): void {
  if (goal.removes.size === 0) return;
  for (const { change, before, after } of parts) {
    const { mayRevoke, spares } = change;
    const extras = mayRevoke ? ownedBy(after, goal.removes).filter((fact) => !mayRevoke(fact)) : [];
    if (after && extras.length > 0) throw extrasFault(platform, after, extras);

    const spared = spares ? goal.removes.within({ only: spares }) : [];
    if (spared.length > 0) {
      throw new Fault(
        "This change would take away access that is still declared",
        `Along with ${(after ?? before)?.subject}, the server would remove:${bulleted(platform.describe(spared))}`,
        { kind: "still-declared", at: ["subject"] },
      );
    }
  }
}
