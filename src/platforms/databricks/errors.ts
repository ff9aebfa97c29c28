import { ApiError, lacksCall } from "../../connect/databricks/errors.ts";
import { Fault, MissingGrantee } from "../../engine/fault.ts";
import { sharedFault } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { isAuthorization, objectRef, typeOf, type WorkspaceObject } from "./model.ts";
import { MANAGE, OWNER } from "./object-types.ts";
import type { Named } from "./wire.ts";

const UNKNOWN_PRINCIPAL = /Principal: \w+Name\(.*\) does not exist/s;
const UNKNOWN = /(does not|doesn't) exist|not found|not find/i;
const PINNED = /Cannot remove (.+)'s (\w+) permission/s;

const HINTS: Readonly<Record<string, string>> = {
  Group:
    "Group names are case-sensitive, and an account's group must be added to the workspace. Everybody is `users`.",
  User: "An account's user must be added to the workspace.",
  "Service principal": "A service principal goes by its application id, and must be added to the workspace.",
};

/** Jobs and clusters report absence as a bad request, and an unknown principal is a 404 too. */
export function meansAbsent(error: unknown): error is ApiError {
  if (!(error instanceof ApiError) || UNKNOWN_PRINCIPAL.test(error.reason) || lacksCall(error)) return false;
  // A 404 without the service's code for it comes from a proxy, or from a host that lacks the API.
  if (error.status === 404 && /^(RESOURCE_DOES_NOT_EXIST|NOT_FOUND)$/.test(error.code)) return true;
  const ofObject = /^(?!.*(user|group|principal))(.*(does not|doesn't) exist|.*terminated or unpinned)/is;
  return (error.status === 400 || error.status === 404) && ofObject.test(error.reason);
}

export function isDenial(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status === 403;
}

/** The entry that a refusal says cannot be removed. */
export function pinnedBy(error: unknown): { readonly name: string; readonly level: string } | undefined {
  const [, name, level] = (error instanceof ApiError && PINNED.exec(error.reason)) || [];
  return name && level ? { name, level } : undefined;
}

export function absentFault(object: WorkspaceObject, reason: string): Fault {
  const advice = isAuthorization(object, "tokens")
    ? "Token permissions exist only once the workspace has a token. Create one."
    : "Check the id or the path. If this run creates the object, refer to its resource.";
  return new Fault(`Cannot find ${nameOf(objectRef(object))}`, `Databricks said: ${reason}\n${advice}`, {
    kind: "missing-object",
    at: ["subject"],
  });
}

export function ownerlessFault(object: WorkspaceObject): Fault {
  return new Fault(
    `Nobody owns ${nameOf(objectRef(object))}`,
    `Databricks accepts no change without an owner, and Grantwise chooses none. Declare one, with ${OWNER}.`,
    { at: ["grants"] },
  );
}

/** The same sentence for all objects of a type, as there may be thousands. */
export function hiddenFrom(object: WorkspaceObject): string {
  const what = object.segment === "authorization" ? object.id : `at least one ${typeOf(object).noun}`;
  return `The permissions of ${what} are hidden from the operator. Only who manages an object can read them.`;
}

export function readFault(error: unknown, object: WorkspaceObject): unknown {
  if (!isDenial(error)) return error;
  return new Fault(
    `Cannot read the permissions of ${nameOf(objectRef(object))}`,
    `Databricks said: ${error.reason}\nEven reading them takes ${MANAGE}. Ask the owner or a workspace admin for it.`,
    { at: ["subject"], cause: error },
  );
}

export function missingGrantee(entry: Named, outcome: string = ""): Fault {
  const [kind, name] = kindAndName(entry);
  return new MissingGrantee(`${kind} ${JSON.stringify(name)}`, outcome + HINTS[kind], { at: ["grants"] });
}

function kindAndName({ group_name, user_name, service_principal_name = "" }: Named): [string, string] {
  if (group_name) return ["Group", group_name];
  return user_name ? ["User", user_name] : ["Service principal", service_principal_name];
}

/** The one of `sent` that a refusal says is unknown. Its status and code are those of a missing object. */
export function unknownGrantee(error: unknown, sent: readonly Named[]): Named | undefined {
  if (!(error instanceof ApiError) || !UNKNOWN.test(error.reason)) return undefined;
  const words = (text: string): string => ` ${text.replace(/[()'"`]|\.$/g, " ")} `;
  const nameIn = (entry: Named): string => kindAndName(entry)[1];
  const isMentioned = (entry: Named): boolean => words(error.reason).includes(words(nameIn(entry)));
  return sent.filter(isMentioned).sort((a, b) => nameIn(b).length - nameIn(a).length)[0];
}

export function writeFault(error: unknown, object: WorkspaceObject): unknown {
  if (!(error instanceof ApiError)) return error;
  const { reason } = error;
  const what = nameOf(objectRef(object));
  if (/Cannot modify permissions of directory/.test(reason)) return sharedFault();
  if (/no existing owner/.test(reason)) return ownerlessFault(object);
  const advice = PINNED.test(reason)
    ? "That entry is fixed: declare it as it is, or leave it out."
    : /owner/i.test(reason) && !/contact the owner/.test(reason)
      ? `Only a workspace admin can change an owner. Leave ${OWNER} out to keep the present one.`
      : "Check the entries and the operator's rights.";
  return new Fault(`Databricks refused the permissions of ${what}`, `${error.detail}\n${advice}`, {
    at: ["grants"],
    cause: error,
  });
}
