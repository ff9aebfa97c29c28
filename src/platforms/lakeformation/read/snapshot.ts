import { FactSet } from "../../../engine/fact-set.ts";
import { type Fact, fact, pairOf } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { type Grant, isSharedPolicy } from "../declaration.ts";
import { factsOf, type Holding, type LakeContext, refsOf } from "../model.ts";
import { ALL, underAll } from "../privileges.ts";

export type Found = Omit<Holding, "expanded">;

/** The pairs that a session has written to, each with what it has revoked there for good. */
export type Written = ReadonlyMap<string, readonly Grant[]>;

export function snapshotOf(
  site: Omit<LakeContext, "holdings">,
  found: readonly Found[],
  written: Written,
): Snapshot<LakeContext> {
  const facts = new FactSet();
  const holdings = new Map<string, Holding>();
  for (const each of found) {
    const refs = refsOf(site.region, each);
    const pair = pairOf(refs);
    if (holdings.get(pair)?.declared.length) continue;
    const listed = factsOf(refs, each.rows);
    const meant = [false, true].map((option) => withAllFolded(each, listed, option, written.get(pair) ?? []));
    for (const stale of holdings.has(pair) ? facts.within(refs) : []) facts.delete(stale);
    for (const held of meant.flatMap(({ held }) => held)) facts.add(held);
    holdings.set(pair, { ...each, expanded: meant.some(({ expanded }) => expanded) });
  }
  const hides = (hidden: Fact): boolean => {
    const holding = holdings.get(pairOf(hidden));
    if (!holding || holding.rows.length > 0) return false;
    return holding.blind !== undefined || isSharedPolicy(holding.target, site.account);
  };
  return { facts, context: { ...site, holdings }, hides };
}

/**
 * ALL can be listed as every permission that it stands for, with or without ALL itself, or beside a column row
 * for SELECT. Such rows cannot say which of those are stored, so each counts as held where it is declared, and
 * otherwise as no drift.
 */
function withAllFolded(
  { target, declared }: Found,
  listed: readonly Fact[],
  option: boolean,
  revoked: readonly Grant[],
): { readonly held: readonly Fact[]; readonly expanded: boolean } {
  const held = listed.filter((each) => each.option === option);
  const parts = underAll(target);
  const isListed = (name: string): boolean => held.some((each) => each.name === name);
  const isNamed = (grants: readonly Grant[], name: string): boolean =>
    grants.some((grant) => (option ? grant.options : grant.permissions).includes(name));
  const isMeant = (name: string): boolean => isNamed(declared, name) && !isNamed(revoked, name);
  const isSpeltOut = parts.every(isListed) && (isListed(ALL) || isMeant(ALL));
  const hasColumnRow = "database" in target && isListed(ALL) && isListed("SELECT");
  const implied = isSpeltOut ? parts : hasColumnRow && isMeant(ALL) ? ["SELECT"] : [];
  const [first] = held;
  if (!first || implied.length === 0) return { held, expanded: hasColumnRow };
  const names = [ALL, ...parts.filter((name) => (implied.includes(name) ? isMeant(name) : isListed(name)))];
  return { held: names.map((name) => fact(first.on, first.to, name, { option })), expanded: true };
}
