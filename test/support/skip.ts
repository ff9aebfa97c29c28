import { beforeAll, type RunnerTask, type RunnerTestCase, TestRunner } from "vitest";
import { MissingProgram } from "./programs.ts";

let file: RunnerTask | undefined;
// biome-ignore lint/correctness/noEmptyPattern: Vitest wants its fixtures argument destructured
beforeAll(({}, suite) => {
  file = suite;
});

/** Where a program is not to be had, skips the running test or suite. Under CI that is a failure. */
export async function orSkip<Value>(needed: Promise<Value>): Promise<Value> {
  try {
    return await needed;
  } catch (error) {
    if (!(error instanceof MissingProgram) || process.env.CI === "true") throw error;
    console.warn(`Skipped. ${error.message}`);
    // Only a test can skip. Thrown from a `beforeAll`, its signal skips the whole suite.
    (TestRunner.getCurrentTest() ?? (file && nextTest(file)))?.context.skip(error.message);
    throw error;
  }
}

function nextTest(task: RunnerTask): RunnerTestCase | undefined {
  if (task.type === "test") return task;
  const running = task.tasks.find((child) => child.result?.state === "run");
  return running ? nextTest(running) : task.tasks.map(nextTest).find(Boolean);
}
