import { posix } from "node:path";
import type { Caller, Directory, Principal } from "../identity/directory.ts";
import { Replicated } from "../replicated.ts";
import { MANAGE, OWNER, objectTypes, type Segment, segments } from "./object-types.ts";

/** Direct entries: one level for each principal. */
export type Acl = ReadonlyMap<Principal, string>;

export interface WorkspaceObject {
  readonly type: Segment;
  readonly id: string;
  /** Its number in the folder tree, which for a dashboard is not its id. */
  readonly fileId: string;
  /** For an object in the folder tree, its path. */
  readonly name: string;
  readonly label: string;
  readonly levels: readonly string[];
  readonly parent: WorkspaceObject | undefined;
  readonly children: Set<WorkspaceObject>;
  readonly creator: Principal | undefined;
  readonly runAs: Principal | undefined;
  /** Whose CAN_MANAGE no write may take away. */
  readonly pinned: Principal | undefined;
  readonly acl: Replicated<Acl>;
  life: "live" | "deleted" | "purged";
}

export interface NewObject {
  readonly type: Segment;
  readonly id?: string;
  readonly name?: string;
  readonly creator?: Principal;
  readonly runAs?: Principal;
  readonly pinned?: Principal;
}

/** The workspace's objects. A deleted one stays known by its id, since the service remembers it too. */
export class Workspace {
  readonly tokens: WorkspaceObject;
  readonly shared: WorkspaceObject;
  readonly #byType = new Map(segments.map((type) => [type, new Map<string, WorkspaceObject>()]));
  readonly #byPath = new Map<string, WorkspaceObject>();
  readonly #nextId: () => string;

  constructor({ admins, users }: Directory, nextId: () => string) {
    this.#nextId = nextId;
    this.add({ type: "directories", id: "0", name: "/", pinned: admins });
    this.add({ type: "registered-models", id: "root", pinned: admins });
    this.shared = this.add({ type: "directories", name: "/Shared", pinned: users });
    this.tokens = this.add({ type: "authorization", id: "tokens", pinned: admins });
    this.tokens.acl.write(new Map(this.tokens.acl.current).set(users, "CAN_USE"));
    this.add({ type: "authorization", id: "passwords" }).acl.write(new Map([[admins, "CAN_USE"]]));
  }

  /** Creates missing folders on the way. The creator becomes the owner, or else a manager. */
  add({ type, creator, runAs, pinned, ...given }: NewObject): WorkspaceObject {
    const { inTree, label } = objectTypes[type];
    const id = given.id ?? this.#nextId();
    const name = given.name ?? (inTree ? `/${id}` : id);
    if (this.byId(type, id)?.life === "live" || (inTree && this.#byPath.has(name))) {
      throw new Error(`The ${label} "${name}" already exists.`);
    }
    const levels = type === "authorization" && id === "passwords" ? ["CAN_USE"] : objectTypes[type].levels;
    const acl = new Map<Principal, string>();
    if (creator && levels.includes(MANAGE)) acl.set(creator, levels.includes(OWNER) ? OWNER : MANAGE);
    if (pinned) acl.set(pinned, MANAGE);
    const object: WorkspaceObject = {
      type,
      id,
      fileId: type === "dashboards" ? this.#nextId() : id,
      name,
      label: type === "authorization" ? id : label,
      levels,
      parent: inTree ? this.#folderOf(name) : this.byId(type, "root"),
      children: new Set(),
      creator,
      runAs,
      pinned,
      acl: new Replicated<Acl>(acl),
      life: "live",
    };
    this.#byType.get(type)?.set(id, object);
    if (inTree) this.#byPath.set(name, object);
    object.parent?.children.add(object);
    return object;
  }

  delete(object: WorkspaceObject, life: "deleted" | "purged" = "deleted"): void {
    for (const child of object.children) this.delete(child, life);
    object.life = life;
    object.parent?.children.delete(object);
    if (this.#byPath.get(object.name) === object) this.#byPath.delete(object.name);
  }

  byId(type: Segment, id: string): WorkspaceObject | undefined {
    return this.#byType.get(type)?.get(id);
  }

  byPath(path: string): WorkspaceObject | undefined {
    return this.#byPath.get(plainPath(path));
  }

  live(type: Segment): WorkspaceObject[] {
    const objects = [...(this.#byType.get(type)?.values() ?? [])];
    return objects.filter((object) => object.life === "live" && !isRoot(object));
  }

  #folderOf(path: string): WorkspaceObject | undefined {
    if (!path.startsWith("/")) throw new Error(`The path "${path}" does not start with a slash.`);
    if (path === "/") return undefined;
    const folder = posix.dirname(path);
    return this.#byPath.get(folder) ?? this.add({ type: "directories", name: folder });
  }
}

/** `/Workspace/a` is another spelling of `/a`. */
export function plainPath(path: string): string {
  return path.replace(/^\/Workspace(?=\/|$)/, "").replace(/\/$/, "") || "/";
}

/** A root has the admins' entry as its own. Every other object inherits it. */
export function isRoot({ type, id }: WorkspaceObject): boolean {
  return (
    type === "authorization" ||
    (type === "registered-models" && id === "root") ||
    (type === "directories" && id === "0")
  );
}

/** The object, then the folders around it, innermost first. */
export function lineage(object: WorkspaceObject): WorkspaceObject[] {
  return object.parent ? [object, ...lineage(object.parent)] : [object];
}

export function ownerOf(acl: Acl): Principal | undefined {
  for (const [principal, level] of acl) if (level === OWNER && !principal.deleted) return principal;
  return undefined;
}

export function mayManage(caller: Caller, object: WorkspaceObject): boolean {
  return holds(caller, object, (level) => level === MANAGE || level === OWNER);
}

export function maySee(caller: Caller, object: WorkspaceObject): boolean {
  return holds(caller, object, () => true);
}

function holds(caller: Caller, object: WorkspaceObject, suffices: (level: string) => boolean): boolean {
  if (caller.isAdmin) return true;
  for (const { acl } of lineage(object)) {
    for (const identity of caller.identities) {
      const level = acl.current.get(identity);
      if (level && suffices(level)) return true;
    }
  }
  return false;
}
