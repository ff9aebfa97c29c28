/** The permissions API's bodies, to and from facts. */
import { FactSet } from "../../engine/fact-set.ts";
import { type Fact, fact, type Ref } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import {
  type AclContext,
  formatId,
  group,
  type Inherited,
  login,
  nameOf,
  objectRef,
  type WorkspaceObject,
} from "./model.ts";

interface Named {
  readonly user_name?: string;
  readonly group_name?: string;
  readonly service_principal_name?: string;
}

interface Permission {
  readonly permission_level: string;
  readonly inherited?: boolean;
  readonly inherited_from_object?: readonly string[];
}

export interface AclReply {
  readonly object_id?: string;
  readonly access_control_list?: readonly (Named & { readonly all_permissions?: readonly Permission[] })[];
}

export type AclEntry = Named & { readonly permission_level: string };

export const APPLICATION_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export function aclPath({ segment, id }: WorkspaceObject): string {
  return `/api/2.0/permissions${formatId({ segment, id: encodeURIComponent(id) })}`;
}

/** Whether a reply is a list at all. An empty one has only the object's id. */
export function isAcl(reply: AclReply): boolean {
  return reply.object_id !== undefined || reply.access_control_list !== undefined;
}

export function snapshotOf(object: WorkspaceObject, reply: AclReply): Snapshot<AclContext> {
  const on = objectRef(object);
  const facts = new FactSet();
  const inherited: Inherited[] = [];
  const applications = new Set<string>();
  for (const entry of reply.access_control_list ?? []) {
    const to = principalIn(entry);
    if (!to) continue;
    if (entry.service_principal_name) applications.add(nameOf(to));
    for (const { permission_level: level, ...source } of entry.all_permissions ?? []) {
      if (source.inherited) inherited.push({ to, level, from: source.inherited_from_object ?? [] });
      else facts.add(fact(on, to, level));
    }
  }
  return { facts, context: { object, inherited, applications } };
}

export function entryOf({ to, name }: Fact, applications: ReadonlySet<string>): AclEntry {
  const principal = nameOf(to);
  if (to.kind === "group") return { group_name: principal, permission_level: name };
  // On Google Cloud a service principal's name need not be an application id.
  const isApplication = applications.has(principal) || APPLICATION_ID.test(principal);
  return { [isApplication ? "service_principal_name" : "user_name"]: principal, permission_level: name };
}

function principalIn({ group_name, user_name, service_principal_name }: Named): Ref | undefined {
  const name = user_name || service_principal_name;
  if (group_name) return group(group_name);
  return name ? login(name) : undefined;
}
