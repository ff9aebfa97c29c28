import { ApiError, lacksCall } from "../../connect/databricks/errors.ts";
import { Fault, MissingGrantee } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import { securableName } from "./describe.ts";
import { spellingOf } from "./model.ts";
import type { Securable } from "./securables.ts";
import type { Patch } from "./steps.ts";

/** A 404 also means an unknown principal, a workspace with no metastore, or a call that is not there. */
function isMissingSecurable(error: ApiError): boolean {
  if (isAboutPrincipal(error) || hasNoMetastore(error) || lacksCall(error)) return false;
  const saysSo = /does not exist/i.test(error.reason);
  return error.status === 404 ? error.code !== "" || saysSo : error.status === 400 && saysSo;
}

export function isAboutPrincipal({ code, reason }: ApiError): boolean {
  return (
    code === "PRINCIPAL_DOES_NOT_EXIST" ||
    /could not find principal|^principal\b.*does not exist/i.test(reason)
  );
}

function hasNoMetastore({ code, reason }: ApiError): boolean {
  return code === "METASTORE_DOES_NOT_EXIST" || /no metastore assigned/i.test(reason);
}

function missingSecurable(securable: Securable, cause: ApiError): Fault {
  return new Fault(
    `There is no ${securableName(securable)}`,
    `Databricks says: ${cause.reason} Check the name. If this run creates it, refer to it or add depends_on.`,
    { kind: "missing-object", at: ["subject"], cause },
  );
}

export function otherMetastore(declared: Securable, assigned: Securable): Fault {
  return new Fault(
    `This workspace does not use ${securableName(declared)}`,
    `It uses ${securableName(assigned)}. Correct the id, or connect to a workspace of that metastore.`,
    { at: ["subject"] },
  );
}

/** Rewords a refusal to read or to change a securable's grants. Any other error stays as it is. */
export function refusalFault(cause: unknown, action: "read" | "change", securable: Securable): unknown {
  if (!(cause instanceof ApiError)) return cause;
  if (hasNoMetastore(cause)) {
    const detail = `Databricks says: ${cause.reason} Assign one to it, or connect to another workspace.`;
    return new Fault("This workspace has no metastore", detail, { kind: "unreachable", cause });
  }
  if (isMissingSecurable(cause)) return missingSecurable(securable, cause);
  const advice = cause.status === 403 ? `\n${rightsNeeded(securable)}` : "";
  return new Fault(`Cannot ${action} the grants on ${securableName(securable)}`, cause.detail + advice, {
    at: [action === "read" ? "subject" : "grants"],
    cause,
  });
}

function rightsNeeded({ type }: Securable): string {
  if (type === "metastore") return "The operator must be a metastore admin.";
  if (type === "share") {
    return "The operator must own the share, or hold USE_SHARE and SET_SHARE_PERMISSION. To grant, it must own the recipient.";
  }
  return "The operator must own it or a container of it, or hold MANAGE with USE_CATALOG and USE_SCHEMA on the way.";
}

/** The principal of a request that the server says it does not know. It names that one in prose. */
export function unknownGrantee(error: unknown, { changes }: Patch): Ref | undefined {
  if (!(error instanceof ApiError)) return undefined;
  const named = changes
    .map(({ to }) => to)
    .filter((to) => error.reason.toLowerCase().includes(spellingOf(to).toLowerCase()))
    .sort((a, b) => spellingOf(b).length - spellingOf(a).length);
  if (/^recipient\b.*does not exist/i.test(error.reason))
    return named.find(({ kind }) => kind === "recipient");
  if (!isAboutPrincipal(error)) return undefined;
  const exact = named.find((to) => error.reason.replace(/\.$/, "").endsWith(` ${spellingOf(to)}`));
  return exact ?? named[0] ?? changes[0]?.to;
}

export function missingGrantee(grantee: Ref, securable: Securable): MissingGrantee {
  const name = spellingOf(grantee);
  const known =
    grantee.kind === "recipient"
      ? "A share is granted to recipients, by their names."
      : "It knows users by e-mail address, service principals by application id, and account groups by their " +
        "exact names. It does not know workspace-local groups.";
  return new MissingGrantee(name, `Nothing was granted to it on ${securableName(securable)}. ${known}`, {
    summary: `Unity Catalog does not know ${name}`,
    at: ["grantee"],
  });
}

export function workspaceLocalGroup(group: Ref, securable: Securable): Fault {
  return new Fault(
    `${spellingOf(group)} is a workspace-local group`,
    `Unity Catalog knows only account groups, so it can hold nothing on ${securableName(securable)}. ` +
      'Grant to an account group with the same members, or to "account users" for everyone.',
    { at: ["grantee"] },
  );
}
