import { isKnown, UNKNOWN, type Values } from "../../schema/value.ts";
import { guardedChange, previewIfReadable, warnOfUnread } from "./assess.ts";
import { type Context, patched, valuesOf } from "./context.ts";
import { chooseCourse } from "./course.ts";
import type { Planned, Request } from "./plan-request.ts";
import { propose, settledValues } from "./proposal.ts";

export async function planCreate(
  context: Context,
  { config, memory, token, diagnostics }: Request,
): Promise<Planned> {
  const { resource, siblings } = context;
  const unset = resource.computed || resource.generate ? UNKNOWN : null;
  const state: Values = { ...propose(resource.schema, config, undefined, unset), id: UNKNOWN };
  if (!isKnown(config)) {
    warnOfUnread(context, diagnostics, "Some of this block's arguments are not known until the apply.");
    return { state, memory };
  }
  const planned = settledValues(state);
  const change = guardedChange(context, { prior: null, planned, config, memory: {} });
  const preview = await previewIfReadable(context, change, diagnostics);
  if (!preview) return { state, memory };
  if (preview.partial) warnOfUnread(context, diagnostics, preview.partial);
  await chooseCourse(context, { token, change, preview, edited: true }, diagnostics);
  const { entity, wants } = preview.claim;
  const isHeld = entity?.tenure === "owned" && siblings.isHeld(entity.ref);
  return {
    state: patched(state, resource.predict?.(valuesOf(context, planned), preview)),
    memory: { ...memory, spared: wants.filter((fact) => siblings.isHeld(fact)) },
    supersedes: isHeld && context.rollCall.refreshed ? planned : undefined,
  };
}
