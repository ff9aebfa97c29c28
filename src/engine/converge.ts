import type { LimitFunction } from "p-limit";
import { type Change, focusOf, objectionTo, type Part, resolvePart, withUnseen } from "./change.ts";
import type { Ticket } from "./coalescer.ts";
import { Fault, isFault, messageOf } from "./fault.ts";
import { mayLag, secondLook } from "./lag.ts";
import { type Applied, appliedOf } from "./outcome.ts";
import { plan } from "./plan.ts";
import type { Platform, Session, Snapshot } from "./platform.ts";
import { readBack } from "./read-back.ts";
import { proveAccess, withoutTraces, writeGoal } from "./undo.ts";

export const TRIES_WHEN_UNANSWERED = 3;
const TAKE_BACK_MS = 30_000;

export interface UnitContext<D, X> {
  readonly platform: Platform<D, X>;
  readonly unit: string;
  readonly signal: AbortSignal;
  /** Shared by all units, so that two removals cannot each rely on the route that the other removes. */
  readonly operatorQueue: LimitFunction;
}

interface Job<D, X> extends Ticket<Change<D>, Applied<X>> {
  /** The read from which its first write was built. */
  first?: Snapshot<X>;
  /** Something of it was sent that must not be sent again. */
  spent?: boolean;
  refused?: boolean;
}

/** Lock, read, guard, write, read back: settles every ticket of one unit's batch. */
export function converge<D, X>(
  context: UnitContext<D, X>,
  batch: readonly Ticket<Change<D>, Applied<X>>[],
): Promise<void> {
  return settle(
    context,
    batch.map((ticket) => ({ ...ticket })),
  );
}

/** A batch that cannot succeed as one is halved, until each fault stands alone with the change that has it. */
async function settle<D, X>(
  context: UnitContext<D, X>,
  batch: readonly Job<D, X>[],
  tries = 1,
): Promise<void> {
  const open = (): Job<D, X>[] => batch.filter((job) => !job.refused);
  try {
    let result = await attempt(context, batch, false);
    if (result === "needs the operator's queue") {
      result = await context.operatorQueue(() => attempt(context, open(), true));
    }
    if (result === "done") return;
  } catch (error) {
    // Somebody else made an entity between the read and the write, so none that appeared is surely ours.
    if (isFault(error, "exists")) for (const job of batch) job.first = undefined;
    const repeatable = !open().some((job) => job.spent) && tries < TRIES_WHEN_UNANSWERED;
    if (isFault(error, "interrupted") && repeatable) return settle(context, open(), tries + 1);
    if (open().length <= 1 || isFault(error, "interrupted", "unreachable") || context.signal.aborted) {
      for (const job of open()) await fail(context, job, error);
      return;
    }
  }
  const jobs = open();
  await settle(context, jobs.slice(0, jobs.length >> 1));
  await settle(context, jobs.slice(jobs.length >> 1));
}

type Attempt = "done" | "needs splitting" | "needs the operator's queue";

async function attempt<D, X>(
  context: UnitContext<D, X>,
  batch: readonly Job<D, X>[],
  queued: boolean,
): Promise<Attempt> {
  // One change whose time is up stops its batch, which is then halved until that change stands alone.
  const signal = AbortSignal.any([context.signal, ...batch.flatMap(({ item }) => item.deadline ?? [])]);
  signal.throwIfAborted();
  const work = (session: Session<D, X, unknown>): ReturnType<typeof carryOut<D, X>> =>
    carryOut({ ...context, signal }, session, batch, queued);
  const result = await context.platform.exclusively(context.unit, work, signal);
  if (typeof result === "string") return result;
  // Only now has a transaction been committed.
  for (const [job, applied] of result) job.resolve(applied);
  return "done";
}

