import { groupBy } from "../../../engine/collections.ts";
import { type Fact, pairOf } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { accountOf, type Grant } from "../../../platforms/lakeformation/declaration.ts";
import { grantId } from "../../../platforms/lakeformation/grant-id.ts";
import { type LakeContext, selectionOf } from "../../../platforms/lakeformation/model.ts";
import { type Selection, union } from "../../../platforms/lakeformation/selection.ts";
import type { Entry, ResourceId } from "../../dialect.ts";
import { objectOf, targetOf } from "./objects.ts";
import { parsePrivileges, privilegeText } from "./privileges.ts";

/** What another account has shared with this one. It is listed here, and only its owner can change it. */
export function isShare(
  { principal, target }: Pick<Grant, "principal" | "target">,
  account: string,
): boolean {
  const isWholeAccount = principal === account || /^arn:[\w-]+:organizations:/.test(principal);
  return isWholeAccount && accountOf(target.catalog) !== account;
}

export function spell(
  held: Fact,
  { context: { holdings, account } }: Snapshot<LakeContext>,
): Entry | undefined {
  const holding = holdings.get(pairOf(held));
  if (!holding) return undefined;
  return {
    to: holding.principal,
    on: objectOf(holding.target, account),
    privilege: privilegeText({ name: held.name, over: selectionOf([held]) }),
    options: held.option ? { grantable: true } : undefined,
  };
}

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
