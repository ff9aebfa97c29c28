import { randomUUID } from "node:crypto";
import type { Values } from "../../schema/value.ts";
import type { Context } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Memory } from "./memory.ts";
import { planCreate } from "./plan-create.ts";
import { planDestroy } from "./plan-destroy.ts";
import type { Planned } from "./plan-request.ts";
import { planUpdate } from "./plan-update.ts";

export async function planResource(
  context: Context,
  { prior, config }: { readonly prior: Values | null; readonly config: Values | null },
  memory: Memory,
  diagnostics: Diagnostics,
): Promise<Planned> {
  const { rollCall, siblings } = context;
  rollCall.plannedDestroy ||= !config;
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
