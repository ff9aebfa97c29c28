import { sortedUnique } from "../../../engine/collections.ts";
import { Fault, isFault } from "../../../engine/fault.ts";
import { type Ref, ref } from "../../../engine/model.ts";
import { canGrantRole, hasFlag, reach } from "../../../platforms/postgresql/access.ts";
import type { Catalog } from "../../../platforms/postgresql/context.ts";
import { roleName } from "../../../platforms/postgresql/model.ts";
import { PUBLIC, quoteName } from "../../../platforms/postgresql/names.ts";
import {
  ALL,
  allPrivileges,
  canonicalPrivilege,
  parsePrivileges,
} from "../../../platforms/postgresql/privileges.ts";
import { targetsOf } from "../../../platforms/postgresql/targets.ts";
import { type Answer, MEMBER } from "../../dialect.ts";
import { about, splitColumns } from "./declare.ts";
import { isSystem, objectOf, parents, principalOf } from "./names.ts";
import { type Holding, heldOn, impliedOn, membershipsOf, routesIn } from "./routes.ts";
import { isBuiltIn } from "./spell.ts";
import { type Live, objectsOf, type Visit } from "./survey.ts";

const NOT_FOLLOWED = [
  "Views, SECURITY DEFINER routines, a partition's parent, row policies and pg_hba.conf are not followed.",
  "Grants on types, languages, large objects, tablespaces and parameters are not read.",
];

/** Predefined roles show only as a way to something. */
function rolesOf({ roles }: Catalog): string[] {
  return [PUBLIC, ...[...roles.keys()].filter((name) => !name.startsWith("pg_"))];
}

/** What is held on one object, and with `inside` on all that is in it. */
function holdingsAt(on: Ref, cluster: Live, live: Live, inside: boolean): Holding[] {
  const home = on.kind === "database" ? cluster : live;
  const own = home.context.objects.get(on.key);
  const contents = [...(inside ? live.context.objects.values() : [])].filter(
    ({ ref: each }) =>
      each.key !== on.key && [objectOf(each), ...parents(objectOf(each))].some(({ key }) => key === on.key),
  );
  return [
    ...impliedOn(on, live.context),
    ...(own ? heldOn(own, home) : []),
    ...contents.flatMap((object) =>
      heldOn(object, live).filter((held) => !isBuiltIn(held) && (held.by === "grant" || !isSystem(held.on))),
    ),
  ];
}

export function whoCan(cluster: Live, live: Live, object: Ref, privilege: string | undefined): Answer {
  if (object.kind === "role") return members(cluster.context, object, privilege);
  const declared = about(object);
  const { name = ALL, columns } = privilege === undefined ? {} : splitColumns(privilege);
  const asked = canonicalPrivilege(name);
  const ofContents =
    object.kind === "schema" || object.kind === "database" ? ["schema", "table", "routine"] : [];
  const isOf = (kind: string): boolean => allPrivileges(kind, live.context.version).includes(asked);
  const inside = ofContents.length > 0 && !isOf(object.kind);
  // A slip in the privilege must not read as "nobody can".
  if (!ofContents.some(isOf)) parsePrivileges([name], declared.type);

  const [target] = targetsOf(declared, (object.kind === "database" ? cluster : live).context);
  const obstacle = live.absent ?? target?.obstacle;
  if (obstacle && !isFault(obstacle, "missing-object")) throw obstacle;
  if (obstacle || !target) return { routes: [], unseen: [`${obstacle?.summary}.`] };

  const isAsked = (held: Holding): boolean =>
    (asked === ALL || held.name === asked || held.name === ALL) &&
    (held.column === undefined || (columns?.includes(held.column) ?? true));
  const holdings = holdingsAt(target.on, cluster, live, inside).filter(isAsked);
  return {
    routes: routesIn(declared.database, { cluster, live }, rolesOf(live.context), holdings),
    unseen: [],
    notes: [...NOT_FOLLOWED, ...selfGranters(live.context, holdings)],
  };
}

function selfGranters(catalog: Catalog, holdings: readonly Holding[]): string[] {
  const holders = sortedUnique(holdings.map(({ to }) => roleName(to))).filter((name) =>
    catalog.roles.has(name),
  );
  const mayGrant = (role: string): boolean =>
    hasFlag(catalog, role, "create_role") || (catalog.memberships.get(role) ?? []).some(({ admin }) => admin);
  return rolesOf(catalog)
    .filter((role) => hasFlag(catalog, role, "login") && !hasFlag(catalog, role, "superuser"))
    .flatMap((role) => {
      const within = reach(catalog, role, "either");
      const granters = [...within.keys()].filter(mayGrant);
      const joinable = holders.find(
        (holder) => !within.has(holder) && granters.some((granter) => canGrantRole(catalog, granter, holder)),
      );
      return joinable
        ? `${principalOf(role)} could get access by granting itself a role, such as ${joinable}.`
        : [];
    });
}

function members(catalog: Catalog, role: Ref, privilege: string | undefined): Answer {
  if (canonicalPrivilege(privilege ?? MEMBER) !== MEMBER)
    throw new Fault("A role has members, and no privileges", "Leave --privilege out.");
  const routes = [...catalog.roles.keys()].flatMap((member) => membershipsOf(catalog, member));
  return {
    routes: routes.filter(({ on }) => on.key === role.key),
    unseen: catalog.roles.has(roleName(role)) ? [] : [`There is no role ${roleName(role)}.`],
  };
}

function unreadOf({ dependencies }: Catalog, role: string): string[] {
  return (dependencies.get(role) ?? [])
    .filter(({ unread }) => unread.length > 0)
    .map(
      ({ database, unread }) =>
        `As seen from database ${quoteName(database)}, ${principalOf(role)} has access to ${unread.join(" and ")}, which are not read.`,
    );
}

export function access(
  cluster: Live,
  { read, closed }: Visit,
  isAsked: (principal: string) => boolean,
): Answer {
  const roles = rolesOf(cluster.context).filter((role) => isAsked(principalOf(role)));
  if (roles.length === 0) return { routes: [], unseen: [], notes: ["No role has that name."] };
  const routes = objectsOf(cluster, "database").flatMap(({ path: [database = ""] }) => {
    const on = ref("database", database);
    const inside = read.get(database);
    const databaseOwner = cluster.context.objects.get(on.key)?.owner ?? "";
    const live = inside ?? { ...cluster, context: { ...cluster.context, databaseOwner } };
    const holdings = holdingsAt(on, cluster, live, inside !== undefined && !inside.absent);
    const shown = isSystem(on)
      ? holdings.filter((held) => !isBuiltIn(held) && held.by !== "superuser")
      : holdings;
    return routesIn(database, { cluster, live }, roles, shown);
  });
  return {
    routes: [...routes, ...roles.flatMap((role) => membershipsOf(cluster.context, role))],
    unseen: [...closed.values(), ...roles.flatMap((role) => unreadOf(cluster.context, role))],
    notes: NOT_FOLLOWED,
  };
}
