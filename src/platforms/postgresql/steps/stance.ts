import type { Ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { adminFor, canActAs, hasFlag, joinableFor, reach, routesTo } from "../access.ts";
import { type Catalog, PER_GRANT_MEMBERSHIPS, securable } from "../context.ts";
import { objectSql, schemaOf } from "../model.ts";
import { quoteName } from "../names.ts";
import type { PostgresqlStep } from "./statement.ts";

/** The statements that give the operator another role's rights, and those that leave no trace of it. */
export interface Stance {
  readonly enter: readonly string[];
  readonly leave: readonly string[];
}

export const AS_ITSELF: Stance = { enter: [], leave: [] };

/** What makes the server take `role` for the grantor, of a membership or on `object`. */
export function actingAs({ context: catalog, facts }: Snapshot<Catalog>, role: string, object?: Ref): Stance {
  const schema = object && schemaOf(object);
  const sees = (who: string): boolean =>
    !schema || routesTo(catalog, facts, who, { on: schema, name: "USAGE" }).length > 0;
  const stance = becoming(catalog, role);
  if (!schema || sees(role)) return stance;

  const schemaOwner = securable(catalog, schema)?.owner ?? role;
  // Whoever inherits from an object's owner acts in its name, and can still look the object up.
  if (role === securable(catalog, object)?.owner)
    return inheriting(catalog, sees(catalog.caller) ? [role] : [role, schemaOwner]);
  // A grantor that has since lost its USAGE could never take back what it gave. It borrows that.
  const lender = becoming(catalog, schemaOwner);
  const usage = `USAGE ON SCHEMA ${objectSql(schema)}`;
  return {
    enter: [...within(lender, `GRANT ${usage} TO ${quoteName(role)}`), ...stance.enter],
    leave: [...stance.leave, ...within(lender, `REVOKE ${usage} FROM ${quoteName(role)}`)],
  };
}

function becoming(catalog: Catalog, role: string): Stance {
  const { caller } = catalog;
  if (role === caller) return AS_ITSELF;
  const maySet = hasFlag(catalog, caller, "superuser") || reach(catalog, caller, "set").has(role);
  if (!maySet && reach(catalog, caller, "inherit").has(role)) return AS_ITSELF;
  const { enter, leave } = maySet ? AS_ITSELF : joining(catalog, joinableFor(catalog, role));
  return { enter: [...enter, `SET LOCAL ROLE ${quoteName(role)}`], leave: ["RESET ROLE", ...leave] };
}

function within({ enter, leave }: Stance, sql: string): string[] {
  return [...enter, sql, ...leave];
}

/** What gives the operator the rights of some roles beside its own. */
export function inheriting(catalog: Catalog, roles: readonly string[]): Stance {
  if (hasFlag(catalog, catalog.caller, "superuser")) return AS_ITSELF;
  const held = reach(catalog, catalog.caller, "inherit");
  const lacking = new Set(roles.filter((role) => !held.has(role)).map((role) => joinableFor(catalog, role)));
  const joins = [...lacking].map((role) => joining(catalog, role));
  return { enter: joins.flatMap(({ enter }) => enter), leave: joins.flatMap(({ leave }) => leave) };
}

/** A membership that ends before the commit, so that nobody else ever sees it. */
function joining(catalog: Catalog, role: string): Stance {
  const { caller, version, memberships } = catalog;
  const grant = `GRANT ${quoteName(role)} TO ${quoteName(caller)}`;
  const revoke = `REVOKE ${quoteName(role)} FROM ${quoteName(caller)}`;
  const rows = (memberships.get(caller) ?? []).filter((row) => row.role === role);
  if (version < PER_GRANT_MEMBERSHIPS)
    return rows.length > 0 ? AS_ITSELF : { enter: [grant], leave: [revoke] };

  const widen = `${grant} WITH INHERIT TRUE, SET TRUE`;
  const own = rows.find(({ grantor }) => grantor === (adminFor(catalog, caller, role) ?? caller));
  if (own) return { enter: [widen], leave: [`${grant} WITH INHERIT ${own.inherit}, SET ${own.set}`] };
  // A plain GRANT comes first, as only that gives notice of a membership made since the read.
  return { enter: hasFlag(catalog, caller, "inherit") ? [grant] : [grant, widen], leave: [revoke] };
}

/** A statement that needs the rights of `role`. `objects` names what is lost to the operator without them. */
export function stepAs(
  catalog: Catalog,
  role: string,
  stance: Stance,
  sql: string,
  objects: () => string[],
): PostgresqlStep {
  const outOfReach = canActAs(catalog, catalog.caller, role) ? undefined : objects();
  return { text: sql, request: { sql: within(stance, sql), outOfReach } };
}
