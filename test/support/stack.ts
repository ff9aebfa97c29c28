import { expect } from "vitest";
import type { Blocks, Options, Run, Stack } from "./blocks.ts";
import { InProcessStack } from "./in-process-stack.ts";
import { RealStack } from "./real-stack.ts";
import type { Tool } from "./terraform.ts";

export type { Block, Blocks, Options, Run, Stack } from "./blocks.ts";

export type Driver = Tool | "in-process";

/** Fast by default. GRANTWISE_DRIVER=terraform, or opentofu, runs the same tests under the real program. */
const DEFAULT_DRIVER = (process.env.GRANTWISE_DRIVER ?? "in-process") as Driver;

export function stack(options: Options, driver: Driver = DEFAULT_DRIVER): Stack {
  return driver === "in-process" ? new InProcessStack(options) : new RealStack(options, driver);
}

/** Applies, and demands success and an empty plan afterwards. No blocks is a destroy. */
export async function converge(target: Stack, blocks: Blocks): Promise<Run> {
  const run = await target.tryApply(blocks);
  expect(run.errors).toEqual([]);
  if (Object.keys(blocks).length === 0) expect(await target.state()).toEqual({});
  else await expectSettled(target, blocks);
  return run;
}

export async function expectSettled(target: Stack, blocks: Blocks): Promise<void> {
  const { changes, errors } = await target.plan(blocks);
  expect({ changes, errors }).toEqual({ changes: {}, errors: [] });
}
