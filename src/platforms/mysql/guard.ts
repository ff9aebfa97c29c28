import { FactSet, type Facts, Overlay } from "../../engine/fact-set.ts";
import { bulleted } from "../../engine/fault.ts";
import type { EntityEdit } from "../../engine/goal.ts";
import { leastOf } from "../../engine/least.ts";
import { covers, type Fact, fact, type Ref, ref } from "../../engine/model.ts";
import type { Verdict } from "../../engine/platform.ts";
import { Powers, withRoles } from "./access.ts";
import type { Connector } from "./client/connector.ts";
import type { MysqlContext, MysqlGoal } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { describe } from "./describe.ts";
import { DEFAULT_ROLE, hasOwnOption, MEMBER, sqlOf, withoutOption } from "./model.ts";
import { matchesPattern, specificity } from "./patterns.ts";
import { resolve } from "./resolve.ts";

type Login = Pick<Connector, "password" | "encrypted">;

const GRANT_TABLES = ["user", "db", "tables_priv"].map((table) => ref("table", "mysql", table));

/** The server guards against none of this, and an open connection keeps working while new ones fail. */
export function guard(goal: MysqlGoal, declared: readonly Declaration[], login: Login): Verdict {
  const { operators, server } = goal.live.context;
  const routes = withRoles([...operators, ...server.mandatoryRoles], goal.live.facts);
  const edits = [...goal.edits.values()].filter(
    ({ ref }) => ref.kind !== "database" && mayAffectLogin(ref, goal),
  );
  const isTouched = (to: Ref): boolean =>
    goal.adds.within({ to }).length + goal.removes.within({ to }).length > 0;
  if (edits.length === 0 && !routes.some(isTouched)) return { kind: "unaffected" };

  const [barred] = edits.flatMap((edit) => barsLogin(edit, goal.live.context, login) ?? []);
  if (barred) return { kind: "refuse", reason: barred };

  const spelledOut = declared.flatMap((each) => resolve(each, goal.live).owns);
  const kept: Fact[] = [];
  const reasons: string[] = [];
  for (const operator of operators) {
    const losses = lossesOf(operator, goal);
    const lost = losses(goal);
    if (!lost) continue;
    const allowed = remedies(operator, goal).filter(
      (entry) => !spelledOut.some((scope) => covers(scope, entry)),
    );
    const least = leastOf(allowed, (chosen) => losses(including(goal, chosen)) === undefined);
    if (!least) return { kind: "refuse", reason: lost };
    kept.push(...least);
    reasons.push(`${sqlOf(operator)} could otherwise no longer read the grants, or undo this change.`);
  }
  return kept.length === 0 ? { kind: "safe" } : { kind: "keep", facts: kept, reason: reasons.join(" ") };
}

/** An account of the operator's name, or of none, may be matched in its place. */
function mayAffectLogin({ path: [user] }: Ref, goal: MysqlGoal): boolean {
  return goal.live.context.operators.some(({ path }) => user === "" || user === path[0]);
}

function barsLogin(edit: EntityEdit, { operators, server }: MysqlContext, login: Login): string | undefined {
  const { action, ref, settings, secrets } = edit;
  const account = sqlOf(ref);
  if (action === "create") {
    const [user, host = ""] = ref.path;
    const [callerUser, callerHost = ""] = server.caller.path;
    const shadows =
      ref.kind === "account" &&
      (user === "" || user === callerUser) &&
      matchesPattern(host, server.clientHost) &&
      specificity(host) > specificity(callerHost);
    return shadows
      ? `The server would match the operator's logins to ${account}, not ${sqlOf(server.caller)}.`
      : undefined;
  }
  if (!operators.some(({ key }) => key === ref.key)) return undefined;
  if (action === "drop") return `${account} is the operator's own account.`;
  if (settings.locked === "yes") return `The operator's own account, ${account}, would be locked.`;
  if (settings.plugin) return `The operator, ${account}, would have to log in through ${settings.plugin}.`;
  if (settings.require && settings.require !== "NONE" && !login.encrypted && ref.key === server.caller.key) {
    return `The operator, ${account}, would need TLS, and connects without it.`;
  }
  const keepsPassword =
    secrets.oldPassword === "retain" || (login.password && secrets.password === login.password);
  if (Object.keys(secrets).length === 0 || keepsPassword) return undefined;
  return `The password with which the operator, ${account}, logs in could stop working.`;
}

/** Returns a function that says what the operator can do now, needs, and could not do given other facts. */
function lossesOf(operator: Ref, goal: MysqlGoal): (facts: Facts) => string | undefined {
  const { context } = goal.live;
  const now = new Powers(operator, goal.live.facts, context);
  const tables = GRANT_TABLES.filter((table) => now.holds("SELECT", table));
  const changed = [...goal.adds, ...goal.removes].filter(
    (each) => !goal.drops(each.on) && now.mayGrant(each),
  );
  const managesAccounts = goal.edits.size > 0 && now.holds("CREATE USER");
  return (facts) => {
    const then = new Powers(operator, facts, context);
    const who = `The operator, ${sqlOf(operator)},`;
    if (!tables.every((table) => then.holds("SELECT", table)))
      return `${who} could no longer read the grant tables.`;
    if (managesAccounts && !then.holds("CREATE USER")) return `${who} could no longer manage accounts.`;
    const stuck = changed.filter((each) => !then.mayGrant(each));
    return stuck.length === 0
      ? undefined
      : `${who} could not undo the change to:${bulleted(describe(stuck))}`;
  };
}

/** Direct entries for what the operator would lose: copies of what its roles gave it, then its own. */
function remedies(operator: Ref, goal: MysqlGoal): Fact[] {
  const { facts, context } = goal.live;
  const roles = new Powers(operator, facts, context).holders.slice(1);
  const copies = roles
    .flatMap((to) => goal.removes.within({ to }))
    .flatMap(({ on, name, option, column }) => {
      const copy = fact(on, operator, name, { option, column });
      return name === MEMBER ? [copy, fact(on, operator, DEFAULT_ROLE)] : [copy];
    });
  const entries = new FactSet([...copies, ...goal.removes.within({ to: operator })]);
  return entries.within({ only: (entry) => !goal.has(entry) && !goal.drops(entry.on) });
}

/** An option counts only beside the entry that it belongs to. */
function including(goal: MysqlGoal, entries: readonly Fact[]): Facts {
  const facts = new Overlay(goal);
  for (const entry of entries) facts.add(entry);
  for (const entry of entries) {
    const isOwnOption =
      entry.option && (entry.name === MEMBER || hasOwnOption(goal.live.context.server, entry));
    if (isOwnOption && !facts.has(withoutOption(entry))) facts.remove(entry);
  }
  return facts;
}
