import { bulleted } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Fact } from "../../engine/model.ts";
import type { Step } from "../../engine/platform.ts";
import { describeRef } from "./describe.ts";
import { ownerlessFault } from "./errors.ts";
import { type AclContext, formatId, isAuthorization, nameOf, typeOf } from "./model.ts";
import { ownershipIn } from "./resolve.ts";

/** Every direct entry that the object is to have. */
export interface Replacement {
  readonly entries: readonly Fact[];
}

/** One PUT makes the whole change at once, so no list but the old and the new one is ever in force. */
export function steps(goal: Goal<AclContext>): Step<Replacement>[] {
  const { object } = goal.live.context;
  if (typeOf(object).needsOwner && !ownershipIn(goal)) throw ownerlessFault(object);
  const entries = goal.within({});
  // The new list alone would read the same whatever it replaces, and an approval is of this text.
  const removing = goal.removes.size > 0 ? `, removing ${listed([...goal.removes])}` : "";
  const text = `PUT /api/2.0/permissions${formatId(object)} ${listed(entries)}${removing}`;
  return [{ request: { entries }, text, caution: cautionOf(goal) }];
}

function listed(entries: readonly Fact[]): string {
  const texts = entries.map(({ to, name }) => `${nameOf(to)} ${name}`);
  return `[${texts.sort().join(", ")}]`;
}

function cautionOf(goal: Goal<AclContext>): string | undefined {
  const [before, after] = [ownershipIn(goal.live.facts), ownershipIn(goal)];
  if (before && after && before.key !== after.key) {
    const change = `from ${describeRef(before.to)} to ${describeRef(after.to)}`;
    return `The owner of ${describeRef(after.on)} changes ${change}. By default, jobs and pipelines run as their owner.`;
  }
  if (!isAuthorization(goal.live.context.object, "tokens") || goal.removes.size === 0) return undefined;
  const losers = bulleted([...goal.removes].map(({ to }) => describeRef(to)));
  return `Databricks deletes, at once and for good, the tokens of whoever has CAN_USE only through:${losers}`;
}
