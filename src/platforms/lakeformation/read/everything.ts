import { Fault } from "../../../engine/fault.ts";
import { Refusal } from "../client.ts";
import { type Grant, tagKeysOf } from "../declaration.ts";
import type { LakeContext } from "../model.ts";
import { CONDITIONAL, type Lake, type Listings, type Query, UNFILTERED } from "./listings.ts";
import type { TagOwners } from "./tags.ts";

/** A policy on shared tags may be in these alone, or in the unfiltered listing alone. */
const POLICIES: readonly Query[] = [
  { ResourceType: "LF_TAG_POLICY_DATABASE" },
  { ResourceType: "LF_TAG_POLICY_TABLE" },
];

/** Every row that can be listed without knowing its target. */
export async function listEverything(
  { account }: Lake,
  listings: Listings,
  tags: TagOwners,
): Promise<{ readonly rows: readonly Grant[] } & Pick<LakeContext, "conditional" | "policiesRefused">> {
  const answers = await Promise.all([UNFILTERED, ...POLICIES].map((query) => listings.whole(query)));
  const shelves = new Map<string, readonly Grant[]>();
  for (const listing of answers) {
    if (listing instanceof Refusal) {
      if (listing !== answers[0]) continue;
      throw new Fault(
        "Lake Formation refused to list its grants",
        `${listing}. Allow lakeformation:ListPermissions.`,
      );
    }
    for (const [shelf, holders] of listing) {
      for (const [principal, rows] of holders) {
        if (shelf !== CONDITIONAL || listing === answers[0]) shelves.set(shelf + principal, rows);
      }
    }
  }
  /** A policy on shared tags may be listed under the caller's catalog, where no such tags exist. */
  const withOwner = async (row: Grant): Promise<Grant> => {
    const { target } = row;
    if (target.kind !== "policy" || target.catalog !== account) return row;
    const owner = await tags.of(tagKeysOf(target));
    return owner instanceof Fault ? row : { ...row, target: { ...target, catalog: owner } };
  };
  const all = await Promise.all([...shelves.values()].flat().map(withOwner));
  return {
    rows: all.filter(({ condition }) => !condition),
    conditional: all.filter(({ condition }) => condition),
    policiesRefused: answers.find((listing) => listing instanceof Refusal)?.message,
  };
}
