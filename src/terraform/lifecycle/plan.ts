import { randomUUID } from "node:crypto";
import { isKnown, UNKNOWN, type Values } from "../../schema/value.ts";
import { guardedChange, noteUnrefreshed, previewIfReadable, warnOfUnread } from "./assess.ts";
import { agree, changedArguments, digestOf, newIdentity } from "./comparison.ts";
import { type Context, declare, patched, valuesOf } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Memory } from "./memory.ts";
import { planDestroy } from "./plan-destroy.ts";
import { chooseBlindly, chooseCourse } from "./plan-write.ts";
import { mayStandFor, propose, sameValues, settledValues } from "./proposal.ts";
import { leavingOut, recordedSets } from "./recorded.ts";
import type { Stored } from "./refresh.ts";

export interface Planned extends Stored {
  readonly replacedBy?: readonly string[];
  /** A create of what a state still holds. That may be a tainted object, whose destroy is never planned. */
  readonly supersedes?: Values;
}

interface Request {
  readonly config: Values;
  readonly memory: Memory;
  readonly token: string;
  readonly diagnostics: Diagnostics;
}

export async function planResource(
  context: Context,
  { prior, config }: { readonly prior: Values | null; readonly config: Values | null },
  memory: Memory,
  diagnostics: Diagnostics,
): Promise<Planned> {
  const { siblings } = context;
  const token = memory.block ?? randomUUID();
  let planned: Planned = { state: null, memory };
  if (config && prior) {
    siblings.keepPrior(token, prior);
    planned = await planUpdate(context, prior, { config, memory, token, diagnostics });
  } else if (config) {
    planned = await planCreate(context, { config, memory, token, diagnostics });
  }
  // A replacement is planned twice: first as an update, then as a create with the first one's private data.
  const destroyed = config ? !prior && (siblings.priorOf(token) ?? planned.supersedes) : prior;
  const carried =
    destroyed && (await planDestroy(context, destroyed, { ...memory, block: token }, diagnostics));
  return { ...planned, memory: { ...planned.memory, block: token, ...carried } };
}

async function planCreate(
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
  await chooseCourse(context, { token, change, preview, edited: true, differs: true }, diagnostics);
  const { entity, wants } = preview.claim;
  const isHeld = entity?.tenure === "owned" && siblings.isHeld(entity.ref);
  return {
    state: patched(state, resource.predict?.(valuesOf(context, planned), preview)),
    memory: { ...memory, spared: wants.filter((fact) => siblings.isHeld(fact)) },
    supersedes: isHeld && context.rollCall.refreshed ? planned : undefined,
  };
}

async function planUpdate(context: Context, prior: Values, request: Request): Promise<Planned> {
  const { resource, rollCall } = context;
  const { config, token, diagnostics } = request;
  const proposed = propose(resource.schema, config, leavingOut(prior, request.memory.configured));
  const identity = await newIdentity(context, prior, proposed);
  if (identity.length > 0 && !resource.movesInPlace) {
    return { state: proposed, memory: request.memory, replacedBy: identity };
  }
  const moved = identity.length > 0;
  const memory = { ...request.memory, moved: moved || undefined };
  // What the server decided about the old subject says nothing of the new one.
  const recomputes = moved && resource.computed !== undefined;
  const unsettled = recomputes ? propose(resource.schema, config, undefined, UNKNOWN) : proposed;
  const planned = recomputes ? settledValues(unsettled) : proposed;
  const state: Values = moved ? { ...unsettled, id: UNKNOWN } : proposed;
  const updated = { state, memory };
  const replaced = (): Planned => ({
    ...updated,
    replacedBy: changedArguments(context, prior, proposed, () => true),
  });
  const stored = declare(context, leavingOut(prior, recordedSets(context, config, memory)));
  if (!isKnown(config)) {
    return (await chooseBlindly(context, { after: stored }, diagnostics)) === "replace"
      ? replaced()
      : updated;
  }

  const change = guardedChange(context, { prior, planned, config, memory, moved });
  const sameMeaning = !moved && (await agree(context, "access", stored, change.after));
  // Planning again during the apply must not turn what the plan showed back into the prior spelling.
  const mayKeepPrior = rollCall.refreshed && mayStandFor(resource.schema, prior, config);
  const untouched = sameValues(resource.schema, prior, proposed) || (sameMeaning && mayKeepPrior);
  const idle = { state: prior, memory };

  const preview = await previewIfReadable(context, change, diagnostics);
  // The arguments cannot show every difference. An unknown id still makes Terraform apply the block.
  const written: Planned = sameValues(resource.schema, prior, state)
    ? { state: { ...prior, id: UNKNOWN }, memory }
    : updated;
  // Unread, it cannot know whether another block gives up its grants, so it joins the apply to find out.
  if (!preview) return written;
  await noteUnrefreshed(context, stored);

  const edited = !sameMeaning && digestOf(change.after) !== memory.applied;
  const differs = !untouched && (sameMeaning || edited);
  const course = await chooseCourse(context, { token, change, preview, edited, differs }, diagnostics);
  if (course === "replace") return replaced();
  if (recomputes) {
    return { state: patched(state, resource.predict?.(valuesOf(context, planned), preview)), memory };
  }
  if (course === "idle") return untouched || mayKeepPrior ? idle : updated;
  return written;
}
