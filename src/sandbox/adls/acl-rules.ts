/** What the service stores for each way of writing an ACL. Every function here is pure. */
import {
  type Acl,
  BASE_TAGS,
  type Entries,
  EXECUTE,
  GROUP,
  groupClass,
  isNamed,
  MASK,
  NO_ENTRIES,
  OTHER,
  OWNER,
  READ,
  WRITE,
} from "./acl.ts";
import { refuse } from "./errors.ts";
import type { AdlsSwitches } from "./switches.ts";

export type PathKind = "directory" | "file";

/** In each scope, with the base entries and the mask. */
const MAX_ENTRIES = 32;

/**
 * Replaces both scopes, so the default ACL is erased unless some of it is sent. An access base entry
 * that is not sent keeps its value, which makes the result of a partial ACL depend on history.
 */
export function replaceAcl(current: Acl, sent: Acl, switches: AdlsSwitches): Acl {
  const access =
    sent.access.size === 0 && switches.get("defaultOnlyKeepsAccess")
      ? current.access
      : withMask(baseOf(current.access), sent.access);
  if (sent.defaults.size === 0) return withinLimit({ access, defaults: NO_ENTRIES }, switches);

  let template = switches.get("defaultBaseFromOldAccess") ? current.access : access;
  if (switches.get("defaultBaseFromOldDefault") && current.defaults.size > 0) template = current.defaults;
  return withinLimit({ access, defaults: withMask(baseOf(template), sent.defaults) }, switches);
}

/** Adds or changes entries. The mask of a scope that is touched is worked out afresh unless it is sent. */
export function modifyAcl(current: Acl, sent: Acl, switches: AdlsSwitches): Acl {
  const merge = (entries: Entries, changes: Entries): Entries =>
    switches.get("modifyKeepsMask") && entries.has(MASK)
      ? new Map([...entries, ...changes])
      : withMask(entries, changes);
  const access = sent.access.size > 0 ? merge(current.access, sent.access) : current.access;
  const defaults =
    sent.defaults.size > 0
      ? merge(current.defaults.size > 0 ? current.defaults : baseOf(access), sent.defaults)
      : current.defaults;
  return withinLimit({ access, defaults }, switches);
}

/** Removes named entries. The mask is worked out afresh, and stays after the last of them has gone. */
export function removeFromAcl(current: Acl, sent: Acl): Acl {
  const without = (entries: Entries, gone: Entries): Entries =>
    gone.size > 0 ? withMask(new Map([...entries].filter(([tag]) => !gone.has(tag))), NO_ENTRIES) : entries;
  return { access: without(current.access, sent.access), defaults: without(current.defaults, sent.defaults) };
}

export function changeMode(current: Acl, mode: number): Acl {
  return {
    ...current,
    access: new Map([...current.access, ...modeEntries(mode, groupClass(current.access))]),
  };
}

export function aclOfMode(mode: number): Acl {
  return { access: modeEntries(mode, GROUP), defaults: NO_ENTRIES };
}

export interface Creation {
  readonly kind: PathKind;
  readonly mode?: number | undefined;
  readonly umask?: number | undefined;
  readonly acl?: Acl | undefined;
}

/** The ACL of a new path. Neither the mode nor the umask limits an ACL that comes with the request. */
export function initialAcl(parent: Acl, creation: Creation, switches: AdlsSwitches): Acl {
  const inherited = inherit(parent.defaults, creation, switches);
  if (!creation.acl) return inherited;
  checkFits(creation.kind, creation.acl);
  return (switches.get("createMergesAcl") ? modifyAcl : replaceAcl)(inherited, creation.acl, switches);
}

export function checkFits(kind: PathKind, sent: Acl): void {
  if (kind === "file" && sent.defaults.size > 0) refuse("DefaultAclOnFileNotAllowed");
}

function inherit(defaults: Entries, creation: Creation, switches: AdlsSwitches): Acl {
  const { kind, mode = kind === "file" ? 0o666 : 0o777, umask = 0o027 } = creation;
  if (defaults.size === 0) return aclOfMode(mode & ~umask);

  // Under a default ACL the umask plays no part.
  const limits = modeEntries(mode, groupClass(defaults));
  if (switches.get("fileMaskKeepsExecute") && creation.mode === undefined)
    limits.set(MASK, READ | WRITE | EXECUTE);
  return {
    access: new Map([...defaults].map(([tag, bits]) => [tag, bits & (limits.get(tag) ?? bits)])),
    defaults: kind === "directory" ? defaults : NO_ENTRIES,
  };
}

/** Lays `sent` over `kept`. A mask that is sent is stored as it is; any other is the union of what it limits. */
function withMask(kept: Entries, sent: Entries): Entries {
  const entries = new Map([...kept, ...sent]);
  const needsMask = entries.has(MASK) || [...entries.keys()].some(isNamed);
  if (sent.has(MASK) || !needsMask) return entries;
  const limited = [...entries].filter(([tag]) => tag === GROUP || isNamed(tag));
  return entries.set(
    MASK,
    limited.reduce((union, [, bits]) => union | bits, 0),
  );
}

function baseOf(entries: Entries): Entries {
  return new Map(BASE_TAGS.map((tag) => [tag, entries.get(tag) ?? 0]));
}

function modeEntries(mode: number, middleTag: string): Map<string, number> {
  return new Map([
    [OWNER, (mode >> 6) & 7],
    [middleTag, (mode >> 3) & 7],
    [OTHER, mode & 7],
  ]);
}

function withinLimit(acl: Acl, switches: AdlsSwitches): Acl {
  if (Math.max(acl.access.size, acl.defaults.size) <= MAX_ENTRIES) return acl;
  return refuse(switches.get("limitCodeSpeltRight") ? "InvalidAccessControlList" : "InvaldAccessControlList");
}
