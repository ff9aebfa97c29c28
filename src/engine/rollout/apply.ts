import pLimit from "p-limit";
import { groupBy } from "../collections.ts";
import type { Approval } from "./approval.ts";
import type { Rollout } from "./mandate.ts";
import { UNITS_AT_ONCE } from "./preview.ts";
import { type Ledger, UnitWriter } from "./unit-writer.ts";

/**
 * Writes approved plans, and returns what went wrong. Each unit is locked, read and guarded again, and is
 * left alone if its steps now differ. Across units too, a principal's grants go before its revokes.
 */
export async function applyRollout<D, X>(
  rollout: Rollout<D, X>,
  approvals: readonly Approval<D>[],
  sent: Ledger["sent"],
): Promise<unknown[]> {
  const ledger: Ledger = { failed: new Set(), errors: [], sent };
  const due = approvals.filter(({ steps }) => steps.length > 0);
  const awaitsGrants = meets(due, "losses", "gains");
  const delaysRevokes = meets(due, "gains", "losses");
  const units = due.map((approval) => ({
    writer: new UnitWriter(rollout, approval, ledger),
    touchesOperator: approval.touchesOperator,
    founds: approval.editsEntities && due.length > 1,
    waits: approval.touchesOperator || awaitsGrants(approval),
    isAwaited: delaysRevokes(approval),
  }));

  const limit = pLimit(UNITS_AT_ONCE);
  // One at a time, as an entity in one unit may be the parent of that in the next.
  for (const { writer, waits, founds } of units) if (founds) await writer.begin(!waits);
  const early = units.filter(({ waits, isAwaited }) => isAwaited || !waits);
  await limit.map(early, ({ writer, waits }) => writer.begin(!waits));
  const harmless = units.filter(({ touchesOperator }) => !touchesOperator);
  await limit.map(harmless, ({ writer }) => writer.finish());
  // One at a time, so that two removals cannot each rely on the route that the other removes.
  for (const { writer } of units) await writer.finish();
  return ledger.errors;
}

type Side = "gains" | "losses";

/** Returns what tells whether a principal on one side of a unit's change is on the other side of another's. */
function meets<D>(all: readonly Approval<D>[], own: Side, theirs: Side): (here: Approval<D>) => boolean {
  const pairs = all.flatMap((approval) => approval[theirs].principals.map((key) => ({ key, approval })));
  const byPrincipal = groupBy(pairs, ({ key }) => key);
  return (here) =>
    here[own].principals.some((key) => byPrincipal.get(key)?.some(({ approval }) => approval !== here));
}
