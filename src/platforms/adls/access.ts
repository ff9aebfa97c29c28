/** Who can do what by ACLs alone. A key or a data role is checked first, and an ACL cannot deny what it allows. */
import { type Acl, GROUP, OTHER, OWNER } from "./acl/entries.ts";
import { effective } from "./acl/rules.ts";

export interface Protection {
  readonly owner: string;
  readonly group: string;
  readonly acl: Acl;
}

export interface Identity {
  /** Empty for any member of `groups`. */
  readonly id: string;
  readonly groups: readonly string[];
}

/**
 * The entry that gives `wanted` on one path, if any does. Whether the mask limits `other::` is not
 * established, so it is taken not to: the answer is the access that is possible.
 */
export function routeOf(
  { id, groups }: Identity,
  wanted: number,
  { owner, group, acl }: Protection,
): string | undefined {
  const gives = (tag: string): boolean => tag in acl && (effective(acl, tag) & wanted) === wanted;
  // The owner's entry and a named user's are final, even where a group would give more.
  if (id && id === owner) return [OWNER].find(gives);
  if (id && OWNER + id in acl) return [OWNER + id].find(gives);
  // Each group is tried alone, and a member whose groups give too little still gets `other::`.
  const ofGroups = groups.flatMap((member) => (member === group ? [GROUP, GROUP + member] : GROUP + member));
  return [...ofGroups, OTHER].find(gives);
}

/** Whoever a named entry is for, as far as the entry tells. */
export function granteeOf(tag: string): Identity {
  const id = tag.slice(tag.lastIndexOf(":") + 1);
  return tag.endsWith(GROUP + id) ? { id: "", groups: [id] } : { id, groups: [] };
}
