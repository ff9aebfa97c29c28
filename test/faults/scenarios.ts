import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, type TestContext, vi } from "vitest";
import type { SeenRequest } from "../../src/sandbox/simulator.ts";
import type { Stage } from "../conformance/stage.ts";
import { type Apply, DOORS, type DoorName, REAL_DOORS } from "./doors.ts";
import type { Rig } from "./rigs.ts";
import {
  AT_A_WRITE,
  atRequest,
  atWrite,
  HEAD_START_MS,
  hang,
  hungFromTheStart,
  MISHAPS,
  secondApply,
  undisturbed,
} from "./strikes.ts";
import { arrange, CHANGES, type Change, type Fault, trial, type Verdict, withRelay } from "./trial.ts";
import { isHttpWrite } from "./upstreams.ts";

/** Otherwise each request meets one mishap, by a seeded choice. */
export const IS_EXHAUSTIVE = process.env.GRANTWISE_FAULTS === "all";

export interface Given {
  readonly context: TestContext;
  readonly door: DoorName;
  setUp(): Promise<Rig>;
}

export type Scenario = (given: Given) => Promise<unknown>;

/** The verbose reporter shows these. */
function record({ context }: Given, fault: string, recovery: Verdict["recovery"]): Promise<unknown> {
  return context.annotate(`${fault}: ${recovery}`);
}

/** Trials of one change, one after another. */
async function series(given: Given, change: Change) {
  const rig = await given.setUp();
  const door = DOORS[given.door](rig);
  const rewind = await arrange(rig, door, change);
  const run = async (fault: Fault): Promise<Verdict> => {
    const verdict = await trial(rig, door, change, fault);
    await rewind();
    return verdict;
  };
  const strike = async (name: string, fault: Fault, passes?: boolean): Promise<Verdict> => {
    const verdict = await run(fault).catch((error: Error) => {
      throw Object.assign(error, { message: `After ${name}: ${error.message}` });
    });
    await record(given, name, verdict.recovery);
    const said = `${name}: ${verdict.output}`;
    if (passes) expect(verdict.recovery, said).toBe("same run");
    else if (!name.startsWith("a kill")) expect(verdict.recovery, said).not.toBe("imported");
    return verdict;
  };
  return { rig, run, strike };
}

function atEachWrite(change: Change): Scenario {
  return async (given) => {
    const { run, strike } = await series(given, change);
    const { writes } = await run(undisturbed);
    expect(writes).not.toEqual([]);
    for (const [write, endsRequest] of writes.entries()) {
      for (const [kind, { strike: how, cuts, passes }] of Object.entries(AT_A_WRITE)) {
        if (cuts || endsRequest) await strike(`${kind} at write ${write}`, atWrite(write, how), passes);
      }
      if (change === CHANGES.update && endsRequest)
        await strike(`a second apply at write ${write}`, secondApply(write), true);
    }
  };
}

export const EVERYWHERE: Record<string, Scenario> = {
  "a create is struck at each write": atEachWrite(CHANGES.create),
  "an update is struck at each write": atEachWrite(CHANGES.update),
  "a destroy is struck at each write": atEachWrite(CHANGES.destroy),

  "Ctrl-C comes while a server that has never answered is waited for": async (given) => {
    const { strike } = await series(given, CHANGES.update);
    const { output } = await strike(
      "Ctrl-C in a hang at the first request",
      hungFromTheStart(({ interrupt }) => interrupt()),
    );
    expect(output).toContain("interrupted");
  },

  "the process gets Ctrl-C while the server hangs, and then SIGKILL": async (given) => {
    const rig = await given.setUp();
    const door = await REAL_DOORS[given.door](rig, given.context);
    await rig.stage.grantByHand("outside");
    const create = { before: CHANGES.create.before, after: CHANGES.update.before };
    const interrupt = atWrite(0, (caught, apply, scene) => hang(caught, scene).then(apply.interrupt));
    const interrupted = await trial(rig, door, create, interrupt);
    expect(interrupted).toMatchObject({
      recovery: "next run",
      output: expect.stringContaining("interrupted"),
    });
    await record(given, "SIGINT in a hang at write 0", interrupted.recovery);

    const kill = atWrite(0, async ({ carryOut }, apply) => {
      await carryOut();
      apply.kill();
      await apply.finished;
    });
    const killed = await trial(rig, door, CHANGES.update, kill);
    expect(killed.recovery).toBe("next run");
    await record(given, "SIGKILL at write 0", killed.recovery);
  },
};

/**
 * Two states add a grant each to one object. A service that takes only whole lists, and has no lock, loses the
 * grant that was written between the other's read and its write, until its own next run.
 */
