import { Fault, firstBulleted } from "../fault.ts";
import type { Fact } from "../model.ts";
import type { Mandate, UnitPlan } from "./mandate.ts";

/** All that an apply keeps of a unit's plan, which is large. It plans again under the lock. */
export interface Approval<D> {
  readonly mandate: Mandate<D>;
  readonly steps: readonly string[];
  readonly touchesOperator: boolean;
  readonly editsEntities: boolean;
  readonly gains: Parties;
  readonly losses: Parties;
}

/** By their keys. */
export interface Parties {
  readonly principals: readonly string[];
  readonly objects: readonly string[];
}

export function approvalOf<D, X>({ mandate, steps, touchesOperator, goal }: UnitPlan<D, X>): Approval<D> {
  return {
    mandate,
    steps: steps.map(({ text }) => text),
    touchesOperator,
    editsEntities: goal.edits.size > 0,
    gains: partiesTo([...goal.adds]),
    losses: partiesTo([...goal.removes]),
  };
}

export function partiesTo(facts: readonly Pick<Fact, "to" | "on">[]): Parties {
  return {
    principals: [...new Set(facts.map(({ to }) => to.key))],
    objects: [...new Set(facts.map(({ on }) => on.key))],
  };
}

/** The order is not compared: it follows that in which the server lists things. */
export function refuseOtherSteps(approved: readonly string[], fresh: readonly string[]): void {
  const section = (title: string, steps: readonly string[], others: readonly string[]): string => {
    const known = new Set(others);
    const beyond = steps.filter((step) => !known.has(step));
    return beyond.length === 0 ? "" : `${title}${firstBulleted(beyond)}\n`;
  };
  const found = section("No longer needed:", approved, fresh) + section("Not approved:", fresh, approved);
  if (!found) return;
  throw new Fault("The steps differ from the approved ones", `${found}None of these was sent. Plan again.`, {
    kind: "stale",
  });
}
