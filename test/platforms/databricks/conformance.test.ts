import { describe, vi } from "vitest";
import {
  databricksLogins,
  databricksSwitches,
  startDatabricks,
} from "../../../src/sandbox/databricks/index.ts";
import { eachAlone } from "../../../src/sandbox/switches.ts";
import { conformance } from "../../conformance/suite.ts";
import { databricksStage } from "./stage.ts";
import { live, simulated } from "./venue.ts";

const skips = {
  "ownership: an entity that exists is never taken over": "permissions create no object",
  "ownership: data is deleted only by force": "permissions delete no object",
};
const liveSkips = {
  ...skips,
  "rerun: a grant waits for a grantee that is on its way": "a new group can take minutes to appear",
};

// Most of a scenario is waiting: for siblings, for a grantee, for Retry-After.
vi.setConfig({ maxConcurrency: 40 });

describe.concurrent.each([{}, ...eachAlone(databricksSwitches)])("with the switches %j", (switches) => {
  conformance({
    skips,
    setUp: async (context) => databricksStage(context, await simulated(context, switches)),
  });
});

describe.concurrent("in the sandbox, reached as a real workspace is", () => {
  conformance({
    skips: liveSkips,
    async setUp(context) {
      const { url, close } = await startDatabricks();
      context.onTestFinished(close);
      const env = {
        GRANTWISE_LIVE_DATABRICKS_HOST: url,
        GRANTWISE_LIVE_DATABRICKS_TOKEN: databricksLogins.user.secret,
        GRANTWISE_LIVE_DATABRICKS_ADMIN_TOKEN: databricksLogins.admin.secret,
        GRANTWISE_LIVE_DATABRICKS_GROUPS: "analysts,contractors,metastore-admins",
      };
      return databricksStage(context, await live(context, env));
    },
  });
});

describe.runIf(process.env.GRANTWISE_LIVE_DATABRICKS_HOST)("in a real workspace", () => {
  conformance({
    skips: liveSkips,
    setUp: async (context) => databricksStage(context, await live(context, process.env)),
  });
});
