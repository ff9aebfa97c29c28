/** ACLs and modes, and the text in which they travel. */
import { refuse } from "./errors.ts";

export const READ = 4;
export const WRITE = 2;
export const EXECUTE = 1;
export const STICKY = 0o1000;

export const OWNER = "user:";
export const GROUP = "group:";
export const MASK = "mask:";
export const OTHER = "other:";
export const BASE_TAGS = [OWNER, GROUP, OTHER] as const;

/** Permission bits by tag. A tag is `type:id`, and its id is empty for a base entry or the mask. */
export type Entries = ReadonlyMap<string, number>;

export interface Acl {
  readonly access: Entries;
  /** What new children start with. Empty if there is no default ACL. */
  readonly defaults: Entries;
}

export const NO_ENTRIES: Entries = new Map();

/** Turns what a request calls a principal into the id that is stored; undefined if it is not acceptable. */
export type ResolveId = (name: string) => string | undefined;

export const isNamed = (tag: string): boolean => !tag.endsWith(":");

/** The entry that the middle digit of a mode stands for. */
export const groupClass = (entries: Entries): string => (entries.has(MASK) ? MASK : GROUP);

const ENTRY = /^(default:)?(user|group|mask|other):([^:]*):([r-][w-][x-])$/;
const ENTRY_TO_REMOVE = /^(default:)?(user|group|mask|other)(?::([^:]*):?)?$/;

/** Reads `x-ms-acl`, which may be incomplete. With `bare`, entries have no permissions, as in a removal. */
export function parseAcl(text: string, resolveId: ResolveId, { bare = false } = {}): Acl {
  const access = new Map<string, number>();
  const defaults = new Map<string, number>();
  for (const entry of text.split(",")) {
    const [, isDefault, type, name = "", permissions = "---"] =
      (bare ? ENTRY_TO_REMOVE : ENTRY).exec(entry) ?? refuse("InvalidAccessControlList");
    if (name !== "" && (type === "mask" || type === "other")) refuse("InvalidAccessControlList");
    const tag = `${type}:${name && (resolveId(name) ?? refuse("InvalidNamedUserOrNamedGroup"))}`;
    const entries = isDefault ? defaults : access;
    if (entries.has(tag)) refuse("InvalidAccessControlList");
    entries.set(tag, parseBits(permissions));
  }
  return { access, defaults };
}

export interface AclStyle {
  readonly showId?: (id: string) => string;
  /** Orders the named entries of one type. By default they stay as they were written. */
  readonly arrange?: (tags: string[]) => string[];
  /** Shows the sticky bit on `other::`. */
  readonly sticky?: boolean;
}

export function formatAcl(acl: Acl, style: AclStyle = {}): string {
  const defaults = formatEntries(acl.defaults, { ...style, sticky: false });
  return [...formatEntries(acl.access, style), ...defaults.map((entry) => `default:${entry}`)].join(",");
}

function formatEntries(entries: Entries, style: AclStyle): string[] {
  const { showId = (id) => id, arrange = (tags) => tags, sticky = false } = style;
  const named = [...entries.keys()].filter(isNamed);
  return [OWNER, GROUP, MASK, OTHER].flatMap((base) => {
    const bits = entries.get(base);
    if (bits === undefined) return [];
    const followers = arrange(named.filter((tag) => tag.startsWith(base)));
    return [
      `${base}:${formatBits(bits, sticky && base === OTHER)}`,
      ...followers.map((tag) => `${base}${showId(tag.slice(base.length))}:${formatBits(entries.get(tag))}`),
    ];
  });
}

/** Reads `x-ms-permissions`, symbolic or in four octal digits. */
export function parseMode(text: string): number {
  if (/^[01][0-7]{3}$/.test(text)) return Number.parseInt(text, 8);
  if (!/^([r-][w-][x-]){2}[r-][w-][xtT-]\+?$/.test(text)) refuse("InvalidPermission");
  return parseBits(text.slice(0, 9)) | (/t/i.test(text) ? STICKY : 0);
}

export function formatMode({ access, defaults }: Acl, sticky: boolean): string {
  const extended = access.has(MASK) || defaults.size > 0;
  return (
    formatBits(access.get(OWNER)) +
    formatBits(access.get(groupClass(access))) +
    formatBits(access.get(OTHER), sticky) +
    (extended ? "+" : "")
  );
}

function parseBits(letters: string): number {
  return [...letters].reduce((bits, letter) => bits * 2 + Number("rwxt".includes(letter)), 0);
}

function formatBits(bits = 0, sticky = false): string {
  const [on, off] = sticky ? "tT" : "x-";
  return `${bits & READ ? "r" : "-"}${bits & WRITE ? "w" : "-"}${bits & EXECUTE ? on : off}`;
}
