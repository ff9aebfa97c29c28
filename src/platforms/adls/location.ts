import { Fault } from "../../engine/fault.ts";

/** A path in canonical spelling: no slash at either end, and empty for the root. */
export interface Location {
  readonly account: string;
  readonly filesystem: string;
  readonly path: string;
}

const ACCOUNT_ID =
  /^\/subscriptions\/[\w-]+\/resourceGroups\/[^/?#%\\\s]+\/providers\/Microsoft\.Storage\/storageAccounts\/([a-z0-9]{3,24})\/?$/i;
const FILESYSTEM = /^(\$root|(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*)$/;
/** The path is not escaped in an id, so it is not parsed as a URL. */
const URL_ID = /^https:\/\/([a-z0-9]{3,24})\.(?:[^/.]+\.)?dfs\.[^/]+\/([^/]+)(?:\/(.*))?$/s;
const LONGEST_PATH = 1024;

export function accountOf(accountId: string): string {
  const name = ACCOUNT_ID.exec(accountId.trim())?.[1];
  if (name) return name.toLowerCase();
  throw new Fault(
    `${JSON.stringify(accountId)} is not the id of a storage account`,
    "Write /subscriptions/<id>/resourceGroups/<group>/providers/Microsoft.Storage/storageAccounts/<name>.",
    { at: ["storage_account_id"] },
  );
}

export function checkedAccount(name: string): string {
  if (/^[a-z0-9]{3,24}$/.test(name)) return name;
  throw new Fault(
    `${JSON.stringify(name)} is not a storage account's name`,
    "Write its 3 to 24 letters and digits, with no * and no host.",
  );
}

export function checkedFilesystem(name: string): string {
  if (FILESYSTEM.test(name)) return name;
  throw new Fault(
    `${JSON.stringify(name)} is not a filesystem's name`,
    "Use 3 to 63 lower-case letters, digits and single hyphens between them, or $root.",
    { at: ["filesystem"] },
  );
}

export function canonicalPath(text: string): string {
  const names = text.split("/").filter(Boolean);
  const path = names.join("/");
  const altered = names.some((name) => name === "." || name === "..") || /[\\\p{Cc}\p{Cs}]/u.test(path);
  if (!altered && path.length <= LONGEST_PATH) return path;
  throw new Fault(
    `${JSON.stringify(text)} is not a path that the service keeps as it is`,
    `Write at most ${LONGEST_PATH} characters, with / between names, and no ".", "..", backslash or control character.`,
    { at: ["path"] },
  );
}

/** From the root down to the parent. */
export function ancestorsOf(location: Location): Location[] {
  const names = location.path.split("/").filter(Boolean);
  return names.map((_, depth) => ({ ...location, path: names.slice(0, depth).join("/") }));
}

export function textOf({ account, filesystem, path }: Location): string {
  return `${account}/${filesystem}/${path}`;
}

export function locationOf(text: string): Location {
  const [account = "", filesystem = "", ...names] = text.split("/");
  return { account, filesystem, path: names.join("/") };
}

/** Reads `https://<account>.dfs.<suffix>/<filesystem>[/<path>]`. The path stays as it is written. */
export function parseUrlId(id: string): Location | undefined {
  const [, account, filesystem, path = ""] = URL_ID.exec(id) ?? [];
  return account && filesystem ? { account, filesystem, path } : undefined;
}
