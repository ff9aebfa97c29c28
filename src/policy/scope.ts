import { getOrCreate } from "../engine/collections.ts";
import type { Ref } from "../engine/model.ts";
import type { Dialect, Entry, Reach } from "./dialect.ts";
import {
  intersect,
  isLiteral,
  literalOf,
  lowerCased,
  matches,
  objectOf,
  type Pattern,
  type Selector,
  selects,
} from "./names.ts";

/** An `owns` block. Principals and objects intersect, and each exception is taken out by itself. */
export interface Owns {
  /** Undefined means all. */
  readonly principals: readonly Pattern[] | undefined;
  readonly objects: readonly Selector[] | undefined;
  readonly except: { readonly principals: readonly Pattern[]; readonly objects: readonly Selector[] };
}

export interface Scope {
  readonly reach: Reach;
  hasPrincipal(principal: string): boolean;
  has(grant: Pick<Entry, "to" | "on">): boolean;
}

const EVERYBODY: readonly Pattern[] = [["", ""]];

/** Plain names are looked up, so a long list of them costs no more than a short one. */
export function principalMatcher(
  patterns: readonly Pattern[],
  dialect: Dialect,
): (principal: string) => boolean {
  const literals = new Set(patterns.map(literalOf));
  const globs = patterns.filter((pattern) => pattern.length > 1);
  return (principal) =>
    [principal, ...(dialect.aliases?.(principal) ?? [])].some(
      (name) => literals.has(name) || globs.some((glob) => matches(glob, name)),
    );
}

export function objectMatcher(selectors: readonly Selector[], dialect: Dialect): (object: Ref) => boolean {
  const literals = new Set(selectors.filter(isLiteral).map((selector) => objectOf(selector).key));
  const globs = selectors.filter((selector) => !isLiteral(selector));
  return (object) =>
    selectors.length > 0 &&
    [object, ...dialect.parents(object)].some(
      (each) => literals.has(each.key) || globs.some((glob) => selects(glob, each)),
    );
}

export function scopeOf(owns: Owns, dialect: Dialect, caseless: boolean = false): Scope {
  const fold = (selectors: readonly Selector[]): readonly Selector[] =>
    caseless ? selectors.map(lowerCased) : selectors;
  const { principals = EVERYBODY, except } = owns;
  const isListed = principalMatcher(principals, dialect);
  const isNamed = principalMatcher(
    principals.filter((pattern) => pattern.length === 1),
    dialect,
  );
  const isExcepted = principalMatcher(except.principals, dialect);
  const isSetAside = objectMatcher(fold(except.objects), dialect);
  const objects = owns.objects && fold(owns.objects);
  const reach: Reach = {
    objects,
    hasPrincipal: (principal) => (dialect.isReserved(principal) ? isNamed : isListed)(principal),
    hasObject: objects ? objectMatcher(objects, dialect) : () => true,
  };
  const known = { principals: new Map<string, boolean>(), objects: new Map<string, boolean>() };
  const hasPrincipal = (to: string): boolean =>
    getOrCreate(known.principals, to, () => reach.hasPrincipal(to) && !isExcepted(to));
  return {
    reach,
    hasPrincipal,
    has: ({ to, on }) =>
      hasPrincipal(to) && getOrCreate(known.objects, on.key, () => reach.hasObject(on) && !isSetAside(on)),
  };
}

/** Whether some grant could belong to both. */
export function overlap(a: Owns, b: Owns, dialect: Dialect): boolean {
  const sharesPrincipal = (one: Owns, other: Owns): boolean => {
    const isExcepted = principalMatcher([...one.except.principals, ...other.except.principals], dialect);
    const isShared = principalMatcher(other.principals ?? EVERYBODY, dialect);
    const globs = (other.principals ?? EVERYBODY).filter((pattern) => pattern.length > 1);
    return (one.principals ?? EVERYBODY).some((pattern) => {
      const text = pattern.join("*");
      if (isExcepted(text)) return false;
      return isShared(text) || globs.some((glob) => !isExcepted(glob.join("*")) && intersect(pattern, glob));
    });
  };
  const sharesObject = (one: Owns, other: Owns): boolean => {
    if (!one.objects) return !other.objects;
    const isSetAside = objectMatcher([...one.except.objects, ...other.except.objects], dialect);
    return one.objects.some((selector) => {
      const object = objectOf(selector);
      const around = [object, ...dialect.parents(object)];
      const meets = (wider: Selector): boolean =>
        !isSetAside(objectOf(wider)) && around.some((each) => mayBe(each, wider));
      return !isSetAside(object) && (other.objects?.some(meets) ?? true);
    });
  };
  return (sharesPrincipal(a, b) || sharesPrincipal(b, a)) && (sharesObject(a, b) || sharesObject(b, a));
}

/** `object` is a selector's, with its `*` still in. */
function mayBe(object: Ref, { kind, path }: Selector): boolean {
  return (
    object.kind === kind &&
    object.path.length === path.length &&
    path.every((pattern, index) => {
      const [head = "", ...rest] = object.path[index]?.split("*") ?? [];
      return intersect([head, ...rest], pattern);
    })
  );
}
