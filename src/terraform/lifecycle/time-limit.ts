import { withDeadline } from "../../connect/attempts.ts";
import { Fault } from "../../engine/fault.ts";
import type { Values } from "../../schema/value.ts";
import type { Operation } from "../resource.ts";
import { type Context, valuesOf } from "./context.ts";

/** A write that is stopped gets this long to take back what a failed create has made. */
const GRACE_MS = 5_000;
/** Node runs a longer timer at once. */
const LONGEST_MS = 2 ** 31 - 1 - GRACE_MS;

/** Runs an operation within the resource's time limit, if it has one. `deadline` is aborted when time is up. */
export async function withinTimeLimit<T>(
  context: Context,
  operation: Operation,
  values: Values,
  work: (deadline?: AbortSignal) => Promise<T>,
): Promise<T> {
  const ms = context.resource.timeout?.(valuesOf(context, values), operation);
  if (ms === undefined || ms > LONGEST_MS) return work();
  const late = (): Fault =>
    new Fault(
      `The ${operation} timed out`,
      `It took over ${ms / 1000} s. Run it again to finish, or raise timeouts.${operation}.`,
      { at: ["timeouts"] },
    );
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(late()), ms);
  const seconds = (ms + (operation === "read" ? 0 : GRACE_MS)) / 1000;
  try {
    return await withDeadline({ seconds, signal: new AbortController().signal, late }, () =>
      work(deadline.signal),
    );
  } finally {
    clearTimeout(timer);
  }
}
