import { invalid } from "../errors.ts";
import type { Grantee } from "../identity/directory.ts";
import type { PageRequest } from "../listings.ts";
import type { State } from "../state.ts";
import { type Api, bodyOf, type Call, integerParameter, json, unlessEmpty } from "../wire.ts";
import { refusalToInspect } from "./authority.ts";
import { accountPrincipal, grantsRequest, writeGrants } from "./grant-writes.ts";
import { inheritance, type Securable } from "./metastore.ts";
import { securableKinds, securableTypes, urlType } from "./securable-types.ts";

export const CATALOG_API = "/api/2.1/unity-catalog";
const SMALLEST_PAGE = 150;

type Row = readonly [Grantee, Iterable<string | object>];

/** One of the calls that read grants. */
interface Reading {
  readonly path: string;
  readonly field: string;
  readonly effective: boolean;
  paging(call: Call, securable: Securable): PageRequest;
}

const DIRECT = { field: "privilege_assignments", effective: false };
const READINGS: readonly Reading[] = [
  { ...DIRECT, path: "permissions/:type/:name", paging: optionalPages },
  { ...DIRECT, path: "shares/:name/permissions", paging: optionalPages },
  { ...DIRECT, path: "privilege-assignments/:type/:name", paging: alwaysPages },
  { ...DIRECT, path: "effective-permissions/:type/:name", effective: true, paging: optionalPages },
  {
    path: "effective-privilege-assignments/:type/:name",
    field: "effective_privilege_assignments",
    effective: true,
    paging: alwaysPages,
  },
];

export function grantRoutes(api: Api, state: State): void {
  for (const reading of READINGS)
    api.get(`${CATALOG_API}/${reading.path}`, (call) => read(state, call, reading));

  const writable = [`${CATALOG_API}/permissions/:type/:name`, `${CATALOG_API}/shares/:name/permissions`];
  api.on("PATCH", writable, async (call) => {
    const { changes, omit_permissions_in_response: omit } = await bodyOf(call, grantsRequest);
    const securable = addressed(state, call, "UpdatePermissions");
    writeGrants(state, call.var.caller, securable, changes);
    const rows = omit ? [] : [...securable.grants.current].filter(([grantee]) => !grantee.deleted);
    return json({ privilege_assignments: unlessEmpty(state.listings.allPrincipals(rows).map(assignment)) });
  });
}

function read(state: State, call: Call, { field, effective, paging }: Reading): Response {
  const securable = addressed(state, call, "GetPermissions");
  const request = paging(call, securable);
  const isVisible = visibleGrantees(state, call, securable);
  const isAsked = askedGrantees(state, call, securable, effective);
  const rows: Row[] = effective ? effectiveRows(securable) : [...securable.grants.read()];
  const shown = rows.filter(([grantee]) => isVisible(grantee) && isAsked(grantee));
  const { items, nextToken } = state.listings.pageOfPrincipals(shown, request);
  return json({ [field]: unlessEmpty(items.map(assignment)), next_page_token: nextToken });
}

function addressed({ metastore }: State, call: Call, action: string): Securable {
  const { type, name = "" } = call.req.param();
  if (type === undefined) return metastore.get("share", name, action);
  const kind = securableKinds.find((candidate) => candidate === type.toLowerCase());
  if (!kind || kind !== urlType(kind) || kind === "share") {
    throw invalid(`${type.toUpperCase()} is not a valid securable type`);
  }
  return metastore.get(kind, name, action);
}

/** A caller who may not see everyone's grants gets a shorter list, with no sign that it is one. */
function visibleGrantees(
  { switches }: State,
  call: Call,
  securable: Securable,
): (grantee: Grantee) => boolean {
  const { caller } = call.var;
  const refusal = refusalToInspect(caller, securable);
  if (!refusal) return () => true;
  const sight = switches.get("grantsForNonManager");
  if (sight === "forbidden" || securable.kind === "share") throw refusal;
  return among(sight === "own" ? [caller.principal] : caller.identities);
}

function askedGrantees(
  state: State,
  call: Call,
  securable: Securable,
  effective: boolean,
): (grantee: Grantee) => boolean {
  const name = call.req.query("principal");
  if (!name || securable.kind === "share") {
    const withDeleted = call.req.query("include_deleted_principals") === "true";
    return (grantee) => withDeleted || !grantee.deleted;
  }
  const principal = accountPrincipal(state, name);
  const withGroups = effective && state.switches.get("effectiveExpandsGroups");
  return among(withGroups ? state.directory.asCaller(principal).identities : [principal]);
}

function among(grantees: Iterable<Grantee>): (grantee: Grantee) => boolean {
  const set = new Set(grantees);
  return (grantee) => set.has(grantee);
}

/** Adds those of the containers' grants that mean something for this type. */
function effectiveRows(securable: Securable): Row[] {
  const applicable = securableTypes[securable.kind].privileges;
  const rows = new Map<Grantee, object[]>();
  for (const source of inheritance(securable)) {
    const direct = source === securable;
    const from = direct
      ? {}
      : { inherited_from_type: source.kind.toUpperCase(), inherited_from_name: source.name };
    for (const [grantee, privileges] of direct ? source.grants.read() : source.grants.current) {
      for (const privilege of privileges) {
        if (!direct && applicable && !applicable.includes(privilege)) continue;
        rows.set(grantee, [...(rows.get(grantee) ?? []), { privilege, ...from }]);
      }
    }
  }
  return [...rows];
}

function assignment([{ id, name, deleted }, privileges]: Row): object {
  const who = deleted ? { principal: "", principal_id: BigInt(id) } : { principal: name };
  return { ...who, privileges: [...privileges] };
}

function optionalPages(call: Call, securable: Securable): PageRequest {
  const size = integerParameter(call, "max_results");
  if (size && size < SMALLEST_PAGE && securable.kind !== "share") {
    throw invalid(`max_results must be 0, or at least ${SMALLEST_PAGE}: ${size}`);
  }
  return { size, token: call.req.query("page_token") };
}

function alwaysPages(call: Call): PageRequest {
  return { size: integerParameter(call, "page_size") ?? 0, token: call.req.query("page_token") };
}