export function sharingAnObject(outcome: "adds up" | "loses one"): Scenario {
  return async (given) => {
    const usual = await given.setUp();
    const block: Stage["block"] = (grants) => {
      const { type, values } = usual.stage.block(grants);
      return { type, values: { ...values, authoritative: false } };
    };
    const rig = { ...usual, stage: { ...usual.stage, block }, entity: undefined };
    const [ours, theirs] = [DOORS.terraform(rig), DOORS.terraform(rig)];
    const change = { before: { grants: [] }, after: { grants: ["first"] } } as const;
    let second: Promise<unknown> | undefined;
    const fault = atWrite(0, () => {
      second = theirs.converge({ grants: ["third"] });
      return rig.service ? second : sleep(HEAD_START_MS);
    });
    expect((await withRelay(rig, ours, change, fault)).succeeded).toBe(true);
    await second;
    expect(await rig.stage.held()).toEqual(outcome === "adds up" ? ["first", "third"] : ["first"]);
    await theirs.converge({ grants: ["third"] });
    expect(await rig.stage.held()).toEqual(["first", "third"]);
    await record(given, "another state's apply at write 0", outcome === "adds up" ? "same run" : "next run");
  };
}

/** For a platform whose guard rewrites that route. The others leave it as it is. */
export const givingUpTheLastRoute: Scenario = async (given) => {
  for (const [kind, { strike }] of Object.entries(AT_A_WRITE)) {
    const usual = await given.setUp();
    const { owning, operatorCanManage } = await usual.stage.soleRoute();
    const stage = { ...usual.stage, block: () => owning };
    const rig = { ...usual, stage, owns: usual.soleRoute.owns, entity: undefined };
    const change = { before: { grants: ["first"] }, after: { grants: [] } } as const;
    const door = DOORS[given.door](rig);
    await (given.door === "terraform" ? door : DOORS.terraform(rig)).converge(change.before);
    await stage.grantByHand("first");
    const { succeeded } = await withRelay(rig, door, change, atWrite(0, strike));
    expect(await operatorCanManage(), kind).toBe(true);
    await door.converge(change.after);
    expect(await operatorCanManage(), kind).toBe(true);
    await record(given, `${kind} at write 0`, succeeded ? "same run" : "next run");
  }
};

/** Longer than an address that has never answered is tried. */
const DOWNTIME_MS = 3500;

export function goingDown(restart?: () => Promise<void>): Scenario {
  return async (given) => {
    const { strike } = await series(given, CHANGES.update);
    const fault = atWrite(0, async ({ carryOut }, _, { relay }) => {
      await carryOut();
      relay.close();
      await Promise.all([restart?.(), sleep(DOWNTIME_MS)]);
      await relay.open();
    });
    await strike(`${restart ? "a restart" : "a long outage"} at write 0`, fault, true);
  };
}

export const OVER_HTTP: Record<string, Scenario> = {
  "the service refuses connections for some seconds": goingDown(),

  "each request of an update is refused or garbled": async (given) => {
    const { rig, run, strike } = await series(given, CHANGES.update);
    const { requests } = rig.service ?? expect.unreachable();
    let sent: readonly SeenRequest[] = [];
    await run((scene) => {
      const start = requests.length;
      return undisturbed(scene).finally(() => {
        sent = requests.slice(start);
      });
    });
    const kinds = Object.keys(MISHAPS);
    const seed = given.door.length + rig.platform.length;
    const chosen = fc.sample(fc.constantFrom(...kinds), { seed, numRuns: sent.length, unbiased: true });
    for (const [request, one] of chosen.entries()) {
      // A page that passed for a grant's success would let the revoke go ahead.
      const usual = new Set([one, ...(isHttpWrite(sent[request]) ? ["a page with 200"] : [])]);
      for (const kind of IS_EXHAUSTIVE ? kinds : usual) {
        const { mishap, passes } = MISHAPS[kind];
        await strike(`${kind} at request ${request}`, atRequest(request, mishap), passes);
      }
    }
  },

  "the token expires on its way to the first write": async (given) => {
    const { rig, strike } = await series(given, CHANGES.update);
    const { options, expire } = (await rig.token?.()) ?? expect.unreachable();
    const expiring = vi.fn(expire);
    const when = (request: SeenRequest): boolean => {
      if (isHttpWrite(request) && expiring.mock.calls.length === 0) expiring();
      return false;
    };
    rig.service?.mishaps.inject({ kind: "html" }, { when });
    await strike("an expired token at write 0", async ({ start }) => (await start(options)).finished, true);
    expect(expiring).toHaveBeenCalledOnce();
  },
};

/** These take over the process's clock, so nothing may run beside them. */
export function hanging(at: "write 0" | "the first request"): Scenario {
  return async (given) => {
    const { strike } = await series(given, CHANGES.update);
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    given.context.onTestFinished(() => void vi.useRealTimers());
    const outwait = async ({ finished }: Apply): Promise<void> => {
      const ended = vi.fn();
      void finished.then(ended);
      vi.advanceTimersByTime(599_000);
      await nextTurn();
      expect(ended).not.toHaveBeenCalled();
      vi.advanceTimersByTime(1000);
    };
    const fault =
      at === "write 0"
        ? atWrite(0, (caught, apply, scene) => hang(caught, scene).then(() => outwait(apply)))
        : hungFromTheStart(outwait);
    const { output, left } = await strike(`a hang at ${at}`, fault);
    expect(output.match(/served no request for 10 minutes/g)).toHaveLength(1);
    if (at === "write 0") expect(left).not.toBe(0);
  };
}
