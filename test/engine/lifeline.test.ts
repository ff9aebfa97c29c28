import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { awaitAnswer, Lifeline, noteProgress } from "../../src/engine/lifeline.ts";
import type { Platform } from "../../src/engine/platform.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);
const never = () => new Promise<never>(() => {});

function open() {
  const stop = new AbortController();
  const lifeline = new Lifeline(stop.signal);
  const { signal } = lifeline;
  const platform = { exclusively: (_, work) => work(undefined as never) } as Platform<unknown, unknown>;
  return {
    stop,
    signal,
    ask: (answer: () => Promise<unknown>) => awaitAnswer(signal, answer).catch(String),
    write: (work: () => Promise<unknown>) =>
      lifeline.sparing(platform).exclusively("unit", work, stop.signal),
  };
}

test("failed tries add up to ten minutes, after which nothing more is sent", async () => {
  const { signal, ask } = open();
  for (let tries = 0; tries < 10; tries++) {
    expect(signal.aborted).toBe(false);
    void ask(() => new Promise((_, reject) => setTimeout(reject, 60_500)));
    await pass(61);
  }
  const send = vi.fn();
  expect(await ask(send)).toContain("no request for 10 minutes");
  expect(send).not.toHaveBeenCalled();
});

test("neither an idle hour nor a slow request among others is silence", async () => {
  const { signal, ask } = open();
  await ask(async () => {});
  await pass(3600);
  void ask(never);
  for (let round = 0; round < 3; round++) await pass(500).then(() => ask(async () => {}));
  expect(signal.aborted).toBe(false);
});

test("a stop ends reads at once", async () => {
  const { stop, ask } = open();
  const reading = ask(never);
  stop.abort("stopped");
  expect(await reading).toBe("stopped");
});

test("a stop spares a write for as long as the server answers, up to 25 seconds", async () => {
  const { stop, signal, ask, write } = open();
  const writing = write(() => ask(never));
  stop.abort("stopped");
  for (let round = 0; round < 12; round++) await pass(2).then(() => noteProgress(signal));
  expect(signal.aborted).toBe(false);
  await pass(1);
  expect(await writing).toBe("stopped");
});
