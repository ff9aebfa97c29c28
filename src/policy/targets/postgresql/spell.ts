import { groupBy } from "../../../engine/collections.ts";
import type { Fact, LiveEntity, Ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { isOwners } from "../../../platforms/postgresql/complete.ts";
import type { Catalog } from "../../../platforms/postgresql/context.ts";
import { OWNERSHIP, roleName } from "../../../platforms/postgresql/model.ts";
import { quoteName } from "../../../platforms/postgresql/names.ts";
import { ALL, allPrivileges, PUBLIC_BY_DEFAULT } from "../../../platforms/postgresql/privileges.ts";
import type { Account, Entry } from "../../dialect.ts";
import { splitColumns } from "./declare.ts";
import { EVERYBODY, isReserved, isSystem, objectOf, principalOf } from "./names.ts";

function privilegeText(name: string, columns: readonly string[]): string {
  return `${name} (${columns.map((column) => (/^\w+$/.test(column) ? column : quoteName(column))).join(", ")})`;
}

export function privilegeOf({ name, column }: Pick<Fact, "name" | "column">): string {
  return column === undefined ? name : privilegeText(name, [column]);
}

/** What the server's own roles, and PUBLIC, hold on its own objects. Nothing would work without it. */
export function isBuiltIn({ on, to }: Pick<Fact, "on" | "to">): boolean {
  return isReserved(principalOf(roleName(to))) && isSystem(on);
}

export function spell(held: Fact, { context }: Snapshot<Catalog>): Entry | undefined {
  const { on, to, name, option } = held;
  if (name === OWNERSHIP || isBuiltIn(held) || isOwners(context, held)) return undefined;
  const entry = { to: principalOf(roleName(to)), on: objectOf(on), privilege: privilegeOf(held) };
  const options = option ? { grantable: true as const } : undefined;
  if (on.kind !== "defaults") return { ...entry, options };
  const [, schema, creator = "", kind = ""] = on.path;
  // These are listed only once the creator has other defaults, so revoking them would come as a surprise.
  const passive = entry.to === EVERYBODY && !schema && kind in PUBLIC_BY_DEFAULT;
  return { ...entry, options: { future: `${kind}s`, creator: principalOf(creator), ...options }, passive };
}

export function spellAccount({ ref, settings }: LiveEntity): Account | undefined {
  const name = principalOf(roleName(ref));
  if (name.startsWith("pg_")) return undefined;
  return { kind: settings.login === "true" ? "login" : "role", name, options: {} };
}

/** Joins columns, and says ALL of a table. On a schema or a database, the privileges may be those of new objects. */
export function abbreviate({ kind }: Ref, privileges: readonly string[], version: number): readonly string[] {
  if (kind !== "table") return privileges;
  const items = privileges.map(splitColumns);
  const whole = items.filter(({ columns }) => !columns).map(({ name }) => name);
  const onColumns = groupBy(
    items.filter(({ columns }) => columns),
    ({ name }) => name.trim(),
  );
  return [
    ...(allPrivileges(kind, version).every((name) => whole.includes(name)) ? [ALL] : whole),
    ...[...onColumns].map(([name, group]) =>
      privilegeText(
        name,
        group.flatMap(({ columns = [] }) => columns),
      ),
    ),
  ];
}
