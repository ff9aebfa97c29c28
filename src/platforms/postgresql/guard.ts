import { groupBy } from "../../engine/collections.ts";
import { type Facts, Overlay } from "../../engine/fact-set.ts";
import type { Goal } from "../../engine/goal.ts";
import { leastOf } from "../../engine/least.ts";
import { covers, type Fact, fact } from "../../engine/model.ts";
import type { Verdict } from "../../engine/platform.ts";
import { canActAs, canGrantRole, hasFlag, type Privilege, reach, routesTo } from "./access.ts";
import { type Catalog, type Membership, type RoleGraph, securable } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { renamesIn } from "./entities.ts";
import { MEMBER, membership, roleName, roleRef } from "./model.ts";
import { PUBLIC, quoteName } from "./names.ts";
import { resolve } from "./resolve.ts";
import { NEW_ROLE } from "./role-settings.ts";

/** On RDS, its members log in with a token, and only with a token. */
const RDS_IAM = "rds_iam";

export interface Protected {
  /** The role that applies, if another one plans. */
  readonly operator: string | null;
  /** The password that this run logs in with. */
  readonly password: string | undefined;
}

/** Something that an operator must still be able to do afterwards, if it can now. */
interface Ability {
  readonly operator: string;
  readonly text: string;
  holds(graph: RoleGraph, facts: Facts): boolean;
  /** A direct entry that would give it back. */
  readonly remedy?: Fact;
}

export function guard(goal: Goal<Catalog>, declared: readonly Declaration[], who: Protected): Verdict {
  const { context: catalog, facts: live } = goal.live;
  const operators = [...new Set([catalog.login, catalog.caller, who.operator ?? catalog.login])];
  const affected = operators.filter((operator) => isAffected(goal, operator));
  if (affected.length === 0) return { kind: "unaffected" };

  const password = goal.edits.get(roleRef(catalog.login).key)?.secrets.password;
  if (password !== undefined && who.password !== undefined && password !== who.password) {
    return {
      kind: "refuse",
      reason: `It changes the password that ${quoteName(catalog.login)} logs in with.`,
    };
  }

  const abilities = affected
    .flatMap((operator) => abilitiesOf(goal, operator))
    .filter(({ holds }) => holds(catalog, live));
  const lostWith = (kept: readonly Fact[]): Ability[] => {
    const facts = new Overlay(goal);
    for (const each of kept) facts.add(each);
    const graph = graphAfter(goal, facts);
    return abilities.filter(({ holds }) => !holds(graph, facts));
  };
  const lost = lostWith([]);
  if (lost.length === 0) return { kind: "safe" };

  const reason = `${lost.map(({ operator, text }) => `${quoteName(operator)} could no longer ${text}`).join(", and ")}.`;
  const speltOut = declared.flatMap((each) => resolve(each, goal.live).owns);
  const candidates = [
    ...affected.flatMap((operator) => goal.removes.within({ to: roleRef(operator) })),
    ...lost.flatMap(({ remedy }) => (remedy && !goal.removes.has(remedy) ? remedy : [])),
  ].filter((each) => !speltOut.some((scope) => covers(scope, each)) && !goal.drops(each.on));
  // An option is nothing without its privilege.
  const isWhole = (chosen: readonly Fact[]): boolean =>
    chosen.every(({ on, to, name, column, option }) => {
      const plain = fact(on, to, name, { column });
      return !option || goal.has(plain) || chosen.some(({ key }) => key === plain.key);
    });
  const kept = leastOf(candidates, (chosen) => isWhole(chosen) && lostWith(chosen).length === 0);
  return kept ? { kind: "keep", facts: kept, reason: `Otherwise ${reason}` } : { kind: "refuse", reason };
}

function isAffected(goal: Goal<Catalog>, operator: string): boolean {
  const routes = reach(goal.live.context, operator, "either").set(PUBLIC, []);
  const matters = ({ on, name, option }: Fact): boolean =>
    option || name === MEMBER || name === "CONNECT" || (on.kind === "schema" && name === "USAGE");
  const renames = renamesIn(goal);
  return [...routes.keys()].some((name) => {
    const to = roleRef(name);
    const gains = goal.adds.within({ to }).some((added) => added.name === MEMBER);
    return gains || goal.edits.has(to.key) || renames.has(name) || goal.removes.within({ to }).some(matters);
  });
}

