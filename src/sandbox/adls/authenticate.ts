/** Who sent a dfs request: the holder of an account key, or the bearer of a token. */
import { createHmac } from "node:crypto";
import { type Caller, KEY_HOLDER } from "./access.ts";
import type { Cloud } from "./cloud.ts";
import { refuse } from "./errors.ts";
import type { Account } from "./tenant.ts";
import { STORAGE_AUDIENCE } from "./tokens.ts";

const MAX_CLOCK_SKEW_MS = 15 * 60 * 1000;
const FIRST_VERSION = "2018-03-28";

const SIGNED_HEADERS = [
  "content-encoding",
  "content-language",
  "content-length",
  "content-md5",
  "content-type",
  "date",
  "if-modified-since",
  "if-match",
  "if-none-match",
  "if-unmodified-since",
  "range",
];

export function authenticate(request: Request, account: Account, filesystem: string, cloud: Cloud): Caller {
  if (account.firewalled) refuse("AuthorizationFailure");
  const authorization = request.headers.get("authorization") ?? refuse("NoAuthenticationInformation");
  const version = request.headers.get("x-ms-version") ?? refuse("MissingRequiredHeader", "x-ms-version");
  if (!/^\d{4}-\d\d-\d\d$/.test(version) || version < FIRST_VERSION)
    refuse("InvalidHeaderValue", "x-ms-version");

  if (authorization.startsWith("SharedKey ")) {
    verifySharedKey(request, authorization, account);
    return KEY_HOLDER;
  }
  const audiences = [STORAGE_AUDIENCE, `https://${account.name}.dfs.core.windows.net`];
  const identity = cloud.tokens.check(authorization, audiences);
  if (typeof identity === "string") refuse("InvalidAuthenticationInfo", `Token: ${identity}.`);
  return cloud.tenant.callerAt(identity, account, filesystem);
}

function verifySharedKey(request: Request, authorization: string, account: Account): void {
  if (!account.sharedKeyAccess) refuse("KeyBasedAuthenticationNotPermitted");
  const sent = Date.parse(request.headers.get("x-ms-date") ?? request.headers.get("date") ?? "");
  if (Number.isNaN(sent) || Math.abs(Date.now() - sent) > MAX_CLOCK_SKEW_MS) {
    refuse("AuthenticationFailed", "The request's date is missing or more than 15 minutes off.");
  }
  const text = stringToSign(request, account.name);
  const signs = (key: string): boolean => {
    const signature = createHmac("sha256", Buffer.from(key, "base64")).update(text).digest("base64");
    return authorization === `SharedKey ${account.name}:${signature}`;
  };
  if (!account.keys.some(signs)) refuse("AuthenticationFailed", `The string to sign was '${text}'.`);
}

/** The path is signed as it was sent and the query as decoded. A path-style URL names the account twice. */
function stringToSign({ method, headers, url }: Request, account: string): string {
  const standard = SIGNED_HEADERS.map((name) => {
    const value = headers.get(name) ?? "";
    return name === "content-length" && value === "0" ? "" : value;
  });
  // The service sorts names as .NET does, which passes over hyphens.
  const sortKey = (name: string): string => name.replaceAll("-", "");
  const custom = [...headers]
    .filter(([name]) => name.startsWith("x-ms-"))
    .sort(([a], [b]) => (sortKey(a) < sortKey(b) ? -1 : 1))
    .map(([name, value]) => `${name}:${value}`);
  const { pathname } = new URL(url);
  const query = queryOf(url);
  const parameters = [...new Set(query.keys())].sort().map((name) => `${name}:${query.getAll(name).sort()}`);
  return [method, ...standard, ...custom, `/${account}${pathname}`, ...parameters].join("\n");
}

/** With names in lower case, as the service ignores their case. */
export function queryOf(url: string): URLSearchParams {
  const pairs = [...new URL(url).searchParams];
  return new URLSearchParams(pairs.map(([name, value]): [string, string] => [name.toLowerCase(), value]));
}
