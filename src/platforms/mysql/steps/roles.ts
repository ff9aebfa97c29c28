import { fact, type Ref } from "../../../engine/model.ts";
import type { MysqlGoal } from "../context.ts";
import { defaultRolesHidden } from "../errors.ts";
import { DEFAULT_ROLE, MEMBER, optionOf, sqlOf } from "../model.ts";
import { oneDefaultRole } from "../resolve.ts";
import type { Clause, Stages } from "./statement.ts";

/** One role a statement, as MariaDB takes no more. */
export function stageMembership(goal: MysqlGoal, role: Ref, to: Ref, stages: Stages): void {
  const { facts, context } = goal.live;
  const edge = fact(role, to, MEMBER);
  const grant: Clause = { head: `GRANT ${sqlOf(role)} TO`, account: to };
  const revoke: Clause = { head: `REVOKE ${sqlOf(role)} FROM`, account: to };

  if (goal.removes.has(edge)) stages.revoke.push(revoke);
  else if (goal.adds.has(optionOf(edge))) stages.grant.push({ ...grant, tail: " WITH ADMIN OPTION" });
  else if (goal.adds.has(edge)) stages.grant.push(grant);
  else if (!goal.removes.has(optionOf(edge))) return;
  else if (context.server.flavor === "mariadb") {
    stages.disarm.push({ head: `REVOKE ADMIN OPTION FOR ${sqlOf(role)} FROM`, account: to });
  } else {
    // MySQL has no such statement, and a plain GRANT only seems to drop the option. The revoke unsets a default.
    if (!context.seesDefaultRoles) throw defaultRolesHidden(context.server);
    const caution = `To remove ADMIN OPTION, the server makes ${sqlOf(to)} lose ${sqlOf(role)} for a moment.`;
    stages.disarm.push({ ...revoke, caution }, grant);
    if (facts.has(fact(role, to, DEFAULT_ROLE))) stages.disarm.push(setDefaults(goal, facts, to));
  }
}

export function stageDefaultRoles(goal: MysqlGoal, to: Ref, stages: Stages): void {
  const { flavor } = goal.live.context.server;
  const isOwnDoing = ({ on, name }: { on: Ref; name: string }): boolean =>
    name === DEFAULT_ROLE && !(flavor === "mysql" && goal.removes.has(fact(on, to, MEMBER)));
  const changes = [goal.adds, goal.removes].flatMap((facts) => facts.within({ to, only: isOwnDoing }));
  if (changes.length > 0) stages.follow.push(setDefaults(goal, goal, to));
}

function setDefaults(goal: MysqlGoal, facts: Pick<MysqlGoal, "within">, to: Ref): Clause {
  const { flavor } = goal.live.context.server;
  const roles = facts.within({ to, only: ({ name }) => name === DEFAULT_ROLE }).map(({ on }) => sqlOf(on));
  if (flavor === "mariadb" && roles.length > 1) throw oneDefaultRole(to);
  return {
    head: `SET DEFAULT ROLE ${roles.sort().join(", ") || "NONE"} ${flavor === "mysql" ? "TO" : "FOR"}`,
    account: to,
  };
}
