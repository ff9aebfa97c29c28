import type { Change } from "../../engine/change.ts";
import { FactSet } from "../../engine/fact-set.ts";
import type { Preview } from "../../engine/outcome.ts";
import { describe, enforce, previewIfReadable } from "./assess.ts";
import { type Context, engineOf } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import {
  contradiction,
  handledTwice,
  mayLapse,
  replacedBlindly,
  stillDeclared,
  sweptAway,
  unlistedRemovals,
} from "./sibling-notices.ts";

export interface Declaring {
  readonly token: string;
  readonly change: Change<unknown>;
  readonly preview: Preview<unknown>;
  /** The configuration is new, or is not what was last applied. */
  readonly edited: boolean;
  /** The state differs from what is planned, so Terraform will apply the block whatever the server holds. */
  readonly differs: boolean;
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
  const { token, change, edited, differs } = block;
  let { preview } = block;
  const { claim } = preview;

  const swept = claim.wants.filter((fact) => siblings.isSwept(fact));
  if (swept.length > 0) throw sweptAway(await describe(context, swept));
  if (
    change.creating &&
    claim.entity?.tenure === "owned" &&
    !siblings.handlesAlone(token, claim.entity.ref)
  ) {
    throw handledTwice(claim);
  }

  // A sibling that was planned earlier will revoke these, so this block must join the apply to restore them.
  const lapsing = claim.wants.filter((fact) => siblings.isGoing(fact));
  if (lapsing.length > 0) diagnostics.warn(mayLapse(await describe(context, lapsing)));
  const losesEntity = claim.entity?.tenure === "borrowed" && siblings.isGoing(claim.entity.ref);
  const applies = edited || preview.adds.length > 0 || lapsing.length > 0 || losesEntity;
  siblings.declare(token, { claim, edited, applies });

  for (const { other, facts } of siblings.contradictions(token)) {
    const fault = contradiction(claim, other.claim, await describe(context, facts));
    if (edited || other.edited) throw fault;
    diagnostics.warn(fault);
  }
  if (!applies && !preview.pending) return differs ? "write" : "idle";

  if (preview.removes.length > 0 && rollCall.refreshed) await rollCall.hearAll();
  const declared = new FactSet(preview.removes.filter((fact) => siblings.wanting(fact, token).length > 0));
  if (declared.size > 0) {
    // Its drift is another block's grant, of which the contradiction has warned.
    if (!applies) return "idle";
    const unseen = declared.within({
      only: (fact) => !siblings.wanting(fact, token).some((other) => other.applies),
    });
    if (unseen.length > 0) {
      if (
        change.before !== undefined &&
        edited &&
        rollCall.refreshed &&
        (claim.entity?.tenure ?? "borrowed") === "borrowed"
      )
        return "replace";
      throw stillDeclared(claim, await describe(context, unseen));
    }
    if (rollCall.refreshed) diagnostics.warn(mayLapse(await describe(context, [...declared])));
    preview = await (await engineOf(context)).preview({ ...change, spares: (fact) => declared.has(fact) });
  }

  await enforce(context, change, preview, diagnostics);
  diagnostics.warn(...preview.notices);
  if (preview.refusal) return "write";
  const unlisted = preview.removes.filter((fact) => !siblings.isHeld(fact));
  if (unlisted.length > 0) diagnostics.warn(unlistedRemovals(await describe(context, unlisted), false));
  if (rollCall.refreshed) {
    siblings.noteGoing(preview.removes);
    siblings.noteSwept(preview.swept);
  }
  return "write";
}

/** Until a block's arguments are known, any of what it holds may go. */
export async function chooseBlindly(
  context: Context,
  change: Change<unknown>,
  diagnostics: Diagnostics,
): Promise<Course> {
  const { rollCall, siblings } = context;
  const preview = await previewIfReadable(context, change, diagnostics);
  const atRisk = preview?.owned ?? [];
  if (atRisk.length > 0 && rollCall.refreshed) await rollCall.hearAll();
  siblings.noteGoing(atRisk);
  const unseen = atRisk.filter((fact) => {
    const others = siblings.wanting(fact);
    return others.length > 0 && !others.some(({ applies }) => applies);
  });
  if (!preview || unseen.length === 0) return "write";
  if (preview.claim.entity) throw stillDeclared(preview.claim, await describe(context, unseen));
  diagnostics.warn(replacedBlindly(await describe(context, unseen)));
  return "replace";
}
