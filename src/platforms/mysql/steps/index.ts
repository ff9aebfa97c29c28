import { groupBy } from "../../../engine/collections.ts";
import type { Goal } from "../../../engine/goal.ts";
import { DEFAULT_ROLE, isAboutRole } from "../model.ts";
import type { MysqlContext } from "../server.ts";
import { createAndAlter, drop } from "./entities.ts";
import { stagePrivileges } from "./privileges.ts";
import { stageDefaultRoles, stageMembership } from "./roles.ts";
import { inSequence, type MysqlStep, merged, type Stages } from "./statement.ts";

export function steps(goal: Goal<MysqlContext>): MysqlStep[] {
  // A dropped account takes its grants with it, and a dropped role its memberships.
  const changed = [...goal.adds, ...goal.removes].filter(
    (fact) => !goal.drops(fact.to) && !(isAboutRole(fact) && goal.drops(fact.on)),
  );
  const stages: Stages = { disarm: [], grant: [], follow: [], revoke: [], arm: [] };
  const defaults = changed.filter(({ name }) => name === DEFAULT_ROLE);
  for (const [{ to }] of groupBy(defaults, ({ to }) => to.key).values()) stageDefaultRoles(goal, to, stages);
  for (const [first] of groupBy(changed, ({ on, to }) => on.key + to.key).values()) {
    (isAboutRole(first) ? stageMembership : stagePrivileges)(goal, first.on, first.to, stages);
  }
  return [
    ...createAndAlter(goal),
    ...inSequence(stages.disarm),
    ...merged(stages.grant),
    ...inSequence(stages.follow),
    ...merged(stages.revoke),
    ...merged(stages.arm),
    ...drop(goal),
  ];
}
