/** One authenticated dfs request, and the headers and parameters that many operations share. */
import { type Caller, SUPERUSER } from "./access.ts";
import { parseAcl, parseMode } from "./acl.ts";
import type { Cloud } from "./cloud.ts";
import { refuse, StorageError } from "./errors.ts";
import type { AccessControl, Filesystem } from "./filesystem.ts";
import type { Account } from "./tenant.ts";
import { type PathNode, type Revision, splitPath } from "./tree.ts";

export interface Call extends Cloud {
  readonly request: Request;
  readonly query: URLSearchParams;
  readonly caller: Caller;
  readonly account: Account;
  readonly filesystemName: string;
  /** The path, decoded and split. Empty for the root. */
  readonly names: readonly string[];
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string | undefined>>;
  /** Bytes go out as they are, and anything else as JSON. */
  readonly body?: object;
}

export function header(call: Call, name: string): string | undefined {
  return call.request.headers.get(name) ?? undefined;
}

export function booleanParameter(call: Call, name: string): boolean {
  const value = call.query.get(name)?.toLowerCase() ?? "false";
  if (value !== "true" && value !== "false") refuse("InvalidQueryParameterValue", name);
  return value === "true";
}

export function decodePath(encoded: string): string[] {
  try {
    return splitPath(decodeURIComponent(encoded));
  } catch (error) {
    if (error instanceof URIError) refuse("InvalidUri");
    throw error;
  }
}

export function filesystemOf(call: Call): Filesystem {
  return call.account.filesystems.get(call.filesystemName) ?? refuse("FilesystemNotFound");
}

export function requireHierarchy(call: Call): void {
  if (!call.account.hierarchical) refuse(call.switches.get("flatAccountError"));
}

export function sentAccessControl(call: Call): AccessControl {
  const [acl, mode, owner, group] = ["acl", "permissions", "owner", "group"].map((name) =>
    header(call, `x-ms-${name}`),
  );
  if ((acl ?? mode ?? owner ?? group) !== undefined) requireHierarchy(call);
  if (acl !== undefined && mode !== undefined)
    refuse("InvalidHeaderValue", "x-ms-acl excludes x-ms-permissions.");
  const resolve = (name: string | undefined): string | undefined =>
    name === undefined || name === SUPERUSER ? name : (call.tenant.resolveId(name) ?? refuse("InvalidOwner"));
  return {
    acl: acl === undefined ? undefined : parseAcl(acl, call.tenant.resolveId),
    mode: mode === undefined ? undefined : parseMode(mode),
    owner: resolve(owner),
    group: resolve(group),
  };
}

/** `upn=true` names users by their sign-in names. Groups and applications stay ids. */
export function idShower(call: Call): (id: string) => string {
  const upn = booleanParameter(call, "upn");
  const upperCase = call.switches.get("upperCaseIds");
  return (id) =>
    (upn ? call.tenant.findPrincipal("id", id)?.upn : undefined) ??
    (upperCase && id !== SUPERUSER ? id.toUpperCase() : id);
}

export function etagOf({ version }: Revision): string {
  return `0x8DD${version.toString(16).toUpperCase().padStart(12, "0")}`;
}

export function revisionHeaders(revision: Revision): Record<string, string> {
  return { etag: `"${etagOf(revision)}"`, "last-modified": new Date(revision.modified).toUTCString() };
}

/** A read of something unchanged is answered 304; any other unmet condition is 412. */
export function checkConditions(call: Call, revision: Revision | undefined): void {
  const matches = (name: string): boolean | undefined =>
    header(call, name)
      ?.split(",")
      .some((tag) => revision && ["*", etagOf(revision)].includes(tag.trim().replaceAll('"', "")));
  const changedSince = (name: string): boolean | undefined => {
    const date = header(call, name);
    if (date === undefined || !revision) return undefined;
    if (Number.isNaN(Date.parse(date))) refuse("InvalidHeaderValue", name);
    return revision.modified >= Date.parse(date) + 1000;
  };
  if (matches("if-match") === false || changedSince("if-unmodified-since")) refuse("ConditionNotMet");
  if (matches("if-none-match") || changedSince("if-modified-since") === false) {
    throw new StorageError("ConditionNotMet", {
      status: ["GET", "HEAD"].includes(call.request.method) ? 304 : 412,
    });
  }
}

export const SHORT_PAGE = 2;

/** Asking for more than the limit is no error: the reply is just shorter. */
export function pageSize(call: Call, parameter: string, limit: number): number {
  const asked = call.query.get(parameter) ?? String(limit);
  if (!/^[1-9]\d*$/.test(asked)) refuse("InvalidQueryParameterValue", parameter);
  return Math.min(Number(asked), call.switches.get("shortPages") ? SHORT_PAGE : limit);
}

/** Real tokens hold these characters too, and are corrupted if they are sent back without encoding. */
const TOKEN_PREFIX = "VBa+/w==";

export function continuationAt(next: PathNode): Record<string, string> {
  return { "x-ms-continuation": TOKEN_PREFIX + Buffer.from(next.path).toString("base64") };
}

/** Where to resume a walk of `top`, relative to it. A token outlives the path that it points at. */
export function resumePoint(call: Call, top: PathNode): string[] {
  const token = call.query.get("continuation");
  if (!token) return [];
  const path = Buffer.from(token.slice(TOKEN_PREFIX.length), "base64").toString();
  const above = top.parent ? `${top.path}/` : "";
  if (!token.startsWith(TOKEN_PREFIX) || !path.startsWith(above))
    refuse("InvalidQueryParameterValue", "continuation");
  return splitPath(path.slice(above.length));
}
