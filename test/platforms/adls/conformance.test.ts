import { describe, test, vi } from "vitest";
import { type AdlsOptions, adlsSwitches } from "../../../src/sandbox/adls/index.ts";
import { eachAlone } from "../../../src/sandbox/switches.ts";
import { SCENARIOS, type ScenarioName } from "../../conformance/scenarios.ts";
import { conformance } from "../../conformance/suite.ts";
import { type Driver, stack } from "../../support/stack.ts";
import { adlsStage } from "./stage.ts";
import { trustSandboxes } from "./support.ts";

trustSandboxes();
// Most of a scenario's time is spent waiting for siblings and for retries.
vi.setConfig({ maxConcurrency: 40 });

function run(options: AdlsOptions) {
  conformance({
    setUp: (context) => adlsStage(context, options),
    skips: { "rerun: a grant waits for a grantee that is on its way": "the service takes any object id" },
  });
}

function runSome(names: readonly ScenarioName[], options: AdlsOptions, driver?: Driver) {
  test.for(names)("%s", async (name, context) => {
    const stage = await adlsStage(context, options);
    await SCENARIOS[name](stage, stack(stage.options, driver));
  });
}

/** The switches that a super-user never meets. The others run with a given key, which spares logins and handshakes. */
const ON_RIGHTS = ["maskLimitsOther", "aclCallsSkipAncestors", "unchangedOwnerAllowed"];
const ALONE = eachAlone(adlsSwitches);

describe.concurrent("with a key that it fetches", () => run({ login: "contributor" }));
describe.concurrent("as an owner without a data role", () => run({ login: "acl-only" }));
describe.concurrent("with every switch moved", () =>
  run({ login: "acl-only", switches: Object.assign({}, ...ALONE) }));

describe.concurrent.each(ALONE)("with %o", (switches) =>
  run({
    switches,
    ...(ON_RIGHTS.some((name) => name in switches) ? { login: "acl-only" } : { plain: true }),
  }),
);

// These rest on what Terraform itself does: its checks of a plan, its order, and its import.
describe("under Terraform", () =>
  runSome(
    [
      "converges: another spelling is no change, and the state keeps the user's",
      "no lapse: a renamed block keeps its grants",
      "ownership: an import plans empty, and letting go of it revokes nothing",
    ],
    { login: "contributor" },
    "terraform",
  ));
