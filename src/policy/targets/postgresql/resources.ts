import { groupBy } from "../../../engine/collections.ts";
import { joinId } from "../../../platforms/postgresql/import-id.ts";
import type { Account, Entry, ResourceId } from "../../dialect.ts";
import { about, splitColumns } from "./declare.ts";
import { roleOf } from "./names.ts";

export function resources(entries: readonly Entry[], accounts: readonly Account[]): ResourceId[] {
  const keyOf = ({ to, on, privilege, options }: Entry): string =>
    JSON.stringify([to, on.key, splitColumns(privilege).name, options?.future, options?.creator]);
  return [
    ...accounts.map(({ name }) => ({ type: "postgresql_role", id: roleOf(name) })),
    ...[...groupBy(entries, keyOf).values()].flatMap(resourcesOf),
  ];
}

/** The entries are those of one privilege, on a whole object or on its columns. */
function resourcesOf(entries: readonly [Entry, ...Entry[]]): ResourceId[] {
  const [{ to, on, privilege, options: { future, creator } = {} }] = entries;
  const role = roleOf(to);
  if (on.kind === "role") return [{ type: "postgresql_grant_role", id: joinId(role, ...on.path) }];
  const { database, schema, type, objects } = about(on);
  if (future !== undefined) {
    const id = joinId(role, database, schema, roleOf(String(creator)), String(future).slice(0, -1));
    return [{ type: "postgresql_default_privileges", id }];
  }
  const grant = (...rest: readonly (string | readonly string[])[]): ResourceId => ({
    type: "postgresql_grant",
    id: joinId(role, database, schema, ...rest).replace(/\/$/, ""),
  });
  const { name, columns } = splitColumns(privilege);
  if (!columns) return [grant(type, objects)];

  const columnsWith = (grantable: true | undefined): string[] =>
    entries
      .filter(({ options }) => options?.grantable === grantable)
      .flatMap((entry) => splitColumns(entry.privilege).columns ?? []);
  const passable = columnsWith(true);
  return [passable, columnsWith(undefined).filter((column) => !passable.includes(column))]
    .filter((some) => some.length > 0)
    .map((some) => grant("column", objects, some, name.trim()));
}
