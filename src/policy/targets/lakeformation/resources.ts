import { groupBy } from "../../../engine/collections.ts";
import { grantId } from "../../../platforms/lakeformation/import-id.ts";
import { type Selection, union } from "../../../platforms/lakeformation/selection.ts";
import type { Entry, ResourceId } from "../../dialect.ts";
import { targetOf } from "./names.ts";
import { parsePrivileges } from "./privileges.ts";

export function resources(entries: readonly Entry[], account: string): ResourceId[] {
  return [...groupBy(entries, ({ to, on }) => to + on.key).values()].flatMap((pair) => {
    const [{ to: principal, on }] = pair;
    const named = targetOf(on);
    // The block of a filter must name its owner.
    const target = named.kind === "filter" ? { ...named, catalog: named.catalog ?? account } : named;
    const selections = target.kind === "tag" ? valuesAlike(pair) : [union(pair.flatMap(selectionsOf))];
    return selections.map((over) => ({
      type: "aws_lakeformation_permissions",
      id: grantId({ principal, target, over }, null),
    }));
  });
}

function selectionsOf({ privilege }: Entry): Selection[] {
  return parsePrivileges([privilege]).map(({ over }) => over);
}

/** A block gives the same on each of its values, and `*` needs a block to itself. */
function valuesAlike(entries: readonly Entry[]): Selection[] {
  const held = entries.flatMap(({ privilege, options }) =>
    parsePrivileges([privilege]).flatMap(({ name, over }) =>
      over.names.map((value) => ({ value, what: `${name} ${options?.grantable} ${value === "*"}` })),
    ),
  );
  const byValue = groupBy(held, ({ value }) => value);
  const alike = groupBy(byValue, ([, all]) =>
    all
      .map(({ what }) => what)
      .sort()
      .join(),
  );
  return [...alike.values()].map((group) => ({ except: false, names: group.map(([value]) => value).sort() }));
}
