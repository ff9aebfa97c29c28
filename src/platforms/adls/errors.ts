import { type AzureReply, jsonOf } from "../../connect/azure/http.ts";
import { Fault } from "../../engine/fault.ts";
import { redacted } from "../../support/secrets.ts";

/** What a call does, and what a token needs for it. */
export const PURPOSES = {
  readFilesystem: ["read the filesystem", "the role Storage Blob Data Reader, as no ACL allows that"],
  listAccount: ["list the filesystems of", "the role Storage Blob Data Reader on the account"],
  changeFilesystem: [
    "change the filesystem",
    "the role Storage Blob Data Contributor, as no ACL allows that",
  ],
  read: ["read the ACL of", "the role Storage Blob Data Reader, or x on every directory above it"],
  list: ["list", "the role Storage Blob Data Reader, or r-x on it and on every directory in it"],
  change: [
    "create or delete",
    "the role Storage Blob Data Contributor, or -wx on its parent and x above that",
  ],
  setAcl: [
    "set the ACL of",
    "the role Storage Blob Data Owner, or to be the path's owner. Storage Blob Data Contributor and the subscription's Owner are not enough",
  ],
  setOwner: [
    "set the owner or group of",
    "the role Storage Blob Data Owner. The path's owner may only set its ACL, and a group that it belongs to",
  ],
} as const;

export type Purpose = keyof typeof PURPOSES;

interface ErrorBody {
  readonly error: { readonly code?: string; readonly message?: string };
}

/** A reply to HEAD has no body, and Resource Manager sends no such header. */
export function codeOf(reply: AzureReply): string {
  return reply.headers.get("x-ms-error-code") ?? jsonOf<ErrorBody>(reply)?.error?.code ?? "";
}

/** The status, the code and the message's first line. Further lines may quote a signature. */
export function answerOf(reply: AzureReply): string {
  const [message] = redacted(jsonOf<ErrorBody>(reply)?.error?.message ?? "").split("\n");
  const status = `${reply.status} ${codeOf(reply)}`.trim();
  return `The service answered ${status}${message ? `: ${message.replace(/\.$/, "")}` : ""}.`;
}

const ADVICE: Readonly<Record<string, string>> = {
  AuthorizationFailure:
    "Check that the account's firewall or private endpoint admits this machine to the dfs host, and that the login has a data role.",
  KeyBasedAuthenticationNotPermitted:
    "The account does not accept keys. Set storage_use_azuread = true, and give the login a data role.",
  AuthenticationFailed:
    "Check this machine's clock, and that storage_access_key or ARM_ACCESS_KEY, if set, is a key of this account.",
  InvalidAuthenticationInfo: "Check that tenant_id is the tenant of the storage account.",
  PathConflict: "A file is in the way. Move it, or correct the path.",
};

export function storageFault(reply: AzureReply, purpose: Purpose, name: string, caller: string): Fault {
  const [verb, needs] = PURPOSES[purpose];
  const usual =
    reply.status === 403 ? `${caller} needs ${needs}.` : reply.status >= 429 ? "Run it again." : "";
  const advice = ADVICE[codeOf(reply)] ?? usual;
  return new Fault(`Cannot ${verb} ${name}`, `${answerOf(reply)} ${advice}`.trim(), {
    at: [purpose === "setAcl" ? "grants" : "subject"],
  });
}

export function unintelligible(name: string, found: string): Fault {
  return new Fault(
    `The reply about ${name} is not from Data Lake Storage`,
    `${found}. Check storage_endpoint, and any proxy.`,
  );
}
