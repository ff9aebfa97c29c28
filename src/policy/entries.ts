import { groupBy, sortedUnique, uniqueBy } from "../engine/collections.ts";
import type { Fact } from "../engine/model.ts";
import type { Snapshot } from "../engine/platform.ts";
import { readProbes } from "../engine/rollout/preview.ts";
import type { Connected } from "./connection.ts";
import type { Account, Dialect, Entry, Grant, Options, Site } from "./dialect.ts";
import type { Scope } from "./scope.ts";

export function spelt(site: Site, facts: Iterable<Fact>, live: Snapshot<unknown>): Entry[] {
  return [...facts].flatMap((fact) => site.spell(fact, live) ?? []);
}

export function accountsIn(site: Site, live: Snapshot<unknown>): Account[] {
  return [...(live.entities?.values() ?? [])].flatMap((entity) => site.spellAccount?.(entity) ?? []);
}

export interface Holdings {
  readonly entries: readonly Entry[];
  readonly accounts: readonly Account[];
  readonly unseen: readonly string[];
}

/** All that is held within a scope now. */
export async function holdings({ platform, site, target }: Connected, scope: Scope): Promise<Holdings> {
  const { probes, unseen = [] } = await site.survey(scope.reach);
  const lives = await readProbes(platform, probes);
  // A scope of objects alone has no say over who exists.
  const accounts = (target.owns.objects && !target.owns.principals ? [] : lives)
    .flatMap((live) => accountsIn(site, live))
    .filter(({ name }) => scope.hasPrincipal(name));
  const entries = lives.flatMap((live) => spelt(site, live.facts.within({}), live)).filter(scope.has);
  return {
    entries: withoutOrphans(site.condense?.(entries) ?? entries, target.dialect),
    accounts: uniqueBy(accounts, ({ name }) => name),
    unseen: sortedUnique([...unseen, ...lives.flatMap(({ partial }) => partial ?? [])]),
  };
}

/** The key of what one principal holds on one object, with some options. */
function lineKey({ to, on }: Pick<Entry, "to" | "on">, options: Options = {}): string {
  return `${to}\0${on.key}\0${JSON.stringify(options)}`;
}

/** Entries as the lines that would declare them, in order. */
export function linesOf(entries: readonly Entry[], site: Site): Omit<Grant, "additive">[] {
  return [...groupBy(entries, (entry) => lineKey(entry, entry.options))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, group]) => {
      const [{ to, on, options = {} }] = group;
      const privileges = sortedUnique(group.map(({ privilege }) => privilege));
      return { to, on, options, privileges: site.abbreviate?.(on, privileges) ?? privileges };
    });
}

/** Leaves out each plain entry that another one, with an option that extends it, already says. */
export function withoutImplied(entries: readonly Entry[], dialect: Dialect): readonly Entry[] {
  const implied = new Set(entries.flatMap((entry) => baseKey(entry, dialect) ?? []));
  return implied.size === 0 ? entries : entries.filter((entry) => !implied.has(entryKey(entry)));
}

/** Leaves out each entry that extends another one. So a revoke shows an option only if the option alone goes. */
export function withoutExtensions(entries: readonly Entry[], dialect: Dialect): readonly Entry[] {
  const keys = new Set(entries.map(entryKey));
  return entries.filter((entry) => !keys.has(baseKey(entry, dialect) ?? ""));
}

/** Leaves out each passive entry that extends one which is not there, such as a dangling default role. */
function withoutOrphans(entries: readonly Entry[], dialect: Dialect): readonly Entry[] {
  const keys = new Set(entries.map(entryKey));
  return entries.filter((entry) => !entry.passive || keys.has(baseKey(entry, dialect) ?? entryKey(entry)));
}

function entryKey(entry: Entry): string {
  return lineKey(entry, entry.options) + entry.privilege;
}

/** The key of the entry that this one extends, if it extends one. */
function baseKey(entry: Entry, dialect: Dialect): string | undefined {
  const options = Object.entries(entry.options ?? {});
  const plain = options.filter(([name]) => !dialect.options[name]?.extends);
  return plain.length < options.length
    ? entryKey({ ...entry, options: Object.fromEntries(plain) })
    : undefined;
}
