import * as z from "zod";
import { denied, invalid, missing } from "../errors.ts";
import type { Caller, Grantee, Principal } from "../identity/directory.ts";
import type { State } from "../state.ts";
import { owns, presides, refusalToAlter } from "./authority.ts";
import { type Grants, inheritance, type Securable } from "./metastore.ts";
import { ALL, BEYOND_ALL, securableTypes, urlType } from "./securable-types.ts";

const privilegeList = z.array(z.string()).nullish();
const changeShape = z.object({
  principal: z.string().nullish(),
  principal_id: z.union([z.bigint(), z.string()]).nullish(),
  add: privilegeList,
  remove: privilegeList,
});
export const grantsRequest = z.object({
  changes: z.array(changeShape).default([]),
  omit_permissions_in_response: z.boolean().default(false),
});
type RequestedChange = z.infer<typeof changeShape>;

interface Change {
  readonly grantee: Grantee;
  readonly add: readonly string[];
  readonly remove: readonly string[];
}

export function writeGrants(
  state: State,
  caller: Caller,
  securable: Securable,
  changes: readonly RequestedChange[],
): void {
  const refusal = refusalToAlter(caller, securable);
  if (refusal) throw refusal;
  if (securable.kind === "share" && changes.length === 0)
    throw invalid("Missing required field: permissions_diff");

  const grants = new Map(securable.grants.current);
  const commit = (): void => securable.grants.write(grants, state.switches.get("staleReads"));
  try {
    for (const change of changes) apply(grants, checked(state, caller, securable, change));
  } catch (error) {
    if (!state.switches.get("atomicChanges")) commit();
    throw error;
  }
  commit();
}

export function setPrivileges(grants: Grants, grantee: Grantee, privileges: readonly string[]): void {
  if (privileges.length > 0) grants.set(grantee, new Set(privileges.toSorted()));
  else grants.delete(grantee);
}

/** Removals come first. Removing ALL_PRIVILEGES takes all that it implies, even where it was not held. */
function apply(grants: Grants, { grantee, add, remove }: Change): void {
  const kept = [...(grants.get(grantee) ?? [])].filter(
    (privilege) => !remove.includes(privilege) && (!remove.includes(ALL) || BEYOND_ALL.has(privilege)),
  );
  setPrivileges(grants, grantee, [...kept, ...add]);
}

function checked(state: State, caller: Caller, securable: Securable, change: RequestedChange): Change {
  const grantee = granteeOf(state, caller, securable, change);
  const add = (change.add ?? []).map((privilege) => storedName(state, securable, privilege));
  const remove = (change.remove ?? []).map((privilege) => storedName(state, securable, privilege));
  if (add.some((privilege) => remove.includes(privilege))) {
    throw invalid(`Duplicate privileges to add and delete for principal ${grantee.name}.`);
  }
  const catalog = inheritance(securable).at(-1) ?? securable;
  if (add.includes("EXTERNAL_USE_SCHEMA") && !owns(caller, catalog)) {
    throw denied(`Only the owner of Catalog '${catalog.name}' can grant EXTERNAL USE SCHEMA.`);
  }
  return { grantee, add, remove };
}

function granteeOf(state: State, caller: Caller, securable: Securable, change: RequestedChange): Grantee {
  const { principal: name, principal_id: id } = change;
  const adds = Boolean(change.add?.length);
  if (id) {
    if (name || adds) throw invalid("principal_id is only for removing privileges, in place of principal.");
    const holder = [...securable.grants.current.keys()].find((grantee) => grantee.id === String(id));
    // Revoking what is not held succeeds.
    return holder ?? { id: String(id), name: "", deleted: true };
  }
  if (!name) throw invalid("Missing required field: principal");

  if (securable.kind === "share") {
    const recipient = state.metastore.get("recipient", name, "UpdateSharePermissions");
    if (adds && !presides(caller, recipient))
      throw denied(`User is not an owner of Recipient '${recipient.name}'.`);
    return recipient;
  }
  return accountPrincipal(state, name);
}

/** Unity Catalog knows the account's principals, and so no workspace-local group. */
export function accountPrincipal({ directory }: State, name: string): Principal {
  const principal = directory.find(name);
  if (principal && principal.reach !== "workspace") return principal;
  throw missing(`Could not find principal with name ${name}`, "PRINCIPAL_DOES_NOT_EXIST");
}

function storedName({ metastore, switches }: State, { kind, name }: Securable, sent: string): string {
  const spelt = (switches.get("lowerCasePrivileges") ? sent.toUpperCase() : sent).replaceAll(" ", "_");
  const rewritten = metastore.rewrites.get(`${kind} ${spelt}`);
  if (rewritten && switches.get("privilegeRewrites")) return rewritten;
  if (securableTypes[kind].privileges?.includes(spelt) ?? /^[A-Z_]+$/.test(spelt)) return spelt;
  const entity = `${name}:${urlType(kind).toUpperCase()}/${kind.toUpperCase()}_STANDARD`;
  throw invalid(
    `Privilege ${spelt.replaceAll("_", " ")} is not applicable to this entity [${entity}]. ` +
      "If this seems unexpected, please check the privilege version of the metastore in use [1.0].",
  );
}
