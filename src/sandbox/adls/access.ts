/** Who may do what to a path: roles first, then the ACL. */
import { EXECUTE, GROUP, MASK, OTHER, OWNER, READ, WRITE } from "./acl.ts";
import { refuse } from "./errors.ts";
import type { AdlsSwitches } from "./switches.ts";
import type { PathNode, Protection } from "./tree.ts";

export const SUPERUSER = "$superuser";

/** What a key or a data role allows whatever the ACL says. Each level includes those before it. */
export const Level = { none: 0, reader: 1, contributor: 2, superuser: 3 } as const;
export type Level = (typeof Level)[keyof typeof Level];

export interface Caller {
  readonly id: string;
  readonly groups: readonly string[];
  readonly level: Level;
}

export const KEY_HOLDER: Caller = { id: SUPERUSER, groups: [], level: Level.superuser };

/** `lookUp` and `create` are asked of the parent directory; `inspect` is reading the status or the ACL. */
export type Operation =
  "lookUp" | "inspect" | "read" | "append" | "list" | "create" | "move" | "delete" | "setAcl";

export function allows(
  caller: Caller,
  operation: Operation,
  node: PathNode,
  switches: AdlsSwitches,
): boolean {
  if (caller.level === Level.superuser) return true;
  const reads = caller.level >= Level.reader;
  const writes = caller.level >= Level.contributor;
  const has = (bits: number, on: PathNode): boolean => aclGives(caller, bits, on.protection, switches);
  const reaches = (): boolean => [...node.ancestors()].every((above) => has(EXECUTE, above));
  const reachesAcl = (): boolean => switches.get("aclCallsSkipAncestors") || reaches();
  const unlinks = ({ parent, protection }: PathNode): boolean =>
    parent !== undefined &&
    has(WRITE | EXECUTE, parent) &&
    (!parent.protection.sticky || [protection.owner, parent.protection.owner].includes(caller.id));
  const empties = (inner: PathNode): boolean =>
    unlinks(inner) && (inner.kind === "file" || has(READ | WRITE | EXECUTE, inner));

  switch (operation) {
    case "lookUp":
      return (
        reads ||
        switches.get("aclCallsSkipAncestors") ||
        (reaches() && (node.kind === "file" || has(EXECUTE, node)))
      );
    case "inspect":
      return reads || reachesAcl();
    case "read":
      return reads || (reaches() && has(READ, node));
    case "list":
      return reads || (reaches() && has(READ | EXECUTE, node));
    case "append":
      return writes || (reaches() && has(reads ? WRITE : READ | WRITE, node));
    case "create":
      return writes || (reaches() && has(WRITE | EXECUTE, node));
    case "move":
      return writes || (reaches() && unlinks(node));
    case "delete":
      return writes || (reaches() && [...node.walk()].every(empties));
    case "setAcl":
      return node.protection.owner === caller.id && (writes || reachesAcl());
  }
}

export function demand(allowed: boolean): void {
  if (!allowed) refuse("AuthorizationPermissionMismatch");
}

export interface Ownership {
  readonly owner?: string | undefined;
  readonly group?: string | undefined;
}

/** Only a super-user sets the owner. The owner may set the group, to one that it belongs to. */
export function mayAssign(caller: Caller, sent: Ownership, now: Ownership, switches: AdlsSwitches): boolean {
  const leaves = (field: keyof Ownership): boolean =>
    sent[field] === undefined || (switches.get("unchangedOwnerAllowed") && sent[field] === now[field]);
  const ownGroup = caller.groups.some((group) => group === sent.group);
  return caller.level === Level.superuser || (leaves("owner") && (leaves("group") || ownGroup));
}

function aclGives(caller: Caller, wanted: number, protection: Protection, switches: AdlsSwitches): boolean {
  const entries = protection.acl.access;
  const mask = entries.get(MASK) ?? 7;
  const covers = (tag: string, limit: number): boolean =>
    ((entries.get(tag) ?? 0) & limit & wanted) === wanted;

  // The owner's entry and a named user's are final, even where a group would give more.
  if (caller.id === protection.owner) return covers(OWNER, 7);
  if (entries.has(OWNER + caller.id)) return covers(OWNER + caller.id, mask);
  // Each group is tried alone. Unlike POSIX, a member whose groups give too little still gets `other`.
  const groupCovers = (group: string): boolean =>
    covers(GROUP + group, mask) || (group === protection.group && covers(GROUP, mask));
  return caller.groups.some(groupCovers) || covers(OTHER, switches.get("maskLimitsOther") ? mask : 7);
}
