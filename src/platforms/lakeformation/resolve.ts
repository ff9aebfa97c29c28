import { Fault } from "../../engine/fault.ts";
import { type Fact, pairOf } from "../../engine/model.ts";
import type { Claim, Snapshot } from "../../engine/platform.ts";
import type { Declaration } from "./declaration.ts";
import { describeSelection, nameOf } from "./describe.ts";
import { factsOf, type Holding, isCreator, type LakeContext, piecesOf, refsOf } from "./model.ts";
import { ALL } from "./privileges.ts";
import { folded, isEverything, isNothing, minus, union } from "./selection.ts";

/** A declaration owns all that its principal holds on its target, but of a tag only the values that it lists. */
export function resolve(declared: Declaration, { context }: Snapshot<LakeContext>): Claim {
  const { target, over, authoritative, options, obstacle } = declared;
  const refs = refsOf(context.region, declared);
  const holding = context.holdings.get(pairOf(refs));
  const values = target.kind === "tag" ? new Set(piecesOf(over)) : undefined;
  const only = values && (({ column }: Fact): boolean => values.has(column));
  const subject = `the permissions of ${nameOf(refs.to)} on ${nameOf(refs.on)}${values ? describeSelection(folded(over)) : ""}`;

  const created = holding !== undefined && isCreator(holding) && !options.includes(ALL);
  const notice = {
    summary: "The principal holds a creator's permissions",
    detail: `Every permission is among ${subject}, with the grant option, as Lake Formation gives them to a creator. They are left alone. If they were granted by hand, revoke them by hand.`,
    at: ["grantee"],
  };
  return {
    subject,
    owns: authoritative && !created ? [{ ...refs, only }] : [],
    wants: factsOf(refs, [declared]),
    partial: holding?.blind,
    obstacle: obstacle ?? (holding && widensExclusion(declared, holding)),
    notices: created ? [notice] : [],
    caveat: created ? notice : undefined,
  };
}

/** The service would merge the two, and the columns could not be told apart again to be revoked. */
function widensExclusion({ authoritative, over }: Declaration, { rows }: Holding): Fault | undefined {
  const held = union(rows.filter(({ permissions }) => permissions.includes("SELECT")).map((row) => row.over));
  if (authoritative || !held.except || isEverything(over) || isNothing(minus(over, held))) return undefined;
  return new Fault(
    "Another grant excludes these columns",
    `The principal holds SELECT${describeSelection(held)} on the table. Change that grant, or replace it with an authoritative one.`,
    { at: ["object"] },
  );
}