function abilitiesOf(goal: Goal<Catalog>, operator: string): Ability[] {
  const catalog = goal.live.context;
  const ability = (text: string, holds: Ability["holds"], remedy?: Fact): Ability => ({
    operator,
    text,
    holds,
    remedy,
  });
  const isSuperuser = (graph: RoleGraph): boolean => hasFlag(graph, operator, "superuser");
  const usesTokens = (graph: RoleGraph): boolean => reach(graph, operator, "either").has(RDS_IAM);
  const has =
    (privilege: Privilege): Ability["holds"] =>
    (graph, facts) =>
      routesTo(graph, facts, operator, privilege).length > 0;
  const orOwns =
    (privilege: Privilege): Ability["holds"] =>
    (graph, facts) =>
      has(privilege)(graph, facts) ||
      canActAs(graph, operator, securable(catalog, privilege.on)?.owner ?? "");

  const databases = [...catalog.objects.values()].filter(({ ref }) => ref.kind === "database");
  const roles = [...reach(catalog, operator, "either").keys()].filter((role) => !goal.drops(roleRef(role)));
  const revoked = goal.removes.within({ only: ({ name }) => name !== MEMBER });
  return [
    ability("log in", (graph) => canLogIn(graph, operator)),
    ability(`log in with a password, as a member of ${RDS_IAM}`, (graph) => !usesTokens(graph)),
    ability(`log in with a token, having left ${RDS_IAM}`, usesTokens),
    ability("act as a superuser", isSuperuser),
    ability("manage roles", (graph) => isSuperuser(graph) || hasFlag(graph, operator, "create_role")),
    ...databases.map(({ ref }) => {
      const connect = fact(ref, roleRef(operator), "CONNECT");
      return ability(`connect to ${nameOf(ref)}`, has(connect), connect);
    }),
    ...roles.flatMap((role) => [
      ability(`act as ${quoteName(role)}`, (graph) => canActAs(graph, operator, role)),
      ability(`grant ${quoteName(role)}`, (graph) => canGrantRole(graph, operator, role)),
    ]),
    ...revoked.flatMap((each) => {
      if (each.option) return ability(`grant ${each.name} on ${nameOf(each.on)}`, orOwns(each));
      if (each.on.kind !== "schema" || each.name !== "USAGE") return [];
      return ability(
        `reach what is in ${nameOf(each.on)}`,
        orOwns(each),
        fact(each.on, roleRef(operator), "USAGE"),
      );
    }),
  ];
}

function canLogIn(graph: RoleGraph, name: string): boolean {
  const { valid_until: expiry, connection_limit: limit } = graph.roles.get(name) ?? NEW_ROLE;
  const hasExpired = expiry === "-infinity" || Date.parse(expiry) <= Date.now();
  return hasFlag(graph, name, "login") && !hasExpired && (limit !== "0" || hasFlag(graph, name, "superuser"));
}

function graphAfter(goal: Goal<Catalog>, facts: Facts): RoleGraph {
  const catalog = goal.live.context;
  if (!catalog.isCluster) return catalog;
  const renames = renamesIn(goal);
  const roles = new Map(catalog.roles);
  for (const name of renames.keys()) roles.delete(name);
  for (const { action, ref, settings } of goal.edits.values()) {
    const name = roleName(ref);
    if (action === "drop") roles.delete(name);
    else roles.set(name, { oid: "", ...NEW_ROLE, ...roles.get(name), ...settings });
  }
  const granted = goal.adds.within({ only: ({ name }) => name === MEMBER }).map(({ on, to }): Membership => {
    const [role, member] = [roleName(on), roleName(to)];
    const inherit = roles.get(member)?.inherit === "true";
    return { role, member, grantor: catalog.caller, admin: false, inherit, set: true, asCreator: false };
  });
  const rows = [...[...catalog.memberships.values()].flat(), ...granted].flatMap((row) => {
    const { role, member } = row;
    if (row.asCreator) return goal.drops(roleRef(role)) ? [] : row;
    if (!facts.has(membership(role, member))) return [];
    const inherit = goal.edits.get(roleRef(member).key)?.settings.inherit ?? String(row.inherit);
    return { ...row, admin: facts.has(membership(role, member, true)), inherit: inherit === "true" };
  });
  return { ...catalog, roles, memberships: groupBy(rows, ({ member }) => member) };
}
