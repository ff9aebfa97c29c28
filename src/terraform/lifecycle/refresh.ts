import type { Values } from "../../schema/value.ts";
import { digestOf } from "./comparison.ts";
import { type Context, changeOf, declare, engineOf, patched, sameRealm, valuesOf } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Memory } from "./memory.ts";
import { withinTimeLimit } from "./time-limit.ts";

export interface Stored {
  readonly state: Values | null;
  readonly memory: Memory;
}

/** The state stays exactly as it is, spelling and all, unless the server holds something else. */
export async function refresh(
  context: Context,
  state: Values,
  memory: Memory,
  diagnostics: Diagnostics,
): Promise<Stored> {
  const { resource, connections, rollCall, siblings } = context;
  rollCall.refreshed = true;
  const values = valuesOf(context, state);
  if (resource.isVoid?.(values)) return { state: null, memory: {} };
  if (!connections.isKnown(resource.platform)) return { state, memory };

  const realm = await sameRealm(context, memory);
  const change = changeOf(context, { prior: state, planned: state, memory });
  const engine = await engineOf(context);
  const preview = await withinTimeLimit(context, "read", state, () => engine.preview(change));
  if (preview.gone) return { state: null, memory: {} };
  siblings.noteHeld(preview.claim, preview.owned);
  if (preview.partial) diagnostics.warn({ summary: "Not all access can be seen", detail: preview.partial });
  if (preview.claim.caveat) diagnostics.warn(preview.claim.caveat);

  const { kept, pending } = preview;
  const computed = Object.entries(resource.computed?.(values, preview) ?? {});
  const filled = patched(state, Object.fromEntries(computed.filter(([name]) => state[name] === null)));
  if (!pending) return { state: filled, memory: { ...memory, kept, realm } };
  // The plan will see what has just been filled in, and must not take that for an edit.
  const applied = memory.applied ?? digestOf(declare(context, filled));
  return {
    state: patched(filled, resource.observe(values, preview)),
    memory: { ...memory, kept, realm, applied },
  };
}
