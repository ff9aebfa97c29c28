/** An ACL and its text, `[default:]type:[id]:rwx,...`. */

/** Permission bits by tag. A tag is an entry without its permissions: `user:`, `default:group:<id>`. */
export type Acl = Readonly<Record<string, number>>;

export const BITS = { r: 4, w: 2, x: 1 } as const;
export const ALL = 7;

export const TYPES = ["user", "group", "mask", "other"] as const;
export const SCOPES = ["access", "default"] as const;
export type AclScope = (typeof SCOPES)[number];

export const [OWNER, GROUP, MASK, OTHER] = ["user:", "group:", "mask:", "other:"] as const;
export const BASE_TAGS = [OWNER, GROUP, OTHER] as const;

export interface Who {
  readonly scope: AclScope;
  readonly type: (typeof TYPES)[number];
  /** Empty in a base entry and a mask. */
  readonly id: string;
}

const TAG = /^(default:)?(user|group|mask|other):([^:]*)$/;

export function inScope(scope: AclScope, tag: string): string {
  return scope === "default" ? `default:${tag}` : tag;
}

export function scopeOf(tag: string): AclScope {
  return tag.startsWith("default:") ? "default" : "access";
}

export function tagOf({ scope, type, id }: Who): string {
  return inScope(scope, `${type}:${id}`);
}

export function whoOf(tag: string): Who {
  const [, , name, id = ""] = TAG.exec(tag) ?? [];
  const type = TYPES.find((candidate) => candidate === name);
  if (!type) throw new SyntaxError(`${JSON.stringify(tag)} is no ACL entry`);
  return { scope: scopeOf(tag), type, id };
}

export function isNamed(tag: string): boolean {
  return !tag.endsWith(":");
}

/** Whether the mask limits this entry. */
export function isMasked(tag: string): boolean {
  return isNamed(tag) || tag.endsWith(GROUP);
}

export function only(acl: Acl, test: (tag: string) => boolean): Acl {
  return Object.fromEntries(Object.entries(acl).filter(([tag]) => test(tag)));
}

/** One scope's entries, under the tags of access entries. */
export function part(acl: Acl, scope: AclScope): Acl {
  const entries = Object.entries(acl).filter(([tag]) => scopeOf(tag) === scope);
  return Object.fromEntries(entries.map(([tag, bits]) => [tag.replace(/^default:/, ""), bits]));
}

export function joined(access: Acl, defaults: Acl): Acl {
  const scoped = Object.entries(defaults).map(([tag, bits]) => [inScope("default", tag), bits]);
  return { ...access, ...Object.fromEntries(scoped) };
}

export function isEmpty(acl: Acl): boolean {
  return Object.keys(acl).length === 0;
}

/** The last place may show the sticky bit, which is no part of the ACL: `t` with execute, `T` without. */
export function parseBits(text: string): number {
  if (!/^[r-][w-][xtT-]$/.test(text)) throw new SyntaxError(`${JSON.stringify(text)} is no permission`);
  return (text[0] === "r" ? BITS.r : 0) | (text[1] === "w" ? BITS.w : 0) | (/[xt]$/.test(text) ? BITS.x : 0);
}

export function formatBits(bits: number): string {
  return Object.entries(BITS)
    .map(([letter, bit]) => (bits & bit ? letter : "-"))
    .join("");
}

/** Ids come out in lower case. Throws a SyntaxError for what the service would refuse. */
export function parseAcl(text: string): Acl {
  const acl: Record<string, number> = {};
  for (const entry of text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean)) {
    const cut = entry.lastIndexOf(":");
    const tag = tagOf(whoOf(entry.slice(0, cut).toLowerCase()));
    if (tag in acl) throw new SyntaxError(`${tag} is listed twice`);
    acl[tag] = parseBits(entry.slice(cut + 1));
  }
  return acl;
}

/** In the order in which the service lists them. */
export function entriesOf(acl: Acl): [tag: string, bits: number][] {
  const rank = (tag: string): string => {
    const { scope, type, id } = whoOf(tag);
    return `${scope}${TYPES.indexOf(type)}${id}`;
  };
  return Object.entries(acl).sort(([a], [b]) => (rank(a) < rank(b) ? -1 : 1));
}

export function formatAcl(acl: Acl): string {
  return entriesOf(acl)
    .map(([tag, bits]) => `${tag}:${formatBits(bits)}`)
    .join(",");
}
