import { groupBy, sortedUnique } from "../../engine/collections.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Fact, Ref } from "../../engine/model.ts";
import type { Step } from "../../engine/platform.ts";
import { securableName } from "./describe.ts";
import { type CatalogContext, spellingOf } from "./model.ts";
import { ALL, isImpliedByAll } from "./privileges.ts";

export interface GrantChange {
  readonly to: Ref;
  readonly add: readonly string[];
  readonly remove: readonly string[];
}

export interface Patch {
  readonly changes: readonly GrantChange[];
  /** Whether anything is granted afterwards, by which an empty reply is told from an empty list. */
  readonly leavesGrants: boolean;
}

/** One request. Whether the server applies it atomically is not documented, so its order is safe either way. */
export function steps(goal: Goal<CatalogContext>): Step<Patch>[] {
  const { securable, listed } = goal.live.context;
  const all = goal.within({});
  // What a filtered list did not show is only taken to be held, and granting it again does no harm.
  const unlisted = all.filter((fact) => !listed.has(fact));
  const changes = [...groupBy([...goal.removes, ...unlisted], ({ to }) => to.key).values()]
    .map(([{ to }]) => changeFor(to, goal))
    .sort((a, b) => rank(a, goal) - rank(b, goal));
  const text = `On ${securableName(securable)}: ${changes.map(textOf).join("; ")}`;
  return [{ request: { changes, leavesGrants: all.length > 0 }, text }];
}

/** Revoking ALL_PRIVILEGES takes what it implies. Within a change the server revokes first, so nothing lapses. */
function changeFor(to: Ref, goal: Goal<CatalogContext>): GrantChange {
  const names = (facts: readonly Fact[]): string[] => sortedUnique(facts.map(({ name }) => name));
  const remove = names(goal.removes.within({ to }));
  const isNeeded = (fact: Fact): boolean =>
    !goal.live.context.listed.has(fact) || (remove.includes(ALL) && isImpliedByAll(fact.name));
  return { to, add: names(goal.within({ to, only: isNeeded })), remove };
}

/** Newcomers go first, as the server may not know them. Then grants go before revokes. */
function rank({ to, add, remove }: GrantChange, goal: Goal<CatalogContext>): number {
  if (remove.length > 0) return add.length > 0 ? 2 : 3;
  return goal.live.context.listed.within({ to }).length > 0 ? 1 : 0;
}

function textOf({ to, add, remove }: GrantChange): string {
  const clauses = [
    add.length > 0 && `grant ${add.join(", ")} to ${spellingOf(to)}`,
    remove.length > 0 && `revoke ${remove.join(", ")} from ${spellingOf(to)}`,
  ];
  return clauses.filter(Boolean).join("; ");
}
