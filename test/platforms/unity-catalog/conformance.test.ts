import { describe, vi } from "vitest";
import { databricksSwitches } from "../../../src/sandbox/databricks/index.ts";
import { eachAlone } from "../../../src/sandbox/switches.ts";
import { conformance } from "../../conformance/suite.ts";
import { TYPES, unityStage } from "./stage.ts";
import { liveVenue, simulatedVenue } from "./venue.ts";

const skips = {
  "ownership: an entity that exists is never taken over": "grants make no entity",
  "ownership: data is deleted only by force": "grants make no entity",
};

// Most of a scenario is waiting: for siblings, for a grantee, for Retry-After.
vi.setConfig({ maxConcurrency: 40 });

// A switch acts below what tells the two resources apart, so they take turns.
const runs = TYPES.flatMap((type, turn) =>
  [{}, ...eachAlone(databricksSwitches).filter((_, index) => index % TYPES.length === turn)].map(
    (switches) => [type, switches] as const,
  ),
);

describe.concurrent.each(runs)("%s with the switches %j", (type, switches) => {
  conformance({
    skips,
    setUp: async (context) => unityStage(context, type, await simulatedVenue(context, { switches })),
  });
});

describe.runIf(process.env.GRANTWISE_LIVE_UNITY_HOST).each(TYPES)("%s in a real workspace", (type) => {
  conformance({
    skips: {
      ...skips,
      "rerun: a grant waits for a grantee that is on its way": "it would add an account group",
    },
    setUp: async (context) => unityStage(context, type, await liveVenue(process.env)),
  });
});
