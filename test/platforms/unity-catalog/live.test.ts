import { expect, test } from "vitest";
import { databricksLogins } from "../../../src/sandbox/databricks/index.ts";
import { SCENARIOS } from "../../conformance/scenarios.ts";
import { stack } from "../../support/stack.ts";
import { unityStage } from "./stage.ts";
import { LEDGER, ME, sandbox } from "./support.ts";
import { liveVenue } from "./venue.ts";

test("the stage for a real workspace does all its work over HTTP", async (context) => {
  const { url, handle } = await sandbox();
  const venue = await liveVenue({
    GRANTWISE_LIVE_UNITY_HOST: url,
    GRANTWISE_LIVE_UNITY_TOKEN: databricksLogins.user.secret,
    GRANTWISE_LIVE_UNITY_OWNER_TOKEN: databricksLogins.admin.secret,
    GRANTWISE_LIVE_UNITY_SCHEMA: LEDGER.name,
    GRANTWISE_LIVE_UNITY_GROUPS: "analysts,auditors",
  });
  const stage = await unityStage(context, "databricks_grants", venue);
  await SCENARIOS["no lock-out: a destroy keeps the operator's last route, and says so"](
    stage,
    stack(stage.options),
  );
  expect(handle.grants(LEDGER)).toEqual({ [ME]: ["MANAGE", "USE_SCHEMA"] });
});
