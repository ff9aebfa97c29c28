/** The permissions API's bodies, to and from facts. */
import { FactSet } from "../../engine/fact-set.ts";
import { type Fact, fact, type Ref } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import { includesLevel } from "./access.ts";
import {
  type AclContext,
  formatId,
  group,
  type Inherited,
  login,
  objectRef,
  spellingOf,
  typeOf,
  type WorkspaceObject,
} from "./model.ts";

export interface Named {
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

/** Whether a write's reply lists what is stored. An empty list has only the object's id. */
export function isAcl({ object_id, access_control_list: list = [] }: AclReply, sent: number): boolean {
  if (list.length === 0) return sent === 0 && object_id !== undefined;
  return list.every(({ all_permissions }) => all_permissions);
}

export function snapshotOf(object: WorkspaceObject, reply: AclReply): Snapshot<AclContext> {
  const on = objectRef(object);
  const type = typeOf(object);
  const facts = new FactSet();
  const inherited: Inherited[] = [];
  const applications = new Set<string>();
  for (const entry of reply.access_control_list ?? []) {
    const to = principalIn(entry);
    if (!to) continue;
    if (entry.service_principal_name) applications.add(spellingOf(to));
    const direct: string[] = [];
    for (const { permission_level: level, ...source } of entry.all_permissions ?? []) {
      if (source.inherited) inherited.push({ to, level, from: source.inherited_from_object ?? [] });
      else direct.push(level);
    }
    // An owner may be listed as a manager too, which no write could set or remove apart.
    const isIncluded = (level: string): boolean =>
      type.levels.includes(level) &&
      direct.some((other) => other !== level && includesLevel(type, other, level));
    for (const level of direct) if (!isIncluded(level)) facts.add(fact(on, to, level));
  }
  return { facts, context: { object, inherited, applications } };
}

export function entryOf({ to, name }: Fact, applications: ReadonlySet<string>): AclEntry {
  return { ...namedAs(to, applications), permission_level: name };
}

/** On Google Cloud a service principal's name need not be an application id, so the known ones are given. */
export function namedAs(to: Ref, applications?: ReadonlySet<string>): Named {
  const name = spellingOf(to);
  if (to.kind === "group") return { group_name: name };
  return applications?.has(name) || APPLICATION_ID.test(name)
    ? { service_principal_name: name }
    : { user_name: name };
}

function principalIn({ group_name, user_name, service_principal_name }: Named): Ref | undefined {
  const name = user_name || service_principal_name;
  if (group_name) return group(group_name);
  return name ? login(name) : undefined;
}
