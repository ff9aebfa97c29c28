import { describe } from "vitest";
import { ADLS_SWITCHES, type AdlsOptions } from "../../../src/sandbox/adls/index.ts";
import { eachAlone } from "../../../src/sandbox/switches.ts";
import { conformance } from "../../conformance/suite.ts";
import type { Driver } from "../../support/stack.ts";
import { adlsStage } from "./stage.ts";
import { trustSandboxes } from "./support.ts";

trustSandboxes();

function run(options: AdlsOptions, driver?: Driver) {
  conformance({
    setUp: (context) => adlsStage(context, options),
    driver,
    skips: { "rerun: a grant waits for a grantee that is on its way": "the service takes any object id" },
  });
}

/** The switches that a super-user never meets. The others run with a given key, which spares the logins. */
const ON_RIGHTS = ["maskLimitsOther", "aclCallsSkipAncestors", "unchangedOwnerAllowed"];

describe.concurrent("with a key that it fetches", () => run({ login: "contributor" }));
describe.concurrent("as an owner without a data role", () => run({ login: "acl-only" }));
describe.concurrent.each(eachAlone(ADLS_SWITCHES))("with %o", (switches) =>
  run({ switches, login: ON_RIGHTS.some((name) => name in switches) ? "acl-only" : undefined }),
);
describe("under Terraform", () => run({ login: "contributor" }, "terraform"));
