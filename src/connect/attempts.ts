import pRetry from "p-retry";
import { isFault } from "../engine/fault.ts";
import { awaitAnswer } from "../engine/lifeline.ts";

/** About as long as a managed database takes to restart or fail over. */
const RESTART_SECONDS = 120;

/** A refused login is not tried again for every resource, which would be slow and could lock the account. */
export const REMEMBER_FAILURE_MS = 15_000;

export interface Deadline {
  readonly seconds: number;
  readonly signal: AbortSignal;
  readonly late: () => Error;
}

/**
 * Runs `work` until it settles, time is up or the caller gives up. The signal that `work` receives fires on
 * every kind of failure and never after success, so a socket tied to it is either closed or handed over.
 */
export async function withDeadline<T>(
  deadline: Deadline,
  work: (failed: AbortSignal) => Promise<T>,
): Promise<T> {
  const { seconds, signal, late } = deadline;
  signal.throwIfAborted();
  const failure = new AbortController();
  const cancel = (): void => failure.abort(signal.reason);
  const timer = setTimeout(() => failure.abort(late()), seconds * 1000);
  signal.addEventListener("abort", cancel);
  try {
    return await new Promise<T>((resolve, reject) => {
      failure.signal.addEventListener("abort", () => reject(failure.signal.reason));
      work(failure.signal).then(resolve, (error: unknown) => failure.abort(error));
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
  }
}

/**
 * Returns what makes the connections to one server. An address that has never answered is more often mistyped
 * than down, so it gets only `seconds`. One that has is waited for.
 */
export function connectingWithin(
  seconds: number,
): <T>(signal: AbortSignal, attempt: () => Promise<T>) => Promise<T> {
  let hasAnswered = false;
  return async (signal, attempt) => {
    if (hasAnswered && seconds > 0) {
      return awaitAnswer(signal, () =>
        retryWhileUnreachable(Math.max(seconds, RESTART_SECONDS), signal, attempt),
      );
    }
    const connection = await retryWhileUnreachable(seconds, signal, attempt);
    hasAnswered = true;
    return connection;
  };
}

/** Only the network is given another chance: repeating a refused login can lock the account. */
function retryWhileUnreachable<T>(
  seconds: number,
  signal: AbortSignal,
  attempt: () => Promise<T>,
): Promise<T> {
  return pRetry(attempt, {
    retries: Number.POSITIVE_INFINITY,
    maxRetryTime: seconds * 1000,
    minTimeout: 100,
    maxTimeout: 1000,
    shouldRetry: ({ error }) => isFault(error, "unreachable"),
    signal,
  });
}

/** A read that lost its connection is made again at once, on a new one. */
export function retryRead<T>(signal: AbortSignal, read: () => Promise<T>): Promise<T> {
  return pRetry(read, {
    retries: 2,
    minTimeout: 0,
    shouldRetry: ({ error }) => isFault(error, "interrupted"),
    signal,
  });
}
