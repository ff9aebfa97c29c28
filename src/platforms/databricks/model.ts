import { type Fact, type Ref, ref } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import { OBJECT_TYPES, type ObjectType, SEGMENTS, type Segment } from "./object-types.ts";

/** A workspace object. Its unit is its Terraform id, `/<segment>/<id>`. */
export interface WorkspaceObject {
  readonly segment: Segment;
  readonly id: string;
}

/** A level that a folder, or the root of a type, passes down. */
export interface Inherited {
  readonly to: Ref;
  readonly level: string;
  readonly from: readonly string[];
}

/** What a read learns beside the direct entries, which are the facts. */
export interface AclContext {
  readonly object: WorkspaceObject;
  readonly inherited: readonly Inherited[];
  /** The logins that are known to be service principals. */
  readonly applications: ReadonlySet<string>;
  /** It is `/Shared`, whose permissions nobody can change. */
  readonly isShared?: boolean;
}

/** Groups that differ in case are different groups. */
export function group(name: string): Ref {
  return ref("group", name);
}

/** A user or a service principal. The server takes either as a user, in any case, so they are one kind here. */
export function login(name: string): Ref {
  return ref("login", name.toLowerCase());
}

export const ADMINS = group("admins");

export function spellingOf({ path: [name = ""] }: Ref): string {
  return name;
}

export function objectRef({ segment, id }: WorkspaceObject): Ref {
  return ref(segment, id);
}

export function typeOf({ segment }: { readonly segment: Segment }): ObjectType {
  return OBJECT_TYPES[segment];
}

export function formatId({ segment, id }: WorkspaceObject): string {
  return `/${segment}/${id}`;
}

export function parseId(text: string): WorkspaceObject | undefined {
  const [, given = "", id] = /^\/?(.+)\/([^/]+)$/.exec(text.trim()) ?? [];
  const segment = SEGMENTS.find((each) => each === given || OBJECT_TYPES[each].formerly?.includes(given));
  return segment && id ? { segment, id } : undefined;
}

export function isAuthorization({ segment, id }: WorkspaceObject, of: "tokens" | "passwords"): boolean {
  return segment === "authorization" && id === of;
}

/** Admins manage everything whatever the list says. Only their use of passwords is an entry like any other. */
export function isBuiltIn(object: WorkspaceObject, { to }: Pick<Fact, "to">): boolean {
  return to.key === ADMINS.key && !isAuthorization(object, "passwords");
}

export type Acl = Snapshot<AclContext>;
