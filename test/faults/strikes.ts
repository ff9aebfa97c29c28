import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Mishap } from "../../src/sandbox/mishaps.ts";
import { type Apply, policyDoor } from "./doors.ts";
import { type Caught, Relay } from "./relay.ts";
import type { Fault, Scene } from "./trial.ts";

type Strike = (caught: Caught, apply: Apply, scene: Scene) => Promise<unknown>;

interface WriteFault {
  readonly strike: Strike;
  /** It can fall between the statements of one request. */
  readonly cuts?: boolean;
  /** The apply that it strikes must finish all the same. */
  readonly passes?: boolean;
}

export const undisturbed: Fault = async ({ start }) => (await start()).finished;

/** A run that never comes to that write is a failure, so that no fault counts without having struck. */
export function atWrite(write: number, strike: Strike): Fault {
  return async (scene) => {
    const starting = scene.start();
    const struck = scene.relay.trap(write, async (caught) => strike(caught, await starting, scene));
    const { finished } = await starting;
    const [ended] = await Promise.all([
      finished,
      Promise.race([
        struck,
        finished.then(({ output }) => expect(scene.relay.writes.length, output).toBeGreaterThan(write)),
      ]),
    ]);
    await struck;
    return ended;
  };
}

/** Shorter than the time for which any platform tries a server that refuses. */
const OUTAGE_MS = 300;

/** Long enough for a second run to come to its write, unless it waits for the lock. */
export const HEAD_START_MS = 250;

export const AT_A_WRITE: Record<string, WriteFault> = {
  "a kill": {
    cuts: true,
    // A kill just before a write leaves what one just after the previous write leaves.
    async strike({ carryOut }, apply, { relay }) {
      await carryOut();
      apply.kill();
      relay.close();
    },
  },
  "a dropped request": { cuts: true, passes: true, strike: ({ cut }) => cut() },
  "a lost reply": { cuts: true, passes: true, strike: ({ carryOut, cut }) => carryOut().then(() => cut()) },
  "an error in place of the reply": {
    passes: true,
    strike: ({ carryOut, cut }, _, { rig }) => carryOut().then(() => cut(rig.upstream.lastWords)),
  },
  "an outage": {
    passes: true,
    async strike({ carryOut }, _, { relay }) {
      await carryOut();
      relay.close();
      await sleep(OUTAGE_MS);
      await relay.open();
    },
  },
  "Ctrl-C": { strike: ({ carryOut }, apply) => carryOut().then(apply.interrupt) },
};

/** The same grants are applied from a policy, while the first apply is about to write. */
export function secondApply(write: number): Fault {
  return async (scene) => {
    const { rig, relay, after } = scene;
    const own = await new Relay(rig.upstream).open();
    own.afterWrite = relay.afterWrite;
    let second: Apply | undefined;
    const first = await atWrite(write, async () => {
      second = await policyDoor(rig).start({ grants: after.grants }, rig.connecting(own.port));
      await (rig.service ? second.finished : sleep(HEAD_START_MS));
      if (!rig.service) expect(own.writes, "written without the server's lock").toEqual([]);
    })(scene);
    const ended = await second?.finished.finally(() => own.close());
    expect(ended?.output).toMatch(/^$|^The steps differ from the approved ones/);
    return first;
  };
}

/** The server takes the write, and from then on accepts connections and answers nothing. */
export function hang({ carryOut }: Caught, { relay }: Scene): Promise<void> {
  relay.hangs = true;
  return carryOut();
}

/** The server accepts connections and never says a word. `meanwhile` runs once it has accepted one. */
export function hungFromTheStart(meanwhile: (apply: Apply) => unknown): Fault {
  return async ({ relay, start }) => {
    relay.hangs = true;
    const accepted = relay.nextConnection();
    const apply = await start();
    await accepted;
    await meanwhile(apply);
    return apply.finished;
  };
}

export const MISHAPS: Record<string, { readonly mishap: Mishap; readonly passes?: boolean }> = {
  "a 429": { mishap: { kind: "status", status: 429 }, passes: true },
  "a 429 with Retry-After": { mishap: { kind: "status", status: 429, retryAfterSeconds: 1 }, passes: true },
  "a 500": { mishap: { kind: "status", status: 500 } },
  "a 503": { mishap: { kind: "status", status: 503 }, passes: true },
  "a page with 200": { mishap: { kind: "html", status: 200 } },
  "a page with 404": { mishap: { kind: "html", status: 404 } },
  "a page with 502": { mishap: { kind: "html", status: 502 }, passes: true },
  "no reply": { mishap: { kind: "lost-reply" }, passes: true },
};

/** Reads count as well as writes. */
export function atRequest(request: number, mishap: Mishap): Fault {
  return async (scene) => {
    const { mishaps, requests } = scene.rig.service ?? expect.unreachable();
    const start = requests.length;
    mishaps.inject(mishap, { every: request + 1, times: 1 });
    const ended = await undisturbed(scene);
    expect(requests.length - start).toBeGreaterThan(request);
    return ended;
  };
}
