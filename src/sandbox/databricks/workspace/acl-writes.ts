import * as z from "zod";
import { ApiError, denied, invalid, missing } from "../errors.ts";
import type { Caller, Directory, Principal } from "../identity/directory.ts";
import type { State } from "../state.ts";
import { MANAGE, OWNER } from "./object-types.ts";
import { type Acl, maySee, ownerOf, type WorkspaceObject } from "./workspace.ts";

const optionalText = z.string().nullish();
const entryShape = z.object({
  user_name: optionalText,
  group_name: optionalText,
  service_principal_name: optionalText,
  permission_level: optionalText,
});
export const aclRequest = z.object({ access_control_list: z.array(entryShape).default([]) });
type Entry = z.infer<typeof entryShape>;

export interface AclWrite {
  readonly caller: Caller;
  readonly object: WorkspaceObject;
  readonly method: "PUT" | "PATCH";
  readonly entries: readonly Entry[];
}

/** Applies a whole request or none of it. Nothing here protects the caller's own access. */
export function writeAcl(state: State, write: AclWrite): void {
  const { object } = write;
  if (object === state.workspace.shared) {
    throw new ApiError(500, "INTERNAL_ERROR", `Cannot modify permissions of directory ${object.id}`);
  }
  const requested = requestedAcl(state, write);
  const acl = write.method === "PUT" ? requested : patched(state, object, requested);
  if (object.levels.includes(OWNER)) settleOwner(state, write, acl);

  const { pinned, creator } = object;
  if (pinned && !pinned.deleted && acl.get(pinned) !== MANAGE) {
    throw invalid(`Cannot remove ${pinned.name}'s ${MANAGE} permission on ${object.id}`);
  }
  if (object.type === "clusters" && creator && state.switches.get("creatorKeepsManage"))
    acl.set(creator, MANAGE);
  storeAcl(state, object, acl, state.switches.get("staleReads"));
}

/** Whoever loses the use of tokens loses the tokens too, at once and for good. */
export function storeAcl(state: State, object: WorkspaceObject, acl: Acl, staleReads = 0): void {
  object.acl.write(acl, staleReads);
  if (object === state.workspace.tokens) {
    state.credentials.deletePersonalTokens((holder) => maySee(state.directory.asCaller(holder), object));
  }
}

function requestedAcl(state: State, { object, entries }: AclWrite): Map<Principal, string> {
  const acl = new Map<Principal, string>();
  for (const entry of entries) {
    const principal = principalOf(state.directory, entry);
    const level = entry.permission_level;
    if (!level) throw invalid("Missing required field: permission_level");
    if (!object.levels.includes(level))
      throw invalid(`Permission level ${level} is not valid for ${object.label}`);
    if (object === state.workspace.tokens && level === MANAGE && principal !== state.directory.admins) {
      throw invalid(`Only the admins group can have ${MANAGE} on tokens`);
    }
    if ((acl.get(principal) ?? level) !== level && state.switches.get("repeatedPrincipal") === "refused") {
      throw invalid(`The permissions for ${principal.name} are ambiguous`);
    }
    acl.set(principal, level);
  }
  return acl;
}

function principalOf(directory: Directory, entry: Entry): Principal {
  const { user_name: user, group_name: group, service_principal_name: application } = entry;
  const [name, ...others] = [user, group, application].filter(Boolean);
  if (!name || others.length > 0) {
    throw invalid("Exactly one of user_name, group_name and service_principal_name must be given");
  }
  // A service principal may be sent as a user, but not the other way round.
  const found = group ? directory.group(name) : directory.login(name);
  if (found && found.reach !== "account" && !(application && found.kind === "user")) return found;
  const field = group ? "GroupName" : user ? "UserName" : "ServicePrincipalName";
  throw missing(`Principal: ${field}(${name}) does not exist`);
}

function patched(
  { switches }: State,
  { acl, levels }: WorkspaceObject,
  requested: Acl,
): Map<Principal, string> {
  const merged = new Map([...acl.current].filter(([principal]) => !principal.deleted));
  for (const [principal, level] of requested) {
    const lowers = levels.indexOf(level) < levels.indexOf(merged.get(principal) ?? level);
    if (!lowers || switches.get("patchLowersLevel")) merged.set(principal, level);
  }
  return merged;
}

function settleOwner({ switches }: State, { caller, object }: AclWrite, acl: Map<Principal, string>): void {
  const before = ownerOf(object.acl.current);
  const [owner, ...rivals] = [...acl.keys()].filter((principal) => acl.get(principal) === OWNER);
  if (!owner && object.type === "sql/warehouses") {
    if (!before) {
      throw invalid(
        `PUT requests for warehouse ${object.id} with no existing owner must provide a new owner.`,
      );
    }
    acl.set(before, OWNER);
    return;
  }
  const noun = object.label.replace(/s$/, "");
  if (!owner || rivals.length > 0) throw invalid(`The ${noun} must have exactly one owner.`);
  if (owner.kind === "group") throw invalid(`A group cannot be the owner of a ${noun}.`);

  const takesIt = owner === caller.principal;
  if (owner === before || (!before && takesIt)) return;
  if (!caller.isAdmin) throw denied(`Only admins can change ${noun} owners`);
  if (object.type === "jobs" && !takesIt && switches.get("restrictWorkspaceAdmins")) {
    throw denied("Workspace admins can only change a job's owner to themselves");
  }
}
