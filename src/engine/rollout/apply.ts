import pLimit from "p-limit";
import { getOrCreate } from "../collections.ts";
import type { Fact } from "../model.ts";
import type { Rollout, UnitPlan } from "./mandate.ts";
import { UNITS_AT_ONCE } from "./preview.ts";
import { type Ledger, UnitWriter } from "./unit-writer.ts";

/**
 * Writes approved plans, and returns what went wrong. Each unit is locked, read and guarded again, and is
 * left alone if its steps now differ. Across units too, a principal's grants go before its revokes.
 */
export async function applyRollout<D, X>(
  rollout: Rollout<D, X>,
  approved: readonly UnitPlan<D, X>[],
  sent: Ledger["sent"],
): Promise<unknown[]> {
  const ledger: Ledger = { failed: new Set(), errors: [], sent };
  const plans = approved.filter(({ steps }) => steps.length > 0);
  const gainsElsewhere = elsewhere(plans, "adds");
  const losesElsewhere = elsewhere(plans, "removes");
  const writers = plans.map((planned) => {
    const { goal, touchesOperator } = planned;
    const founds = goal.edits.size > 0 && plans.length > 1;
    return {
      writer: new UnitWriter(rollout, planned, ledger),
      founds,
      waits: touchesOperator || gainsElsewhere(goal.removes, planned),
      isAwaited: founds || losesElsewhere(goal.adds, planned),
    };
  });

  const limit = pLimit(UNITS_AT_ONCE);
  const early = writers.filter(({ waits, isAwaited }) => isAwaited || !waits);
  // One at a time, as an entity in one unit may be the parent of that in the next.
  for (const { writer, waits } of early.filter(({ founds }) => founds)) await writer.begin(!waits);
  await limit.map(early, ({ writer, waits }) => writer.begin(!waits));
  const all = writers.map(({ writer }) => writer);
  await limit.map(
    all.filter(({ approved }) => !approved.touchesOperator),
    (writer) => writer.finish(),
  );
  // One at a time, so that two removals cannot each rely on the route that the other removes.
  for (const writer of all.filter(({ approved }) => approved.touchesOperator)) await writer.finish();
  return ledger.errors;
}

/** Returns what tells whether a principal of some facts has that side of a change in another unit. */
function elsewhere<D, X>(
  plans: readonly UnitPlan<D, X>[],
  side: "adds" | "removes",
): (facts: Iterable<Fact>, here: UnitPlan<D, X>) => boolean {
  const units = new Map<string, Set<UnitPlan<D, X>>>();
  for (const planned of plans) {
    for (const { to } of planned.goal[side]) getOrCreate(units, to.key, () => new Set()).add(planned);
  }
  return (facts, here) =>
    [...facts].some(({ to }) => {
      const found = units.get(to.key);
      return found !== undefined && found.size > (found.has(here) ? 1 : 0);
    });
}
