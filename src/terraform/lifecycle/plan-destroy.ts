import { ownEntityOf } from "../../engine/change.ts";
import { FactSet } from "../../engine/fact-set.ts";
import type { Values } from "../../schema/value.ts";
import { describe, enforce, nameUnlisted, noteUnrefreshed, previewIfReadable } from "./assess.ts";
import { type Context, changeOf, engineOf } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Memory } from "./memory.ts";
import { disordered, handledTwice, mayLapse, stillDeclared } from "./notices.ts";

/**
 * Plans a destroy, or that half of a replacement. Returns what it must spare: a destroy is the one change
 * that keeps the private data of its plan, so it alone can carry that knowledge to the apply.
 */
export async function planDestroy(
  context: Context,
  prior: Values,
  memory: Memory & { readonly block: string },
  diagnostics: Diagnostics,
): Promise<Pick<Memory, "spared" | "foreseen">> {
  const { rollCall, siblings } = context;
  const change = changeOf(context, { prior, planned: null, memory });
  let preview = await previewIfReadable(context, change, diagnostics);
  if (!preview) return {};
  // Terraform plans the destroy of a removed block before it refreshes that block.
  await noteUnrefreshed(context, change.before);
  if (preview.removes.length > 0 && rollCall.isPlanning) await rollCall.hearAll();

  const { claim } = preview;
  // A block that overwrites the scope grants before it revokes, where this destroy might run before both.
  const leavesToHeirs = context.resource.overwrites && !claim.entity;
  const declared = new FactSet(
    preview.removes.filter(
      (fact) => siblings.wanting(fact).length > 0 || (leavesToHeirs && siblings.hasHeir(fact)),
    ),
  );
  // Nothing can be spared from the drop of an entity, but a block that the apply sees will grant it again.
  const dropped = ownEntityOf(claim);
  if (dropped && !siblings.handlesAlone(memory.block, dropped)) throw handledTwice(claim);
  if (declared.size > 0 && dropped) {
    const lost = declared.within({ only: (fact) => siblings.wouldBeLost(fact) });
    if (lost.length > 0) throw stillDeclared(claim, await describe(context, lost));
    diagnostics.warn(mayLapse(await describe(context, [...declared])));
  } else if (declared.size > 0) {
    preview = await (await engineOf(context)).preview({ ...change, spares: (fact) => declared.has(fact) });
  }

  // The two halves of a replacement are two writes.
  const harm = siblings.harmOfDisorder(`destroy ${memory.block}`, preview);
  if (harm) throw disordered(harm);
  await enforce(context, change, preview, diagnostics);
  diagnostics.warn(...preview.notices);
  siblings.noteGoing(dropped ? [...preview.removes, dropped] : preview.removes);
  if (!dropped) siblings.noteSwept(preview.swept);
  await nameUnlisted(context, preview.removes, "planned", diagnostics);
  return { spared: dropped ? [] : [...declared], foreseen: preview.removes };
}
