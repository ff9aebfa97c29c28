import type { Change } from "../../engine/change.ts";
import { bulleted } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Fact } from "../../engine/model.ts";
import type { Step } from "../../engine/platform.ts";
import type { Declaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { ownerlessFault } from "./errors.ts";
import { type AclContext, formatId, isAuthorization, spellingOf, typeOf } from "./model.ts";
import { ownershipIn } from "./resolve.ts";

export interface AclWrite {
  /** Every direct entry that the object is to have. */
  readonly entries: readonly Fact[];
  /** Set where it is enough to add these. */
  readonly additions?: readonly Fact[];
}

/**
 * One request makes the whole change, so no list but the old and the new one is ever in force. Only a PUT can
 * remove, and it takes back what others wrote since the read. So what shares an object adds by PATCH.
 */
export function steps(goal: Goal<AclContext>, changes: readonly Change<Declaration>[]): Step<AclWrite>[] {
  const { object } = goal.live.context;
  if (typeOf(object).needsOwner && !ownershipIn(goal)) throw ownerlessFault(object);
  const [adds, removes] = [[...goal.adds], [...goal.removes]];
  const onlyAdds = removes.length === 0 && !changes.some(({ after }) => after?.authoritative);
  // An approval is of this text, so it leaves out the entries that stay: those may be another target's.
  const clauses = [
    adds.length > 0 && `adding ${listed(adds)}`,
    removes.length > 0 && `removing ${listed(removes)}`,
  ];
  const text = `${onlyAdds ? "PATCH" : "PUT"} /api/2.0/permissions${formatId(object)} ${clauses.filter(Boolean).join(", ")}`;
  const request = { entries: goal.within({}), additions: onlyAdds ? adds : undefined };
  return [{ request, text, caution: cautionOf(goal) }];
}

function listed(entries: readonly Fact[]): string {
  const texts = entries.map(({ to, name }) => `${spellingOf(to)} ${name}`);
  return `[${texts.sort().join(", ")}]`;
}

function cautionOf(goal: Goal<AclContext>): string | undefined {
  const [before, after] = [ownershipIn(goal.live.facts), ownershipIn(goal)];
  if (before && after && before.key !== after.key) {
    const change = `from ${nameOf(before.to)} to ${nameOf(after.to)}`;
    return `The owner of ${nameOf(after.on)} changes ${change}. By default, jobs and pipelines run as their owner.`;
  }
  if (!isAuthorization(goal.live.context.object, "tokens") || goal.removes.size === 0) return undefined;
  const losers = bulleted([...goal.removes].map(({ to }) => nameOf(to)));
  return `Databricks deletes, at once and for good, the tokens of whoever has CAN_USE only through:${losers}`;
}
