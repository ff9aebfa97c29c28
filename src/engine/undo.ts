import type { Part } from "./change.ts";
import { Goal } from "./goal.ts";
import type { Snapshot } from "./platform.ts";

/** The goal that takes back what a failed create has made since `first` was read. */
export function withoutTraces<D, X>(
  { change, after }: Part<D>,
  first: Snapshot<X>,
  live: Snapshot<X>,
): Goal<X> {
  const goal = new Goal(live);
  for (const { on, to } of after?.wants ?? []) {
    for (const fact of live.facts.within({ on, to })) {
      if (!first.facts.has(fact) && !change.spares?.(fact)) goal.remove(fact);
    }
  }
  const made = after?.entity?.ref;
  // Somebody may have put data into it already.
  if (made && !first.entities?.has(made.key) && !live.entities?.get(made.key)?.contents) goal.drop(made);
  return goal;
}

/** The goal that takes back one that was reached, as far as it can: a dropped entity and a secret stay. */
export function reversed<X>(reached: Goal<X>, live: Snapshot<X>): Goal<X> {
  const goal = new Goal(live);
  for (const fact of reached.adds) goal.remove(fact);
  for (const fact of reached.removes) if (!reached.drops(fact.to) && !reached.drops(fact.on)) goal.add(fact);
  for (const { action, ref } of reached.edits.values()) {
    const earlier = reached.live.entities?.get(ref.key);
    if (action === "create") goal.drop(ref);
    if (action === "update" && earlier) goal.want(earlier);
  }
  return goal;
}
