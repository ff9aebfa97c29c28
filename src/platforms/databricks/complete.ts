import type { Goal } from "../../engine/goal.ts";
import type { AclContext } from "./model.ts";
import { ownershipIn } from "./resolve.ts";

/** An owner stays until another is declared, and the server stores one level for each principal. */
export function complete(goal: Goal<AclContext>): void {
  const ownership = ownershipIn(goal) ?? ownershipIn(goal.live.facts);
  if (ownership) goal.add(ownership);
  for (const winner of [...(ownership ? [ownership] : []), ...goal.adds]) {
    if (!goal.has(winner)) continue;
    for (const other of goal.within({ on: winner.on, to: winner.to })) {
      if (other.key !== winner.key) goal.remove(other);
    }
  }
}
