import { expect, type TestContext } from "vitest";
import { Fault } from "../../src/engine/fault.ts";
import { door } from "../conformance/policy.ts";
import type { Data } from "../conformance/policy-stage.ts";
import type { Grant } from "../conformance/stage.ts";
import type { Running } from "../support/command.ts";
import { InProcessStack } from "../support/in-process-stack.ts";
import { hclOf } from "../support/real-stack.ts";
import { type Blocks, converge, type Options } from "../support/stack.ts";
import { startCli, tempFolder, workspace } from "../support/terraform.ts";
import type { Rig } from "./rigs.ts";

/** What is declared, whichever the door. */
export interface Wish {
  readonly grants: readonly Grant[];
  readonly entity?: boolean;
}

export interface Apply {
  readonly finished: Promise<{
    readonly succeeded: boolean;
    readonly output: string;
    /** How many changes it says remain, if it says. */
    readonly left?: number;
  }>;
  /** Ctrl-C. */
  interrupt(): void;
  /** Nothing that it does from now on is recorded. In this process, its relay must be closed as well. */
  kill(): void;
}

export interface Door {
  readonly makesEntities: boolean;
  start(wish: Wish, options: Options): Promise<Apply>;
  /** Applies with nothing in the way, and demands success. */
  converge(wish: Wish): Promise<unknown>;
  /** Notes the state as it is, and returns what brings that back. */
  bookmark?(): () => void;
  /** If the entity exists and no state records it, demands the error that says so, and imports it. */
  importOrphan?(wish: Wish): Promise<boolean>;
}

function blocksOf({ stage, entity }: Rig, wish: Wish): Blocks {
  return {
    ...(wish.grants.length > 0 && { main: stage.block(wish.grants) }),
    ...(wish.entity && entity?.blocks),
  };
}

function contentsOf({ owns, line, entity }: Rig, wish: Wish): Data {
  const grants = wish.grants.map(line);
  if (!entity?.policy) return { grants };
  const { principal, line: granting } = entity.policy;
  return {
    owns: { ...owns, principals: [...(owns.principals as string[]), principal] },
    ...(wish.entity ? { logins: [granting.to], grants: [...grants, granting] } : { grants }),
  };
}

export function terraformDoor(rig: Rig): Door {
  let stack = new InProcessStack(rig.connecting());
  const direct = (): InProcessStack => {
    stack.reconfigure(rig.connecting());
    return stack;
  };
  return {
    makesEntities: rig.entity !== undefined,
    async start(wish, options) {
      const running = stack;
      running.reconfigure(options);
      return {
        finished: running
          .tryApply(blocksOf(rig, wish))
          .then(({ errors, output }) => ({ succeeded: errors.length === 0, output })),
        interrupt: () => running.interrupt(),
        kill() {
          stack = running.copy();
          running.interrupt();
        },
      };
    },
    converge: (wish) => converge(direct(), blocksOf(rig, wish)),
    bookmark() {
      const saved = stack.copy();
      return () => {
        stack = saved.copy();
      };
    },
    async importOrphan(wish) {
      const { entity } = rig;
      if (!wish.entity || !entity || "ledger" in (await stack.state())) return false;
      if ((await entity.state()) === "absent") return false;
      const blocks = blocksOf(rig, wish);
      expect((await direct().tryApply(blocks)).output).toContain(`terraform import ${blocks.ledger.type}.`);
      expect((await stack.import(blocks, "ledger", entity.importId)).errors).toEqual([]);
      return true;
    },
  };
}

export function policyDoor(rig: Rig): Door {
  const through = (options: Options) => door(rig.platform, rig.owns, options);
  return {
    makesEntities: rig.entity?.policy !== undefined,
    async start(wish, options) {
      const stop = new AbortController();
      return {
        finished: through(options)
          .apply(contentsOf(rig, wish), { signal: stop.signal })
          .then(({ outcome, remaining }) => ({
            succeeded: outcome === "applied",
            left: remaining.flatMap(({ changes }) => changes).length,
            output: remaining
              .flatMap(({ errors }) => errors.map(({ summary, detail }) => `${summary}: ${detail}`))
              .join("\n"),
          })),
        interrupt: () => stop.abort(new Fault("Stopped", "The run was interrupted.")),
        kill: () => stop.abort(new Fault("Stopped", "The run was interrupted.")),
      };
    },
    // An apply checks for itself that a new plan is empty.
    converge: async (wish) =>
      expect(await through(rig.connecting()).apply(contentsOf(rig, wish))).toMatchObject({
        remaining: [],
        outcome: "applied",
      }),
  };
}

/** The signals go to the whole group, as a terminal's and a cancelled job's do. */
function applyOf({ child, finished }: Running, context: TestContext): Apply {
  const signal = (name: NodeJS.Signals) => () => void (child.pid && process.kill(-child.pid, name));
  context.onTestFinished(() => {
    if (child.exitCode === null && child.signalCode === null) signal("SIGKILL")();
  });
  return {
    finished: finished.then(({ code, output }) => ({ succeeded: code === 0, output })),
    interrupt: signal("SIGINT"),
    kill: signal("SIGKILL"),
  };
}

export async function realTerraformDoor(rig: Rig, context: TestContext): Promise<Door> {
  // A killed provider leaves its socket behind.
  const tf = await workspace({ env: { ...rig.connecting().env, TMPDIR: await tempFolder() } });
  const declare = (wish: Wish, { provider }: Options) => tf.write(hclOf(blocksOf(rig, wish), provider));
  return {
    makesEntities: false,
    async start(wish, options) {
      await declare(wish, options);
      return applyOf(await tf.start("apply", "-auto-approve"), context);
    },
    converge: (wish) => declare(wish, rig.connecting()).then(() => tf.apply()),
  };
}

/** A policy keeps no state, so the next run is the same in any process. */
export async function realPolicyDoor(rig: Rig, context: TestContext): Promise<Door> {
  return {
    ...policyDoor(rig),
    async start(wish, options) {
      const file = await door(rig.platform, rig.owns, options).file(contentsOf(rig, wish));
      const args = ["apply", "--auto-approve", "--file", file];
      return applyOf(await startCli(args, { env: options.env, detached: true }), context);
    },
  };
}

export const DOORS = { terraform: terraformDoor, policy: policyDoor };
export const REAL_DOORS = { terraform: realTerraformDoor, policy: realPolicyDoor };
export type DoorName = keyof typeof DOORS;
