import { describe, vi } from "vitest";
import { lakeFormationSwitches } from "../../../src/sandbox/lakeformation/index.ts";
import { eachAlone } from "../../../src/sandbox/switches.ts";
import { conformance } from "../../conformance/suite.ts";
import { lakeStage } from "./stage.ts";

// Most of a scenario's time is spent waiting for lag and for retries.
vi.setConfig({ maxConcurrency: 40 });

const skips = {
  "ownership: an entity that exists is never taken over": "only grants are managed",
  "ownership: data is deleted only by force": "only grants are managed",
};

describe.concurrent.each([{}, ...eachAlone(lakeFormationSwitches)])("with %j", (switches) => {
  conformance({ setUp: (context) => lakeStage(context, switches), skips });
});
