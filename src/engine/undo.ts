import type { Part } from "./change.ts";
import { Fault, messageOf } from "./fault.ts";
import { Goal } from "./goal.ts";
import type { Plan } from "./plan.ts";
import type { Platform, Session, Snapshot } from "./platform.ts";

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
function reversed<X>(reached: Goal<X>, live: Snapshot<X>): Goal<X> {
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

/** The guard reasons from a model. This asks the server, and takes the change back if the model was wrong. */
export async function proveAccess<D, X>(
  platform: Platform<D, X>,
  session: Session<D, X, unknown>,
  { goal }: Plan<X>,
  read: () => Promise<Snapshot<X>>,
): Promise<void> {
  try {
    await session.proveAccess?.();
  } catch (cause) {
    await writeGoal(platform, session, reversed(goal, await read()));
    throw new Fault(
      "This change locked the operator out, and was taken back",
      `A new login failed after it. ${messageOf(cause)}`,
      { kind: "lockout", at: ["grants"], cause },
    );
  }
}

export async function writeGoal<D, X>(
  platform: Platform<D, X>,
  session: Session<D, X, unknown>,
  goal: Goal<X>,
): Promise<void> {
  if (goal.isEmpty) return;
  platform.complete?.(goal, []);
  await session.write(platform.steps(goal, []));
}
