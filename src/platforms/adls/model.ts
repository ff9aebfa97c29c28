/** An ACL as facts. An entry is one fact for being listed, even with `---`, and one for each permission. */
import type { Facts } from "../../engine/fact-set.ts";
import { type Fact, fact, type Ref, ref } from "../../engine/model.ts";
import type { Protection } from "./access.ts";
import { type Acl, BITS, OTHER } from "./acl/entries.ts";
import { baseOf, type PathKind } from "./acl/rules.ts";
import { type Location, textOf } from "./location.ts";

export const LISTED = "listed";

export interface Seen extends Protection {
  readonly path: string;
}

export interface Descendant extends Seen {
  readonly kind: PathKind;
}

export interface AdlsContext {
  readonly at: Location;
  /** `https://<account>.dfs.<suffix>`, with which ids begin. */
  readonly origin: string;
  readonly accountId: string | undefined;
  /** False only where the account is known to have no hierarchical namespace. */
  readonly hierarchical: boolean;
  readonly exists: boolean;
  /** For a path that does not exist, the ACL is the one that it would be created with. */
  readonly protection: Protection;
  /** This run made it on the way to a directory below it. */
  readonly implied?: boolean;
  /** The rest is read only where a declaration needs it. */
  readonly kind?: PathKind;
  /** Those that exist, from the root down. */
  readonly ancestors?: readonly Seen[];
  /** The first paths below it. */
  readonly sample?: readonly Descendant[];
}

export function pathRef(at: Location): Ref {
  return ref("path", textOf(at));
}

export function entryRef(tag: string): Ref {
  return ref("entry", tag);
}

export function tagIn({ to }: Fact): string {
  return to.path[0] ?? "";
}

export function factsOf(on: Ref, acl: Acl): Fact[] {
  return Object.entries(acl).flatMap(([tag, bits]) => {
    const letters = Object.entries(BITS).flatMap(([letter, bit]) => (bits & bit ? letter : []));
    return [LISTED, ...letters].map((name) => fact(on, entryRef(tag), name));
  });
}

export function aclFrom(facts: readonly Fact[]): Acl {
  const bits: Readonly<Record<string, number>> = BITS;
  const acl: Record<string, number> = {};
  for (const each of facts) acl[tagIn(each)] = (acl[tagIn(each)] ?? 0) | (bits[each.name] ?? 0);
  return acl;
}

export function aclIn(facts: Facts, at: Location): Acl {
  return aclFrom(facts.within({ on: pathRef(at) }));
}

/**
 * The base entries that stand where none are declared. The service keeps those that a path has, and so do
 * we, except that letting everybody read or write has to be spelt out.
 */
export function baseAsFound(acl: Acl): Acl {
  return { ...baseOf(acl), [OTHER]: acl[OTHER] === BITS.x ? BITS.x : 0 };
}
