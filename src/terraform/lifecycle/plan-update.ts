import { isKnown, UNKNOWN, type Values } from "../../schema/value.ts";
import { guardedChange, noteUnrefreshed, previewIfReadable } from "./assess.ts";
import { agree, changedArguments, digestOf, newIdentity } from "./comparison.ts";
import { type Context, declare, patched, valuesOf } from "./context.ts";
import { chooseBlindly, chooseCourse } from "./course.ts";
import type { Planned, Request } from "./plan-request.ts";
import { mayStandFor, propose, sameValues, settledValues } from "./proposal.ts";
import { leavingOut, recordedSets } from "./recorded.ts";

export async function planUpdate(context: Context, prior: Values, request: Request): Promise<Planned> {
  const { resource } = context;
  const { config, memory } = request;
  const proposed = propose(resource.schema, config, leavingOut(prior, memory.configured));
  const identity = await newIdentity(context, prior, proposed);
  if (identity.length === 0) return planInPlace(context, prior, proposed, request);
  if (!resource.movesInPlace) return { state: proposed, memory, replacedBy: identity };

  // What the server decided about the old subject says nothing of the new one.
  const fresh = resource.computed ? propose(resource.schema, config, undefined, UNKNOWN) : proposed;
  return planInPlace(
    context,
    prior,
    { ...fresh, id: UNKNOWN },
    { ...request, memory: { ...memory, moved: true } },
  );
}

async function planInPlace(
  context: Context,
  prior: Values,
  proposed: Values,
  request: Request,
): Promise<Planned> {
  const { resource, rollCall } = context;
  const { config, memory, token, diagnostics } = request;
  const { moved } = memory;
  const updated: Planned = { state: proposed, memory };
  const replaced = (): Planned => ({
    ...updated,
    replacedBy: changedArguments(context, prior, proposed, () => true),
  });
  // The arguments cannot show every difference. An unknown id still makes Terraform apply the block.
  const applied = (): Planned =>
    sameValues(resource.schema, prior, proposed) ? { state: { ...prior, id: UNKNOWN }, memory } : updated;

  const stored = declare(context, leavingOut(prior, recordedSets(context, config, memory)));
  if (!isKnown(config)) {
    return (await chooseBlindly(context, stored, diagnostics)) === "replace" ? replaced() : updated;
  }
  const planned = moved ? settledValues(proposed) : proposed;
  const change = guardedChange(context, { prior, planned, config, memory, moved });
  const preview = await previewIfReadable(context, change, diagnostics);
  // Unread, it cannot know whether another block gives up its grants, so it joins the apply to find out.
  if (!preview) return applied();
  if (!rollCall.refreshed) await noteUnrefreshed(context, stored);

  // A state that shows drift differs from the configuration, though nobody has edited that.
  const edited =
    moved ||
    (!(await agree(context, "access", stored, change.after)) && digestOf(change.after) !== memory.applied);
  const course = await chooseCourse(context, { token, change, preview, edited }, diagnostics);
  if (course === "replace") return replaced();
  if (moved)
    return { state: patched(proposed, resource.predict?.(valuesOf(context, planned), preview)), memory };
  if (course === "write") return applied();
  // Planning again during the apply must not turn what the plan showed back into the prior spelling.
  return rollCall.refreshed && mayStandFor(resource.schema, prior, config)
    ? { state: prior, memory }
    : updated;
}
