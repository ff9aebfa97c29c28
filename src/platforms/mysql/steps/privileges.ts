import type { Fact, Ref } from "../../../engine/model.ts";
import { isRestricted, type MysqlGoal } from "../context.ts";
import { GLOBAL, grantOption, isDynamic, optionOf, sqlOf, withoutOption } from "../model.ts";
import { formatPrivileges } from "../privileges.ts";
import type { Clause, Stages } from "./statement.ts";

const WITH_OPTION = " WITH GRANT OPTION";

/** What one account gains and loses on one object, and the statements for it. */
class Edit {
  readonly goal: MysqlGoal;
  readonly on: Ref;
  readonly to: Ref;

  constructor(goal: MysqlGoal, on: Ref, to: Ref) {
    this.goal = goal;
    this.on = on;
    this.to = to;
  }

  /** Privileges, without their options. */
  among(facts: Pick<MysqlGoal, "within">, only: (fact: Fact) => boolean = () => true): Fact[] {
    return facts.within({ on: this.on, to: this.to, only: (fact) => !fact.option && only(fact) });
  }

  grant(privileges: readonly Fact[], tail: string = "", caution?: string): Clause[] {
    const { realColumns } = this.goal.live.context;
    const spelt = privileges.map(({ name, column }) => ({
      name,
      column: column && (realColumns.get(this.on.key)?.get(column) ?? column),
    }));
    return this.#clause("GRANT", formatPrivileges(spelt), tail, caution);
  }

  /** Never ALL, which on MySQL's global level would take every other grant of the account with it. */
  revoke(privileges: readonly Fact[], caution?: string): Clause[] {
    const { storedColumns } = this.goal.live.context;
    const rows = privileges.map(({ name, key }) => ({
      name,
      columns: storedColumns.get(key) ?? [undefined],
    }));
    // One statement would merge two rows that differ only in case, and revoke just the first.
    const turns = Math.max(0, ...rows.map(({ columns }) => columns.length));
    return Array.from({ length: turns }, (_, turn) => {
      const spelt = rows
        .filter(({ columns }) => turn < columns.length)
        .map(({ name, columns }) => ({ name, column: columns[turn] }));
      return this.#clause("REVOKE", formatPrivileges(spelt), "", caution);
    }).flat();
  }

  armOnly(): Clause[] {
    return this.#clause("GRANT", ["USAGE"], WITH_OPTION);
  }

  /** For privileges that have an option each. */
  grantWithOwnOptions(privileges: readonly Fact[]): Clause[] {
    const isGrantable = (fact: Fact): boolean => this.goal.has(optionOf(fact));
    return [
      ...this.grant(privileges.filter((fact) => !isGrantable(fact))),
      ...this.grant(privileges.filter(isGrantable), WITH_OPTION),
    ];
  }

  #clause(verb: "GRANT" | "REVOKE", items: readonly string[], tail: string, caution?: string): Clause[] {
    if (items.length === 0) return [];
    const head = `${verb} ${items.join(", ")} ON ${sqlOf(this.on)} ${verb === "GRANT" ? "TO" : "FROM"}`;
    return [{ head, account: this.to, tail, caution }];
  }
}

export function stagePrivileges(goal: MysqlGoal, on: Ref, to: Ref, stages: Stages): void {
  const edit = new Edit(goal, on, to);
  if (on.kind === "proxy") {
    stageProxy(edit, stages);
    return;
  }
  const { context } = goal.live;
  const isStatic = (fact: Fact): boolean => !isDynamic(context.server, fact);
  const option = grantOption(on, to);
  const adds = edit.among(goal.adds, isStatic);
  const removes = edit.among(goal.removes, isStatic);

  if (on.kind === "global") stageDynamic(edit, stages);
  else if (goal.removes.has(option)) stages.disarm.push(...edit.revoke([option]));

  const lifted = adds.filter(
    ({ name }) => on.kind === "database" && isRestricted(context, to, name, on.path[0]),
  );
  const lifting = `The grant lifts the partial revoke that keeps ${sqlOf(to)} out of ${sqlOf(on)}.`;
  // Against a partial revoke, a GRANT only lifts it and stores nothing. It takes a second one.
  stages.follow.push(...edit.grant(lifted, "", lifting));

  const armsAtOnce = goal.adds.has(option) && adds.length > 0 && removes.length === 0;
  const inherited = adds.filter(
    ({ name }) => on.kind === "global" && isRestricted(context, context.server.caller, name),
  );
  const inheriting = `The operator's partial revokes of ${formatPrivileges(inherited).join(", ")} are copied to ${sqlOf(to)}.`;
  stages.grant.push(
    ...edit.grant(adds, armsAtOnce ? WITH_OPTION : "", inherited.length > 0 ? inheriting : undefined),
  );
  if (goal.adds.has(option) && !armsAtOnce) stages.arm.push(...edit.armOnly());
  stageRevokes(edit, removes, stages);
}

