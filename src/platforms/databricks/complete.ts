import type { Change } from "../../engine/change.ts";
import { groupBy } from "../../engine/collections.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Fact } from "../../engine/model.ts";
import { includesLevel } from "./access.ts";
import { type Declaration, principalOf, rivalOwnersFault, strongest } from "./declaration.ts";
import { type AclContext, typeOf } from "./model.ts";
import { OWNER } from "./object-types.ts";
import { isOwnership, ownershipIn } from "./resolve.ts";

/** An owner stays until another is declared, and the server stores one level for each principal. */
export function complete(goal: Goal<AclContext>, changes: readonly Change<Declaration>[]): void {
  const type = typeOf(goal.live.context.object);
  const declared = changes.flatMap(({ after }) =>
    (after?.entries ?? []).map((entry) => ({ ...after, to: principalOf(entry), level: entry.level })),
  );
  const byPrincipal = groupBy(declared, ({ to }) => to.key);
  const isWanted = (fact: Fact): boolean =>
    goal.adds.has(fact) || (byPrincipal.get(fact.to.key)?.some(({ level }) => level === fact.name) ?? false);

  const owners = goal.within({ only: (fact) => isOwnership(fact) && isWanted(fact) });
  if (owners.length > 1) throw rivalOwnersFault(owners.map(({ to }) => to));
  const ownership = owners[0] ?? ownershipIn(goal.live.facts);
  for (const other of goal.within({ only: isOwnership })) goal.remove(other);
  if (ownership) goal.add(ownership);

  for (const [key, held] of groupBy(goal.within({}), ({ to }) => to.key)) {
    if (held.length === 1) continue;
    const stays = ({ name }: Fact): boolean =>
      name === OWNER ||
      (byPrincipal.get(key) ?? []).some(
        ({ joint, additive, level }) => additive || (joint && includesLevel(type, name, level)),
      );
    const levels = held.filter((fact) => isWanted(fact) || stays(fact)).map(({ name }) => name);
    if (levels.length === 0) continue;
    const level = strongest(type, held[0].to, levels);
    for (const fact of held) if (fact.name !== level) goal.remove(fact);
  }
}
