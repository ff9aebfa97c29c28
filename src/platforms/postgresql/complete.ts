import type { Change } from "../../engine/change.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Fact } from "../../engine/model.ts";
import { type Catalog, securable } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { membership, OWNERSHIP, roleName, roleRef, withOption } from "./model.ts";

/** What an owner keeps, and what the server removes along with a role or a privilege. */
export function complete(goal: Goal<Catalog>, changes: readonly Change<Declaration>[]): void {
  leaveUndropped(goal, changes);
  const catalog = goal.live.context;
  for (const removed of [...goal.removes]) {
    const stays = removed.name === OWNERSHIP ? !goal.drops(removed.to) : isOwners(catalog, removed);
    if (stays) goal.add(removed);
    else goal.remove(withOption(removed, true));
  }
  // An owner may always grant, though its entry does not say so.
  for (const added of [...goal.adds]) if (added.option && isOwners(catalog, added)) goal.remove(added);
  for (const { ref } of goal.edited("drop")) {
    const granted = goal.within({ to: ref, only: ({ name }) => name !== OWNERSHIP });
    for (const held of [...granted, ...goal.within({ on: ref })]) goal.remove(held);
  }
}

/** A role that outlives its declaration keeps its memberships, but for those that are declared singly. */
function leaveUndropped(goal: Goal<Catalog>, changes: readonly Change<Declaration>[]): void {
  const singly = new Set(
    changes.map(({ before }) => before?.kind === "membership" && membership(before.role, before.member).key),
  );
  for (const { before, after } of changes) {
    if (after || before?.kind !== "role" || before.tenure === "owned") continue;
    const only = (held: Fact): boolean => !singly.has(withOption(held, false).key);
    for (const held of goal.removes.within({ to: roleRef(before.name), only })) goal.add(held);
  }
}

/** Entries on a column, and default ones in a schema, only add to what the owner has. */
export function isOwners(catalog: Catalog, { on, to, column }: Fact): boolean {
  const onlyAdds = column !== undefined || (on.kind === "defaults" && on.path[1] !== "");
  return !onlyAdds && securable(catalog, on)?.owner === roleName(to);
}
