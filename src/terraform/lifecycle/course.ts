/** What a block will do in the apply, once the blocks beside it have been heard. */

import { type Change, ownEntityOf } from "../../engine/change.ts";
import { FactSet } from "../../engine/fact-set.ts";
import type { Preview } from "../../engine/outcome.ts";
import type { Claim } from "../../engine/platform.ts";
import { describe, enforce, nameUnlisted, previewIfReadable } from "./assess.ts";
import { type Context, engineOf } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import {
  contradiction,
  disordered,
  handledTwice,
  mayLapse,
  replacedBlindly,
  stillDeclared,
  sweptAway,
} from "./notices.ts";

export interface Declaring {
  readonly token: string;
  readonly change: Change<unknown>;
  readonly preview: Preview<unknown>;
  /** The configuration is new, or is not what was last applied. */
  readonly edited: boolean;
}

/** `idle` writes nothing. `replace` is asked for only so that its destroy can spare a sibling's grants. */
export type Course = "idle" | "write" | "replace";

/** Decides what a block that stays declared will do, given what its siblings declare and give up. */
export async function chooseCourse(
  context: Context,
  block: Declaring,
  diagnostics: Diagnostics,
): Promise<Course> {
  const { rollCall, siblings } = context;
  const { token, change, edited } = block;
  let { preview } = block;
  const mustRestore = await isUndercut(context, preview.claim, diagnostics);
  const applies = edited || mustRestore || preview.adds.length > 0;
  await introduce(context, block, applies, diagnostics);
  if (!applies && !preview.pending) return "idle";

  if (preview.removes.length > 0 && rollCall.isPlanning) await rollCall.hearAll();
  const declared = new FactSet(preview.removes.filter((fact) => siblings.wanting(fact, token).length > 0));
  if (declared.size > 0) {
    // Its drift is another block's grant, of which the contradiction has warned.
    if (!applies) return "idle";
    const unseen = declared.within({ only: (fact) => siblings.wouldBeLost(fact, token) });
    const isReplaceable =
      change.before !== undefined && edited && rollCall.isPlanning && !ownEntityOf(preview.claim);
    if (unseen.length > 0 && isReplaceable) return "replace";
    if (unseen.length > 0) throw stillDeclared(preview.claim, await describe(context, unseen));
    if (rollCall.isPlanning) diagnostics.warn(mayLapse(await describe(context, [...declared])));
    preview = await (await engineOf(context)).preview({ ...change, spares: (fact) => declared.has(fact) });
  }

  const harm = siblings.harmOfDisorder(token, preview);
  if (harm) throw disordered(harm);
  await enforce(context, change, preview, diagnostics);
  diagnostics.warn(...preview.notices);
  if (preview.refusal) return "write";
  await nameUnlisted(context, preview.removes, "planned", diagnostics);
  if (rollCall.isPlanning) {
    siblings.noteGoing(preview.removes);
    siblings.noteSwept(preview.swept);
  }
  return "write";
}

/** Whether a sibling that was planned earlier removes what a claim wants, which it must then restore. */
async function isUndercut(context: Context, claim: Claim, diagnostics: Diagnostics): Promise<boolean> {
  const { siblings } = context;
  const swept = claim.wants.filter((fact) => siblings.isSwept(fact));
  if (swept.length > 0) throw sweptAway(await describe(context, swept));
  const lapsing = claim.wants.filter((fact) => siblings.isGoing(fact));
  if (lapsing.length > 0) diagnostics.warn(mayLapse(await describe(context, lapsing)));
  return lapsing.length > 0 || (claim.entity?.tenure === "borrowed" && siblings.isGoing(claim.entity.ref));
}

/** Makes a block known to its siblings, and objects where the two cannot both have their way. */
async function introduce(
  context: Context,
  { token, change, preview: { claim }, edited }: Declaring,
  applies: boolean,
  diagnostics: Diagnostics,
): Promise<void> {
  const { siblings } = context;
  if (
    change.creating &&
    claim.entity?.tenure === "owned" &&
    !siblings.handlesAlone(token, claim.entity.ref)
  ) {
    throw handledTwice(claim);
  }
  siblings.declare(token, { claim, edited, applies });
  for (const { other, facts } of siblings.contradictions(token)) {
    const fault = contradiction(claim, other.claim, await describe(context, facts));
    if (edited || other.edited) throw fault;
    diagnostics.warn(fault);
  }
}

/** Until a block's arguments are known, any of what it holds may go. */
export async function chooseBlindly(
  context: Context,
  stored: unknown,
  diagnostics: Diagnostics,
): Promise<Course> {
  const { rollCall, siblings } = context;
  const preview = await previewIfReadable(context, { after: stored }, diagnostics);
  if (!preview || preview.owned.length === 0) return "write";
  if (rollCall.isPlanning) await rollCall.hearAll();
  siblings.noteGoing(preview.owned);
  const unseen = preview.owned.filter((fact) => siblings.wouldBeLost(fact));
  if (unseen.length === 0) return "write";
  if (ownEntityOf(preview.claim)) throw stillDeclared(preview.claim, await describe(context, unseen));
  diagnostics.warn(replacedBlindly(await describe(context, unseen)));
  return "replace";
}
