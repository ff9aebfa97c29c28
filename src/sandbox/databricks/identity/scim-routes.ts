import { denied, invalid, missing } from "../errors.ts";
import type { State } from "../state.ts";
import { type Api, type Call, integerParameter, json, unlessEmpty } from "../wire.ts";
import type { Principal, PrincipalKind, Reach } from "./directory.ts";

const COLLECTIONS = {
  user: { path: "Users", nameField: "userName" },
  "service-principal": { path: "ServicePrincipals", nameField: "applicationId" },
  group: { path: "Groups", nameField: "displayName" },
} as const satisfies Record<PrincipalKind, object>;

/** A workspace's directory, or its account's, which a workspace admin can read on the same host. */
interface Side {
  readonly base: string;
  readonly hides: Reach;
}
const WORKSPACE: Side = { base: "/api/2.0/preview/scim/v2", hides: "account" };
const ACCOUNT: Side = { base: "/api/2.0/account/scim/v2", hides: "workspace" };

type ScimRecord = Record<string, unknown>;

export function scimRoutes(api: Api, state: State): void {
  api.get(`${WORKSPACE.base}/Me`, (call) => {
    const { principal, identities } = call.var.caller;
    const groups = state.switches.get("meListsAllGroups")
      ? [...identities].filter((identity) => identity !== principal)
      : known(principal.groups, WORKSPACE);
    const me = { ...summary(principal), userName: principal.name, groups: memberships(principal, groups) };
    return json(selected(call, me));
  });

  api.use(`${ACCOUNT.base}/*`, (call, next) => {
    if (!call.var.caller.isAdmin) throw denied("This API is only accessible by admins.");
    return next();
  });

  for (const side of [WORKSPACE, ACCOUNT]) {
    for (const kind of Object.keys(COLLECTIONS) as PrincipalKind[]) collectionRoutes(api, state, side, kind);
  }
}

function collectionRoutes(api: Api, { directory, switches }: State, side: Side, kind: PrincipalKind): void {
  const path = `${side.base}/${COLLECTIONS[kind].path}`;
  // A non-admin sees names and ids, but not who is in which group.
  const shown = (call: Call, principal: Principal): ScimRecord =>
    selected(call, call.var.caller.isAdmin ? details(principal, side) : summary(principal));

  api.get(path, (call) => {
    const matching = known(directory.all(kind), side).filter(parseFilter(call.req.query("filter")));
    const startIndex = Math.max(1, integerParameter(call, "startIndex") ?? 1);
    const most = switches.get("pages") === "short" ? 2 : 10_000;
    const count = Math.max(0, Math.min(integerParameter(call, "count") ?? most, most));
    const page = matching.slice(startIndex - 1, startIndex - 1 + count);
    return json({
      schemas: ["urn:ietf:params:scim:api:messages:2.0:ListResponse"],
      totalResults: matching.length,
      startIndex,
      itemsPerPage: page.length,
      Resources: unlessEmpty(page.map((principal) => shown(call, principal))),
    });
  });

  api.get(`${path}/:id`, (call) => {
    if (!call.var.caller.isAdmin) throw denied("This API is only accessible by admins.");
    const id = call.req.param("id");
    const principal = known(directory.all(kind), side).find((candidate) => candidate.id === id);
    if (!principal) throw missing(`No ${kind} with id ${id} was found.`);
    return json(shown(call, principal));
  });
}

function known(principals: Iterable<Principal>, side: Side): Principal[] {
  return [...principals].filter((principal) => principal.reach !== side.hides);
}

function summary({ id, kind, name, displayName }: Principal): ScimRecord {
  return { id, displayName, [COLLECTIONS[kind].nameField]: name };
}

function details(principal: Principal, side: Side): ScimRecord {
  const groups = memberships(principal, known(principal.groups, side));
  if (principal.kind !== "group") return { ...summary(principal), active: true, groups };
  return {
    ...summary(principal),
    meta: { resourceType: principal.reach === "workspace" ? "WorkspaceGroup" : "Group" },
    members: unlessEmpty(known(principal.members, side).map(reference)),
    groups,
  };
}

function memberships(member: Principal, groups: readonly Principal[]): readonly ScimRecord[] | undefined {
  return unlessEmpty(
    groups.map((group) => ({ ...reference(group), type: member.groups.has(group) ? "direct" : "indirect" })),
  );
}

function reference({ id, kind, displayName }: Principal): ScimRecord {
  return { display: displayName, value: id, $ref: `${COLLECTIONS[kind].path}/${id}` };
}

function selected(call: Call, record: ScimRecord): ScimRecord {
  const wanted = call.req.query("attributes")?.split(",");
  const excluded = call.req.query("excludedAttributes")?.split(",") ?? [];
  const isShown = (field: string): boolean => (wanted?.includes(field) ?? true) && !excluded.includes(field);
  return Object.fromEntries(Object.entries(record).filter(([field]) => field === "id" || isShown(field)));
}

/** SCIM's `eq` ignores case, so it finds both `Admins` and `admins`. */
function parseFilter(filter: string | undefined): (principal: Principal) => boolean {
  if (!filter) return () => true;
  const [, field, quoted, bare] = /^(\w+) eq (?:"((?:[^"\\]|\\.)*)"|([^\s"]+))$/.exec(filter) ?? [];
  const value = (quoted?.replaceAll(/\\(.)/g, "$1") ?? bare)?.toLowerCase();
  if (!field) throw invalid(`Unsupported filter: ${filter}`);
  return (principal) => String(summary(principal)[field] ?? "").toLowerCase() === value;
}
