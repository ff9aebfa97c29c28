/** What the service makes of an ACL: completion, masks, inheritance and the limit. */
import {
  type Acl,
  type AclScope,
  ALL,
  BASE_TAGS,
  GROUP,
  inScope,
  isEmpty,
  isMasked,
  isNamed,
  joined,
  MASK,
  OTHER,
  OWNER,
  only,
  part,
  SCOPES,
  scopeOf,
} from "./entries.ts";

export type PathKind = "directory" | "file";

/** In each scope, the base entries and the mask included. */
export const MOST_ENTRIES = 32;

/** A new root, and a new directory whose parent has no default ACL. */
export const PLAIN_DIRECTORY: Acl = withMode({}, 0o750);

export function baseOf(acl: Acl): Acl {
  return Object.fromEntries(BASE_TAGS.map((tag) => [tag, acl[tag] ?? 0]));
}

/** The least mask that limits nothing in one scope's entries. */
export function unionOf(entries: Acl): number {
  return Object.values(only(entries, isMasked)).reduce((union, bits) => union | bits, 0);
}

export function hasNamed(acl: Acl): boolean {
  return Object.keys(acl).some(isNamed);
}

/** What an entry gives once the mask of its scope is applied. */
export function effective(acl: Acl, tag: string): number {
  const mask = isMasked(tag) ? acl[inScope(scopeOf(tag), MASK)] : undefined;
  return (acl[tag] ?? 0) & (mask ?? ALL);
}

/** The entries, but for `ours`, that give more afterwards than before. `bits` are the permissions that count. */
export function widened(before: Acl, after: Acl, ours: Acl, bits: number = ALL): string[] {
  const gains = (tag: string): number => effective(after, tag) & ~effective(before, tag) & bits;
  return Object.keys(before).filter((tag) => isMasked(tag) && (gains(tag) & ~(ours[tag] ?? 0)) !== 0);
}

function withMask(entries: Acl): Acl {
  return MASK in entries || !hasNamed(entries) ? entries : { ...entries, [MASK]: unionOf(entries) };
}

/** What is stored when `sent` replaces `current`, of which only unsent access base entries survive. */
export function completed(sent: Acl, current: Acl): Acl {
  const access = withMask({ ...baseOf(current), ...part(sent, "access") });
  const defaults = part(sent, "default");
  return isEmpty(defaults) ? access : joined(access, withMask({ ...baseOf(access), ...defaults }));
}

/** After a recursive modify. That it works out an unsent mask afresh is the cautious assumption. */
export function modified(current: Acl, sent: Acl): Acl {
  const stale = Object.keys(sent).map((tag) => inScope(scopeOf(tag), MASK));
  return completed({ ...only(current, (tag) => !stale.includes(tag)), ...sent }, current);
}

/** After a recursive remove. The mask is worked out afresh, and outlasts the last named entry. */
export function removed(current: Acl, tags: readonly string[]): Acl {
  const rest = { ...only(current, (tag) => !tags.includes(tag)) };
  for (const scope of new Set(tags.map(scopeOf))) {
    const mask = inScope(scope, MASK);
    if (mask in rest) rest[mask] = unionOf(part(rest, scope));
  }
  return rest;
}

/** The middle digit of a mode is the mask, if there is one. */
function withMode(acl: Acl, mode: number): Acl {
  const middle = MASK in acl ? MASK : GROUP;
  return { ...acl, [OWNER]: (mode >> 6) & ALL, [middle]: (mode >> 3) & ALL, [OTHER]: mode & ALL };
}

export function modeOf(acl: Acl): number {
  return ((acl[OWNER] ?? 0) << 6) | ((acl[MASK] ?? acl[GROUP] ?? 0) << 3) | (acl[OTHER] ?? 0);
}

/** The ACL of a new path. The umask counts only where the parent has no default ACL. */
export function inherited(
  parent: Acl,
  kind: PathKind,
  mode: number = kind === "file" ? 0o666 : 0o777,
  umask: number = 0o027,
): Acl {
  const defaults = part(parent, "default");
  if (isEmpty(defaults)) return withMode({}, mode & ~umask);
  const access = withMode(defaults, modeOf(defaults) & mode);
  return kind === "file" ? access : joined(access, defaults);
}

/** The entries that a path of this kind can hold. */
export function fitting(acl: Acl, kind: PathKind): Acl {
  return kind === "file" ? part(acl, "access") : acl;
}

/** The first scope of a complete ACL that is over the limit. */
export function overflowOf(acl: Acl): { readonly scope: AclScope; readonly count: number } | undefined {
  return SCOPES.map((scope) => ({ scope, count: Object.keys(part(acl, scope)).length })).find(
    ({ count }) => count > MOST_ENTRIES,
  );
}
