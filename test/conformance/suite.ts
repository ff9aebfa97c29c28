import { type TestContext, test } from "vitest";
import { type Driver, stack } from "../support/stack.ts";
import { SCENARIOS, type ScenarioName } from "./scenarios.ts";
import type { Stage } from "./stage.ts";

export interface Conformance {
  /** Called for each scenario. It cleans up through `context.onTestFinished`, so that scenarios can run at once. */
  setUp(context: TestContext): Promise<Stage>;
  readonly driver?: Driver;
  /** What does not apply to the platform, with the reason. */
  readonly skips?: Partial<Record<ScenarioName, string>>;
}

/** Registers every scenario in the enclosing `describe`. */
export function conformance({ setUp, driver, skips = {} }: Conformance): void {
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    const reason = skips[name as ScenarioName];
    if (reason) {
      test.skip(`${name} (${reason})`);
      continue;
    }
    test(name, async (context) => {
      const stage = await setUp(context);
      await scenario(stage, stack(stage.options, driver));
    });
  }
}
