import type { Caller, Principal, PrincipalKind } from "../identity/directory.ts";
import type { State } from "../state.ts";
import { type Api, bodyOf, json, unlessEmpty } from "../wire.ts";
import { aclRequest, writeAcl } from "./acl-writes.ts";
import { MANAGE, objectTypes, type Segment, segments } from "./object-types.ts";
import { absent, lacks } from "./refusals.ts";
import { type Acl, isRoot, lineage, mayManage, maySee, type WorkspaceObject } from "./workspace.ts";

const NAME_FIELDS: Readonly<Record<PrincipalKind, string>> = {
  user: "user_name",
  group: "group_name",
  "service-principal": "service_principal_name",
};

interface Permission {
  readonly permission_level: string;
  readonly inherited: boolean;
  readonly inherited_from_object?: readonly string[];
}

export function permissionRoutes(api: Api, state: State): void {
  for (const type of segments) {
    const { alias } = objectTypes[type];
    for (const segment of alias ? [type, alias] : [type]) typeRoutes(api, state, type, segment);
  }
}

function typeRoutes(api: Api, state: State, type: Segment, segment: string): void {
  const path = `/api/2.0/permissions/${segment}/:id` as const;

  api.get(path, (call) => {
    const object = managed(state, call.var.caller, type, call.req.param("id"));
    return json(describe(state, object, object.acl.read()));
  });

  for (const method of ["PUT", "PATCH"] as const) {
    api.on(method, path, async (call) => {
      const { access_control_list: entries } = await bodyOf(call, aclRequest);
      const { caller } = call.var;
      const object = managed(state, caller, type, call.req.param("id"));
      if (object.life !== "live") throw absent(type, object.id, object);
      writeAcl(state, { caller, object, method, entries });
      return json(describe(state, object, object.acl.current));
    });
  }

  api.get(`${path}/permissionLevels`, (call) => {
    const id = call.req.param("id");
    const object = state.workspace.byId(type, id);
    if (object?.life !== "live") throw absent(type, id, object);
    if (!maySee(call.var.caller, object)) throw lacks(call.var.caller, "View", object);
    return json({ permission_levels: object.levels.map((level) => ({ permission_level: level })) });
  });
}

/** Even reading an object's permissions takes the right to manage it. */
function managed({ workspace, switches }: State, caller: Caller, type: Segment, id: string): WorkspaceObject {
  const object = workspace.byId(type, id);
  if (!object) throw absent(type, id);
  const readable = object.life === "live" || (object.life === "deleted" && switches.get("aclOutlivesObject"));
  // A job denies those who could not manage it even after it is gone.
  if ((readable || type === "jobs") && !mayManage(caller, object)) throw lacks(caller, "Manage", object);
  if (!readable) throw absent(type, id, object);
  return object;
}

function describe({ directory, listings }: State, object: WorkspaceObject, direct: Acl): object {
  const held = new Map<Principal, Permission[]>();
  const add = (principal: Principal, level: string, from?: string): void => {
    if (principal.deleted) return;
    const source = from ? { inherited: true, inherited_from_object: [from] } : { inherited: false };
    held.set(principal, [...(held.get(principal) ?? []), { permission_level: level, ...source }]);
  };

  for (const [principal, level] of direct) add(principal, level);
  for (const folder of lineage(object).slice(1)) {
    const from = `/${folder.type}/${isRoot(folder) ? "" : folder.id}`;
    for (const [principal, level] of folder.acl.current) add(principal, level, from);
  }
  if (!object.parent && !isRoot(object)) {
    add(directory.admins, object.levels.includes(MANAGE) ? MANAGE : "CAN_USE", `/${object.type}/`);
  }

  const entries = listings.allPrincipals([...held]).map(([{ kind, name, displayName }, permissions]) => ({
    [NAME_FIELDS[kind]]: name,
    display_name: kind === "group" ? undefined : displayName,
    all_permissions: permissions,
  }));
  return {
    object_id: `/${object.type}/${object.fileId}`,
    object_type: object.label,
    access_control_list: unlessEmpty(entries),
  };
}
