import { setTimeout as sleep } from "node:timers/promises";

/** Sleeps, unless the run is stopped: that throws the reason given for stopping it. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