async function carryOut<D, X>(
  { platform, signal }: UnitContext<D, X>,
  session: Session<D, X, unknown>,
  batch: readonly Job<D, X>[],
  queued: boolean,
): Promise<Attempt | [Job<D, X>, Applied<X>][]> {
  const focus = batch.flatMap(({ item }) => focusOf(item));
  const read = (): Promise<Snapshot<X>> => session.read(focus);
  const seen = await read();
  const lags = batch.some(({ item, first }) => !first && mayLag(platform, item, seen));
  const live = lags ? await secondLook(platform, seen, read, signal) : seen;
  const admitted = admit(platform, batch, live);
  const parts = [...admitted.values()];
  const planned = await plan(platform, parts, await withUnseen(live, parts), (other) => platform.read(other));
  const once = planned.steps.some((step) => step.once);
  if ((planned.refusal || planned.touchesOperator || once) && parts.length > 1) return "needs splitting";
  if (planned.refusal) throw planned.refusal;
  if (planned.touchesOperator && !queued) return "needs the operator's queue";

  let stored = live;
  if (planned.steps.length > 0) {
    signal.throwIfAborted();
    for (const job of admitted.keys()) Object.assign(job, { first: job.first ?? live, spent: once });
    const reply = await session.write(planned.steps, focus);
    for (const fact of reply?.pinned ?? []) planned.goal.add(fact);
    if (planned.touchesOperator) await proveAccess(platform, session, planned, read);
    stored = await readBack({ platform, parts, goal: planned.goal, reply, signal, read });
    // A destroy leaves nothing that could tell the next command to doubt a lagging read, so it waits that out.
    const outwaitsLag = reply && platform.lag?.secondLookMs && parts.some(({ after }) => !after);
    if (outwaitsLag) await read().catch(() => undefined);
  }
  return [...admitted].map(([job, part]) => [
    job,
    appliedOf(platform, part, planned, stored, parts.length === 1),
  ]);
}

/** Resolves each job, and fails at once those that have written nothing and cannot go ahead. */
function admit<D, X>(
  platform: Platform<D, X>,
  batch: readonly Job<D, X>[],
  live: Snapshot<X>,
): Map<Job<D, X>, Part<D>> {
  const admitted = new Map<Job<D, X>, Part<D>>();
  const entities = new Set<string>();
  for (const job of batch) {
    const part = resolvePart(platform, job.item, live);
    const objection = objectionTo(platform, part, live, job.first) ?? twinOf(platform, part, entities);
    if (objection && job.first) throw objection;
    job.refused = objection !== undefined;
    if (objection) job.reject(objection);
    else admitted.set(job, part);
  }
  return admitted;
}

/** Two newcomers cannot both own one entity, any more than the second could once the first has made it. */
function twinOf<D, X>(
  platform: Platform<D, X>,
  { change, after }: Part<D>,
  seen: Set<string>,
): Fault | undefined {
  if (!change.creating || after?.entity?.tenure !== "owned") return undefined;
  const { ref } = after.entity;
  if (!seen.has(ref.key)) return void seen.add(ref.key);
  return new Fault(`${platform.name(ref)} is declared twice`, "Keep one of the declarations.", {
    at: ["subject"],
  });
}

/** A create that fails leaves no state behind, so it must leave nothing on the server either. */
async function fail<D, X>(
  { platform, unit }: UnitContext<D, X>,
  job: Job<D, X>,
  error: unknown,
): Promise<void> {
  const { item, first } = job;
  try {
    if (item.creating && first) {
      const takeBack = async (session: Session<D, X, unknown>): Promise<void> => {
        const live = await session.read(focusOf(item));
        await writeGoal(platform, session, withoutTraces(resolvePart(platform, item, live), first, live));
      };
      // Stopping the run must not stop this.
      await platform.exclusively(unit, takeBack, AbortSignal.timeout(TAKE_BACK_MS));
    }
    job.reject(error);
  } catch (cause) {
    const detail = `${isFault(error) ? error.detail : ""}\nPart of it may have been made, and could not be taken back. ${messageOf(cause)}`;
    job.reject(isFault(error) ? new Fault(error.summary, detail, { at: error.at, cause }) : error);
  }
}
