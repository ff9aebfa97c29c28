import type { Goal } from "../../../engine/goal.ts";
import type { Catalog } from "../context.ts";
import { roleName } from "../model.ts";
import { membershipSteps } from "./memberships.ts";
import { privilegeSteps } from "./privileges.ts";
import { dropStep, roleSteps } from "./roles.ts";
import type { PostgresqlStep } from "./statement.ts";

/** Privileges come before memberships, as the way to act as an owner is worked out from those that were read. */
export function steps(goal: Goal<Catalog>): PostgresqlStep[] {
  const roles = [...goal.edited("create"), ...goal.edited("update")].map((edit) => roleSteps(goal, edit));
  return [
    ...roles.flatMap(({ attributes }) => attributes),
    ...privilegeSteps(goal),
    ...membershipSteps(goal),
    ...roles.flatMap(({ parameters }) => parameters),
    ...goal.edited("drop").map(({ ref }) => dropStep(goal, roleName(ref))),
  ];
}