function stageRevokes(edit: Edit, removes: readonly Fact[], stages: Stages): void {
  const { goal, on, to } = edit;
  const { context } = goal.live;
  // Revoking a privilege from a table also revokes it from the table's columns.
  const isSwept = ({ name, column }: Fact): boolean =>
    column !== undefined && removes.some((wide) => wide.name === name && wide.column === undefined);
  const direct = removes.filter((fact) => !isSwept(fact));
  const restored = edit.among(goal, isSwept);
  if (restored.length > 0) {
    const caution = `The server revokes ${sqlOf(to)}'s column privileges on ${sqlOf(on)} along with the table's. The next statement restores them.`;
    stages.follow.push(...edit.revoke(direct, caution), ...edit.grant(restored));
    return;
  }
  // An operator cannot revoke what is partially revoked from itself, so let that fail alone.
  const isBeyondCaller = ({ name }: Fact): boolean =>
    on.kind === "global" && isRestricted(context, context.server.caller, name);
  stages.revoke.push(
    ...edit.revoke(direct.filter((fact) => !isBeyondCaller(fact))),
    ...edit.revoke(direct.filter(isBeyondCaller)),
  );
}

function stageDynamic(edit: Edit, stages: Stages): void {
  const { goal, to } = edit;
  const { facts, context } = goal.live;
  const dynamic = (fact: Fact): boolean => isDynamic(context.server, fact);
  const dropsFlag = goal.removes.has(grantOption(GLOBAL, to));
  const isDisarmed = (fact: Fact): boolean =>
    dynamic(fact) && facts.has(optionOf(fact)) && (dropsFlag || !goal.has(optionOf(fact)));
  const disarmed = edit.among(facts, isDisarmed);
  stages.disarm.push(...disarm(edit, disarmed, dropsFlag));

  const gains = (fact: Fact): boolean =>
    dynamic(fact) && (goal.adds.has(fact) || goal.adds.has(optionOf(fact)));
  stages.grant.push(...edit.grantWithOwnOptions(edit.among(goal, gains)));
  // After a REVOKE GRANT OPTION by hand, a first revoke deletes the row and leaves the privilege in memory.
  const revoke = edit.revoke(edit.among(goal.removes, (fact) => dynamic(fact) && !isDisarmed(fact)));
  stages.revoke.push(...revoke);
  stages.arm.push(...revoke);
}

/**
 * A dynamic privilege loses its option only by being revoked. REVOKE GRANT OPTION seems to do it, but clears
 * the flags in the table and not in memory, so none may be set when it runs.
 */
function disarm(edit: Edit, armed: readonly Fact[], dropsFlag: boolean): Clause[] {
  const restored = armed.filter((fact) => edit.goal.has(fact));
  const caution = `To remove a grant option, the server makes ${sqlOf(edit.to)} lose ${formatPrivileges(restored).join(", ")} for a moment.`;
  return [
    ...edit.revoke(armed, restored.length > 0 ? caution : undefined),
    ...edit.revoke(dropsFlag ? [grantOption(GLOBAL, edit.to)] : []),
    ...edit.grantWithOwnOptions(restored),
  ];
}

function stageProxy(edit: Edit, stages: Stages): void {
  const { goal, on, to } = edit;
  const [proxy] = [goal.adds, goal.removes].flatMap((facts) => facts.within({ on, to })).map(withoutOption);
  if (!proxy) return;
  if (!goal.has(proxy)) {
    stages.revoke.push(...edit.revoke([proxy]));
  } else if (!goal.has(optionOf(proxy))) {
    const caution = `To remove its grant option, the server makes ${sqlOf(to)} lose PROXY on ${sqlOf(on)} for a moment.`;
    stages.disarm.push(...edit.revoke(goal.adds.has(proxy) ? [] : [proxy], caution), ...edit.grant([proxy]));
  } else if (goal.has(grantOption(GLOBAL, to))) {
    stages.follow.push(...edit.grant([proxy], WITH_OPTION));
  } else {
    const global = new Edit(goal, GLOBAL, to);
    const caution = `With PROXY's grant option, the server gives ${sqlOf(to)} the global one. The next statement takes it away.`;
    const armed = global.among(goal, (fact) => goal.has(optionOf(fact)));
    stages.follow.push(...edit.grant([proxy], WITH_OPTION, caution), ...disarm(global, armed, true));
  }
}
