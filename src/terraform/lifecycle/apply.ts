import { FactSet } from "../../engine/fact-set.ts";
import type { Fact } from "../../engine/model.ts";
import type { ApplyRequest } from "../protocol/service.ts";
import { guardedChange, nameUnlisted } from "./assess.ts";
import { type Context, engineOf, patched, sameRealm, valuesOf } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Memory } from "./memory.ts";
import { settledValues } from "./proposal.ts";
import { configuredSets } from "./recorded.ts";
import type { Stored } from "./refresh.ts";
import { withinTimeLimit } from "./time-limit.ts";

export async function applyResource(
  context: Context,
  { prior, planned, config }: ApplyRequest,
  plannedMemory: Memory,
  diagnostics: Diagnostics,
): Promise<Stored> {
  const { resource, siblings } = context;
  // A replacement's create is handed the memory of what it replaces.
  const memory = prior ? plannedMemory : {};
  const realm = await sameRealm(context, memory);
  const known = planned && settledValues(planned);
  const values = known && patched(known, resource.generate?.(valuesOf(context, known)));
  const change = guardedChange(context, { prior, planned: values, config, memory, moved: memory.moved });

  const carried = new FactSet(memory.spared);
  const asker = planned ? plannedMemory.block : undefined;
  const spares = (fact: Fact): boolean => {
    const spared = carried.has(fact) || siblings.wanting(fact, asker).length > 0;
    // A sibling that is planned again from here on may be shown a read from before the revoke.
    if (!spared && !planned) siblings.noteGoing([fact]);
    return spared;
  };
  const engine = await engineOf(context);
  const operation = !prior ? "create" : planned ? "update" : "delete";
  const applied = await withinTimeLimit(context, operation, values ?? prior ?? {}, (deadline) =>
    engine.apply({ ...change, spares, deadline }),
  );

  diagnostics.warn(...applied.notices);
  const foreseen = new FactSet(planned ? [] : (memory.foreseen ?? applied.claim.wants));
  await nameUnlisted(
    context,
    applied.removes.filter((fact) => !foreseen.has(fact)),
    "applied",
    diagnostics,
  );
  if (!planned || !values) return { state: null, memory: {} };

  const actual = patched(values, resource.computed?.(valuesOf(context, values), applied));
  const id = (!memory.moved && prior?.id) || resource.id(valuesOf(context, actual), applied);
  const { kept, unverified, pinned } = applied;
  const configured = configuredSets(context, config ?? {});
  const mayLag = engine.platform.lag?.secondLookMs && applied.steps.length > 0;
  return {
    state: settledValues(planned, { ...actual, id }),
    memory: {
      kept,
      unverified,
      pinned,
      realm,
      configured,
      writtenAt: mayLag ? Date.now() : memory.writtenAt,
    },
  };
}
