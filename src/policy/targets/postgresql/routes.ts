import { getOrCreate, groupBy } from "../../../engine/collections.ts";
import { type Fact, fact, type Ref, ref } from "../../../engine/model.ts";
import { hasFlag, PREDEFINED, routesTo, type Way, waysOf } from "../../../platforms/postgresql/access.ts";
import { isOwners } from "../../../platforms/postgresql/complete.ts";
import type { Catalog, Securable } from "../../../platforms/postgresql/context.ts";
import { roleName, roleRef, schemaOf } from "../../../platforms/postgresql/model.ts";
import { PUBLIC } from "../../../platforms/postgresql/names.ts";
import { ALL, allPrivileges } from "../../../platforms/postgresql/privileges.ts";
import { MEMBER, type Route } from "../../dialect.ts";
import { EVERYBODY, objectOf, principalOf } from "./names.ts";
import { privilegeOf } from "./spell.ts";
import type { Live } from "./survey.ts";

/** What one role holds, and why. Only a `grant` is anybody's to revoke. */
export interface Holding extends Pick<Fact, "on" | "to" | "name" | "column"> {
  readonly by: "grant" | "owner" | "superuser" | "predefined role";
  readonly condition?: string;
}

/** The entries of an object's ACL, and what its owner could give itself. `live` is the read that has the ACL. */
export function heldOn({ ref: on, owner }: Securable, { facts, context }: Live): Holding[] {
  const grants = facts
    .within({ on, only: (held) => !held.option && !isOwners(context, held) })
    .map((held): Holding => ({ ...held, by: "grant" }));
  if (on.kind === "defaults") {
    const [, , creator, kind] = on.path;
    return grants.map((held) => ({
      ...held,
      condition: `on the ${kind}s that ${creator} creates from now on`,
    }));
  }
  const owned = allPrivileges(on.kind, context.version).map((name): Holding => {
    const held = fact(on, roleRef(owner), name);
    return { ...held, by: "owner", condition: facts.has(held) ? undefined : "after granting it to itself" };
  });
  return [...grants, ...owned];
}

/** What no ACL shows. For a schema or a database, it is said once for all the tables in it. */
export function impliedOn(on: Ref, { roles }: Catalog): Holding[] {
  const isContainer = on.kind === "schema" || on.kind === "database";
  const superusers = [...roles].filter(([, { superuser }]) => superuser === "true");
  return [
    ...superusers.map(([role]): Holding => ({ on, to: roleRef(role), name: ALL, by: "superuser" })),
    ...Object.entries(PREDEFINED).flatMap(([role, byKind]) =>
      [...(byKind[on.kind] ?? []), ...((isContainer && byKind.table) || [])].map(
        (name): Holding => ({ on, to: roleRef(role), name, by: "predefined role" }),
      ),
    ),
  ];
}

function hops(through: readonly string[]): string[] {
  return through.map((role) => (role === PUBLIC ? EVERYBODY : `role ${principalOf(role)}`));
}

/** Every way in which some roles come by what is held in one database, with what still stands in their way. */
export function routesIn(
  database: string,
  { cluster, live }: { readonly cluster: Live; readonly live: Live },
  roles: readonly string[],
  holdings: readonly Holding[],
): Route[] {
  const graph = live.context;
  const byHolder = groupBy(holdings, ({ to }) => roleName(to));
  const passes = new Map<string, boolean>();
  const has = ({ facts }: Live, role: string, on: Ref | undefined, name: string): boolean =>
    !on || getOrCreate(passes, on.key + role, () => routesTo(graph, facts, role, { on, name }).length > 0);

  return roles.flatMap((role) => {
    const logsIn = hasFlag(graph, role, "login");
    const connects = !logsIn || has(cluster, role, ref("database", database), "CONNECT");
    const route = (held: Holding, ways: readonly Way[]): Route[] => {
      const { on, to, by } = held;
      const schema = schemaOf(on);
      // Being a superuser is not inherited.
      const fitting = by === "superuser" ? ways.filter(({ actor }) => actor === roleName(to)) : ways;
      const open = fitting.find(({ actor }) => has(live, actor, schema, "USAGE"));
      const way = open ?? fitting[0];
      if (!way) return [];
      const limits = [
        !logsIn && role !== PUBLIC && "cannot log in",
        !connects && "lacks CONNECT on the database",
        !open && "lacks USAGE on the schema",
        way.actor !== role && `after SET ROLE ${way.actor}`,
        held.condition,
      ];
      return [
        {
          principal: principalOf(role),
          privilege: privilegeOf(held),
          on: objectOf(on),
          via:
            role === PUBLIC
              ? []
              : [...hops(way.through), ...(by === "owner" || by === "superuser" ? [by] : [])],
          condition: limits.filter(Boolean).join("; ") || undefined,
          holder: by === "grant" ? principalOf(roleName(to)) : undefined,
        },
      ];
    };
    // What PUBLIC holds is of no use to a role that cannot log in, and nobody could take it away.
    return [...waysOf(graph, role)]
      .filter(([holder]) => holder !== PUBLIC || logsIn || role === PUBLIC)
      .flatMap(([holder, ways]) => (byHolder.get(holder) ?? []).flatMap((held) => route(held, ways)));
  });
}

/** A role's memberships, however deep, with those that give only the right to grant. */
export function membershipsOf({ memberships }: Catalog, role: string): Route[] {
  const found = new Map<string, readonly string[]>([[role, []]]);
  const routes: Route[] = [];
  for (const [member, through] of found) {
    for (const row of memberships.get(member) ?? []) {
      const isUsable = row.inherit || row.set;
      if (isUsable && !found.has(row.role)) found.set(row.role, [...through, row.role]);
      routes.push({
        principal: principalOf(role),
        privilege: MEMBER,
        on: roleRef(row.role),
        via: hops(through),
        condition: isUsable ? undefined : row.admin ? "only to grant it" : "with neither INHERIT nor SET",
        holder: row.asCreator ? undefined : principalOf(member),
      });
    }
  }
  return routes;
}
