/**
 * No ACL can lock out a key or a data role. Anybody else needs `x` on every directory above what it manages,
 * and each directory gives that by itself, so one path's ACL is all there is to look at.
 */
import type { Goal } from "../../engine/goal.ts";
import type { Verdict } from "../../engine/platform.ts";
import { type Identity, type Protection, routeOf } from "./access.ts";
import { ALL, BITS, MASK, OTHER, OWNER } from "./acl/entries.ts";
import type { Declaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { type AdlsContext, aclIn, factsOf, pathRef } from "./model.ts";

export interface Operator extends Identity {
  /** Whether a data role lets it past the ACLs. Asking costs a request. */
  hasRole(): Promise<boolean>;
}

export async function guard(
  goal: Goal<AdlsContext>,
  declared: readonly Declaration[],
  operators: readonly Operator[],
): Promise<Verdict> {
  const { at, exists, kind, protection: before } = goal.live.context;
  const on = pathRef(at);
  if (!exists || kind === "file" || goal.drops(on)) return { kind: "unaffected" };
  const after: Protection = { ...before, ...goal.edits.get(on.key)?.settings, acl: aclIn(goal, at) };
  const spelt = (tag: string): number | undefined =>
    declared.findLast(({ entries }) => entries && tag in entries)?.entries?.[tag];

  const keeping: string[] = [];
  for (const operator of operators) {
    const { id } = operator;
    if (!surelyPasses(operator, before) || surelyPasses(operator, after)) continue;
    if (await operator.hasRole()) continue;
    const tags = id === after.owner ? [OWNER] : [OWNER + id, MASK];
    const denying = tags.find((tag) => ((spelt(tag) ?? ALL) & BITS.x) === 0);
    if (denying || id === after.owner) {
      const reason = `The operator ${id} needs x on ${nameOf(on)} to manage what is under it, and ${denying ?? OWNER} would not give it.`;
      return { kind: "refuse", reason };
    }
    keeping.push(id);
  }
  if (keeping.length === 0) return { kind: "unaffected" };
  return {
    kind: "keep",
    facts: factsOf(on, Object.fromEntries(keeping.map((id) => [OWNER + id, BITS.x]))),
    reason: `Without x on ${nameOf(on)}, ${keeping.join(" and ")} could manage nothing under it.`,
  };
}

/** The mask may limit `other::` too, so that route is relied on only where it would hold either way. */
function surelyPasses(operator: Identity, protection: Protection): boolean {
  const route = routeOf(operator, BITS.x, protection);
  return route === OTHER ? ((protection.acl[MASK] ?? ALL) & BITS.x) !== 0 : route !== undefined;
}
