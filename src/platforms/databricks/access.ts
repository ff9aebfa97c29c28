/** Who can do what with one object, and by which route. */
import type { Facts } from "../../engine/fact-set.ts";
import type { Ref } from "../../engine/model.ts";
import { type AclContext, typeOf } from "./model.ts";
import { MANAGE, type ObjectType } from "./object-types.ts";

export interface Identity {
  readonly login: Ref;
  /** The groups that it is known to be in. It may be in more. */
  readonly groups: readonly Ref[];
}

export interface Route {
  /** The identity itself, or a group. */
  readonly to: Ref;
  readonly level: string;
  /** The folders or roots that it comes from. None for a direct entry. */
  readonly from: readonly string[];
}

export function includesLevel({ levels, unordered = [] }: ObjectType, held: string, needed: string): boolean {
  if (held === needed) return true;
  if (unordered.includes(held)) return false;
  // The admins' CAN_MANAGE is listed on objects that can grant no such level.
  const rank = held === MANAGE && !levels.includes(MANAGE) ? levels.length : levels.indexOf(held);
  return rank > levels.indexOf(needed);
}

/** Every entry that gives at least `level`, or any level, to anybody. */
export function routesTo(
  level: string | undefined,
  direct: Facts,
  { object, inherited }: AclContext,
): Route[] {
  const routes = direct.within({}).map(({ to, name }): Route => ({ to, level: name, from: [] }));
  return [...routes, ...inherited].filter(
    (route) => !level || includesLevel(typeOf(object), route.level, level),
  );
}

export function serves({ to }: Pick<Route, "to">, { login, groups }: Identity): boolean {
  return to.key === login.key || groups.some(({ key }) => key === to.key);
}
