import { FactSet, type Facts } from "../../engine/fact-set.ts";
import type { Goal } from "../../engine/goal.ts";
import { type Fact, fact } from "../../engine/model.ts";
import type { Verdict } from "../../engine/platform.ts";
import { actsAs, gives, holds, type Identity, neededToManage, neededToManageContents } from "./access.ts";
import type { Declaration } from "./declaration.ts";
import { securableName } from "./describe.ts";
import { containers, lineage, type Surroundings } from "./lineage.ts";
import { type CatalogContext, type Ownership, principalRef, securableRef, spellingOf } from "./model.ts";
import { MANAGE } from "./privileges.ts";
import { containersOf } from "./securables.ts";

type CatalogGoal = Goal<CatalogContext>;

export interface GuardInquiry extends Surroundings {
  readonly declared: readonly Declaration[];
  /** The caller comes first. There is none if the service does not say, and no operator is named. */
  operators(): Promise<readonly Identity[]>;
}

/** One way in which an operator holds MANAGE. */
interface Route {
  readonly identity: Identity;
  /** A group that it is not known to be in, and on which the route rests. */
  readonly through?: string;
}

/**
 * The server lets a manager revoke its own MANAGE, or the USE privilege without which that does nothing.
 * Containers are read only if such a privilege goes, and owners only if an operator would be left without.
 */
export async function guard(goal: CatalogGoal, inquiry: GuardInquiry): Promise<Verdict> {
  const { live } = goal;
  const { securable } = live.context;
  const needs = neededToManageContents(securable.type);
  const revoked = goal.removes.within({ only: ({ name }) => needs.some((need) => gives(name, need)) });
  if (revoked.length === 0) return { kind: "unaffected" };

  const operators = await inquiry.operators();
  if (operators.length === 0) return forAnybody(goal, inquiry);
  const mayMatter = revoked.some(
    ({ to }) => to.kind === "group" || operators.some((each) => actsAs(each, to)),
  );
  if (!mayMatter) return { kind: "unaffected" };

  const inherited = (await containers(live, inquiry)).map(({ facts }) => facts);
  const kept = new FactSet();
  const reasons = new Set<string>();
  let touched = false;
  for (const operator of operators) {
    for (const route of routesOf(operator, [live.facts, ...inherited], operator === operators[0])) {
      const apparent = lossesOf(route.identity, goal, revoked, inherited);
      touched ||= revoked.some(({ to }) => actsAs(route.identity, to));
      if (apparent.length === 0 || (await isDispensable(route, goal, inquiry))) continue;

      // A container's list is filtered for somebody who manages only what is inside it.
      const unlisted = containersOf(securable).length > 0 ? [await live.context.inherited()] : [];
      const lost = apparent.filter((need) => !holds(route.identity, need, unlisted));
      if (lost.length === 0) continue;

      const reason = reasonOf(route, lost, goal);
      if (inquiry.declared.some((each) => spellsOut(each, operator))) return { kind: "refuse", reason };
      for (const name of lost) kept.add(fact(securableRef(securable), operator.self, name));
      reasons.add(reason);
    }
  }
  if (kept.size > 0) return { kind: "keep", facts: [...kept], reason: [...reasons].join(" ") };
  return { kind: touched ? "safe" : "unaffected" };
}

/** Where nobody holds MANAGE, whoever can write is an owner, and needs no grant. */
async function forAnybody({ live }: CatalogGoal, around: Surroundings): Promise<Verdict> {
  const levels = [live, ...(await containers(live, around))];
  const managers = levels.flatMap(({ facts }) => facts.within({ only: ({ name }) => name === MANAGE }));
  if (managers.length === 0) return { kind: "unaffected" };
  return {
    kind: "refuse",
    reason:
      "Databricks does not say who is logged in, and this revokes what a manager of " +
      `${securableName(live.context.securable)} may need. Name the identity in the connection's operator.`,
  };
}

/**
 * The caller's record may leave out nested and account-only groups. So if it is about to write, and nothing
 * known gives it MANAGE, it may be in any group that holds it.
 */
function routesOf(identity: Identity, levels: readonly Facts[], isCaller: boolean): Route[] {
  if (holds(identity, MANAGE, levels)) return [{ identity }];
  if (!isCaller) return [];
  return levels
    .flatMap((facts) => facts.within({ only: ({ name, to }) => name === MANAGE && to.kind === "group" }))
    .map(({ to }) => ({
      identity: { ...identity, holders: [...identity.holders, to] },
      through: spellingOf(to),
    }));
}

function lossesOf(
  identity: Identity,
  goal: CatalogGoal,
  revoked: readonly Fact[],
  inherited: readonly Facts[],
): string[] {
  const { type } = goal.live.context.securable;
  // What it must hold in order to write at all, it holds through some group, whether known or not.
  const mustHaveHeld = (need: string): boolean =>
    neededToManage(type).includes(need) &&
    revoked.some(({ to, name }) => to.kind === "group" && gives(name, need));
  return neededToManageContents(type).filter(
    (need) =>
      !holds(identity, need, [goal, ...inherited]) &&
      (holds(identity, need, [goal.live.facts]) || mustHaveHeld(need)),
  );
}

/** An owner needs no grant. A route that is only a guess counts only if somebody else is known to be the owner. */
async function isDispensable(
  { identity, through }: Route,
  goal: CatalogGoal,
  around: Surroundings,
): Promise<boolean> {
  const owners: Ownership[] = [];
  for await (const { context } of lineage(goal.live, around)) {
    const owner = await context.owner();
    if (actsAs(identity, owner)) return true;
    owners.push(owner);
  }
  return through !== undefined && owners.every((owner) => owner === "unknown");
}

function spellsOut({ grants, authoritative }: Declaration, { self }: Identity): boolean {
  return authoritative && grants.some(({ principal }) => principalRef(principal).key === self.key);
}

function reasonOf({ identity, through }: Route, lost: readonly string[], goal: CatalogGoal): string {
  const guess = through ? `may be in ${through} by way of another group, and then ` : "";
  return (
    `The operator, ${spellingOf(identity.self)}, ${guess}would lose ${lost.join(" and ")} on ` +
    `${securableName(goal.live.context.securable)}. It needs that to manage the grants there, as it is no owner.`
  );
}
