/** Who can do what, and by which route. It is pure, and answers for a goal as well as for a read. */
import { getOrCreate } from "../../engine/collections.ts";
import type { Facts } from "../../engine/fact-set.ts";
import { type Fact, fact } from "../../engine/model.ts";
import { PER_GRANT_MEMBERSHIPS, type RoleGraph } from "./context.ts";
import { roleRef } from "./model.ts";
import { PUBLIC } from "./names.ts";
import type { Flag } from "./role-settings.ts";

const DATABASE_OWNER = "pg_database_owner";

/** What the predefined roles hold on every object of a kind, though no ACL says so. */
export const PREDEFINED: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  pg_read_all_data: { table: ["SELECT"], sequence: ["SELECT"], schema: ["USAGE"] },
  pg_write_all_data: { table: ["INSERT", "UPDATE", "DELETE"], sequence: ["UPDATE"], schema: ["USAGE"] },
  pg_maintain: { table: ["MAINTAIN"] },
};

/** Which memberships to follow: those that pass privileges on, those that allow SET ROLE, or both. */
export type Follow = "inherit" | "set" | "either";

export type Privilege = Pick<Fact, "on" | "name" | "option" | "column">;

export interface Route {
  readonly by: "superuser" | "grant" | "predefined role";
  /** The roles that lead to the holder, which is last. It is empty if the role is the holder itself. */
  readonly through: readonly string[];
}

export function hasFlag({ roles }: RoleGraph, role: string, flag: Flag): boolean {
  return roles.get(role)?.[flag] === "true";
}

/** A role and those that it is a member of, nearest first, each with the shortest way there. */
export function reach(graph: RoleGraph, role: string, follow: Follow): Map<string, readonly string[]> {
  const found = new Map<string, readonly string[]>([[role, []]]);
  for (const [member, way] of found) {
    const next = (graph.memberships.get(member) ?? [])
      .filter((row) => (follow === "either" ? row.inherit || row.set : row[follow]))
      .map((row) => row.role);
    if (member === graph.databaseOwner) next.push(DATABASE_OWNER);
    for (const name of next) if (!found.has(name)) found.set(name, [...way, name]);
  }
  return found;
}

/**
 * Every way in which a role holds a privilege without SET ROLE. An owner's privileges are entries like any
 * other. To use an object, a role also needs USAGE on its schema and CONNECT on its database.
 */
export function routesTo(graph: RoleGraph, facts: Facts, role: string, privilege: Privilege): Route[] {
  const { on, name, option, column } = privilege;
  const routes: Route[] = hasFlag(graph, role, "superuser") ? [{ by: "superuser", through: [] }] : [];
  for (const [holder, through] of reach(graph, role, "inherit").set(PUBLIC, [PUBLIC])) {
    const held = (part: string | undefined): boolean =>
      facts.has(fact(on, roleRef(holder), name, { option, column: part }));
    if (held(undefined) || (column !== undefined && held(column))) routes.push({ by: "grant", through });
    if (!option && PREDEFINED[holder]?.[on.kind]?.includes(name))
      routes.push({ by: "predefined role", through });
  }
  return routes;
}

/** How a role comes by what another holds. */
export interface Way {
  /** The role to act as: itself, or one that takes SET ROLE. */
  readonly actor: string;
  /** As in a `Route`. */
  readonly through: readonly string[];
}

/** By each role whose privileges a role can use, and PUBLIC, the ways to them. Those without SET ROLE are first. */
export function waysOf(graph: RoleGraph, role: string): Map<string, Way[]> {
  const ways = new Map<string, Way[]>();
  for (const [actor, toActor] of reach(graph, role, "set")) {
    for (const [holder, onward] of reach(graph, actor, "inherit").set(PUBLIC, [PUBLIC]))
      getOrCreate(ways, holder, () => []).push({ actor, through: [...toActor, ...onward] });
  }
  return ways;
}

/** `pg_database_owner` takes no members, so the way into it is through the database's owner. */
export function joinableFor(graph: RoleGraph, role: string): string {
  return role === DATABASE_OWNER ? graph.databaseOwner : role;
}

/** The role in whose name `role` would grant `target`: itself or its nearest with ADMIN OPTION. */
export function adminFor(graph: RoleGraph, role: string, target: string): string | undefined {
  const follow = graph.version >= PER_GRANT_MEMBERSHIPS ? "inherit" : "either";
  return [...reach(graph, role, follow).keys()].find((holder) =>
    graph.memberships.get(holder)?.some((row) => row.role === target && row.admin),
  );
}

export function canGrantRole(graph: RoleGraph, role: string, target: string): boolean {
  if (hasFlag(graph, role, "superuser")) return true;
  if (hasFlag(graph, target, "superuser")) return false;
  const grantsAny = graph.version < PER_GRANT_MEMBERSHIPS && hasFlag(graph, role, "create_role");
  return grantsAny || adminFor(graph, role, target) !== undefined;
}

/** Whether a role has another's rights, or can get them by itself. */
export function canActAs(graph: RoleGraph, role: string, target: string): boolean {
  const isIn = (follow: Follow): boolean => reach(graph, role, follow).has(target);
  return isIn("set") || isIn("inherit") || canGrantRole(graph, role, joinableFor(graph, target));
}
