import { groupBy } from "../../../engine/collections.ts";
import type { Goal } from "../../../engine/goal.ts";
import { pairOf } from "../../../engine/model.ts";
import type { MysqlContext } from "../context.ts";
import { DEFAULT_ROLE, isAboutRole } from "../model.ts";
import { createAndAlter, drop } from "./entities.ts";
import { stagePrivileges } from "./privileges.ts";
import { stageDefaultRoles, stageMembership } from "./roles.ts";
import { type Clause, inSequence, type MysqlStep, merged, type Stages } from "./statement.ts";

export function steps(goal: Goal<MysqlContext>): MysqlStep[] {
  // A dropped account takes its grants with it, and a dropped role its memberships.
  const changed = [...goal.adds, ...goal.removes].filter(
    (fact) => !goal.drops(fact.to) && !(isAboutRole(fact) && goal.drops(fact.on)),
  );
  const stages: Stages = { disarm: [], grant: [], follow: [], revoke: [], arm: [] };
  const defaults = changed.filter(({ name }) => name === DEFAULT_ROLE);
  for (const [{ to }] of groupBy(defaults, ({ to }) => to.key).values()) stageDefaultRoles(goal, to, stages);
  for (const [first] of groupBy(changed, pairOf).values()) {
    (isAboutRole(first) ? stageMembership : stagePrivileges)(goal, first.on, first.to, stages);
  }
  const early = operatorGains(goal, stages);
  const later = (clauses: readonly Clause[]): Clause[] => clauses.filter((clause) => !early.has(clause));
  return [
    ...createAndAlter(goal),
    ...inSequence([...early, ...stages.disarm]),
    ...merged(later(stages.grant)),
    ...inSequence(stages.follow),
    ...merged(stages.revoke),
    ...merged(later(stages.arm)),
    ...drop(goal),
  ];
}

/** What the operator gains may stand in for a route that goes, so it comes first, unless that would widen it. */
function operatorGains(goal: Goal<MysqlContext>, stages: Stages): Set<Clause> {
  const gains = goal.live.context.operators.flatMap(({ key }) => {
    const own = (clauses: readonly Clause[]): Clause[] =>
      clauses.filter(({ account }) => account.key === key);
    if (own(stages.disarm).length > 0) return [];
    return own(stages.revoke).length > 0 ? own(stages.grant) : own([...stages.grant, ...stages.arm]);
  });
  return new Set(gains);
}
