import { chunks, getOrCreate } from "../engine/collections.ts";
import { isFault } from "../engine/fault.ts";
import type { Ref } from "../engine/model.ts";
import type { Connected } from "./connection.ts";
import { isLiteral, lowerCased, objectOf, type Selector, selectorText, selects } from "./names.ts";
import { MOST_GRANTS, type Rule, tooManyGrants } from "./policy.ts";
import { type Place, type Problem, problemAt } from "./problem.ts";

const GRANTS_AT_ONCE = 500;

export interface Expansion {
  /** Each declaration, with the line or the account that it comes from. */
  readonly sources: ReadonlyMap<unknown, Rule | { readonly place: Place }>;
  readonly errors: readonly Problem[];
  /** Patterns that match nothing. */
  readonly idle: readonly Problem[];
  readonly ended: readonly Problem[];
}

export async function liveObjects({ site }: Connected, selector: Selector): Promise<readonly Ref[]> {
  const folded = site.caseless ? lowerCased(selector) : selector;
  return (await site.list(folded)).filter((object) => selects(folded, object));
}

/** Turns a target's lines into declarations, as of `now` and of the objects that exist. */
export async function expand(connected: Connected, now: Date): Promise<Expansion> {
  const { target, site } = connected;
  const hasEnded = ({ until }: Rule): boolean => until !== undefined && until <= now;
  const listings = new Map<string, Promise<readonly Ref[]>>();
  const matching = (on: Selector): Promise<readonly Ref[]> =>
    getOrCreate(listings, JSON.stringify(on), () => liveObjects(connected, on));
  const rules = target.rules.filter((rule) => !hasEnded(rule));
  await Promise.all(rules.filter(({ on }) => !isLiteral(on)).map(({ on }) => matching(on)));

  const idle: Problem[] = [];
  const grants: { rule: Rule; to: string; on: Ref }[] = [];
  for (const rule of rules) {
    const objects = isLiteral(rule.on) ? [objectOf(rule.on)] : await matching(rule.on);
    if (objects.length === 0) idle.push(matchesNothing(selectorText(rule.on, target.dialect), rule.place));
    if (grants.length + objects.length * rule.to.length > MOST_GRANTS) throw tooManyGrants();
    for (const to of rule.to) for (const on of objects) grants.push({ rule, to, on });
  }

  const errors: Problem[] = [];
  const sources = new Map<unknown, Rule | { readonly place: Place }>();
  const declare = async (
    place: Place,
    work: () => readonly unknown[] | Promise<readonly unknown[]>,
  ): Promise<readonly unknown[]> => {
    try {
      return await work();
    } catch (error) {
      if (!isFault(error) || error.kind === "unreachable") throw error;
      errors.push(problemAt(place, error));
      return [];
    }
  };
  for (const account of target.accounts) {
    for (const each of await declare(account.place, () => site.declareAccount?.(account) ?? []))
      sources.set(each, account);
  }
  for (const some of chunks(grants, GRANTS_AT_ONCE)) {
    const declared = await Promise.all(
      some.map(({ rule: { place, privileges, options, additive }, to, on }) =>
        declare(place, () => site.declare({ to, on, privileges, options, additive })),
      ),
    );
    for (const [index, { rule }] of some.entries())
      for (const each of declared[index] ?? []) sources.set(each, rule);
  }
  const ended = target.rules.filter(hasEnded).map(({ to, place }) => ({
    summary: `A grant to ${to.join(", ")} has ended`,
    detail: "The line grants nothing now, and can be deleted.",
    ...place("until"),
  }));
  return { sources, errors, idle, ended };
}

export function matchesNothing(pattern: string, place: Place): Problem {
  return {
    summary: `${pattern} matches nothing`,
    detail:
      "A slip here could revoke what should stay. Correct it or remove it, or check that the operator can see what it names.",
    ...place(),
  };
}
