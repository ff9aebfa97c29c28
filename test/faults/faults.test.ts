import { describe, type TestContext, test, vi } from "vitest";
import { trustSandboxes } from "../platforms/adls/support.ts";
import { restartServer } from "../support/lease.ts";
import { useMysql } from "../support/mysql.ts";
import { usePostgresql } from "../support/postgresql.ts";
import { DOORS, type DoorName } from "./doors.ts";
import { adlsRig, databricksRig, lakeRig, mysqlRig, postgresqlRig, type Rig, unityRig } from "./rigs.ts";
import {
  EVERYWHERE,
  givingUpTheLastRoute,
  goingDown,
  hanging,
  IS_EXHAUSTIVE,
  OVER_HTTP,
  type Scenario,
  sharingAnObject,
} from "./scenarios.ts";

// Much of a trial is waiting for retries.
vi.setConfig({ maxConcurrency: 12, ...(IS_EXHAUSTIVE && { testTimeout: 1_800_000 }) });
trustSandboxes();

// These are restarted, so they are this file's own. What MySQL has committed must outlast its process.
const mysql = useMysql("mysql-8.4", ["--innodb-flush-log-at-trx-commit=2"]);
const postgresql = usePostgresql("postgresql-18", {});

interface Platform {
  setUp(context: TestContext): Promise<Rig>;
  /** Beside those that apply everywhere. */
  readonly scenarios: Record<string, Scenario>;
  /** Whether each test has a server to itself. */
  readonly concurrent: boolean;
  /** It has no lock, and even a grant replaces an object's whole list. */
  readonly replacesLists?: boolean;
}

const RESTART = "the server crashes and restarts";
const GUARDED = { ...OVER_HTTP, "the operator's last route is given up": givingUpTheLastRoute };

const PLATFORMS: Record<string, Platform> = {
  mysql: {
    setUp: () => mysqlRig(mysql),
    scenarios: { [RESTART]: goingDown(() => restartServer(mysql)) },
    concurrent: false,
  },
  postgresql: {
    setUp: () => postgresqlRig(postgresql),
    scenarios: { [RESTART]: goingDown(() => restartServer(postgresql)) },
    concurrent: false,
  },
  databricks: { setUp: databricksRig, scenarios: GUARDED, concurrent: true },
  "unity-catalog": { setUp: unityRig, scenarios: GUARDED, concurrent: true },
  adls: { setUp: adlsRig, scenarios: GUARDED, concurrent: true, replacesLists: true },
  lakeformation: { setUp: lakeRig, scenarios: OVER_HTTP, concurrent: true },
};

function register(
  { setUp }: Platform,
  scenarios: Record<string, Scenario>,
  doors = Object.keys(DOORS) as DoorName[],
): void {
  for (const door of doors) {
    for (const [name, scenario] of Object.entries(scenarios)) {
      test(`${door}: ${name}`, (context) => scenario({ context, door, setUp: () => setUp(context) }));
    }
  }
}

describe.concurrent.each(Object.entries(PLATFORMS))("%s", (_, platform) => {
  const { concurrent, scenarios, replacesLists } = platform;
  describe("under faults", { concurrent }, () => {
    register(platform, { ...EVERYWHERE, ...scenarios });
    const sharing = sharingAnObject(replacesLists ? "loses one" : "adds up");
    register(platform, { "two states write to one object at once": sharing }, ["terraform"]);
  });
});

describe.each(Object.entries(PLATFORMS))("%s", (_, platform) => {
  register(platform, {
    "a server that hangs at a write is given up after 10 minutes": hanging("write 0"),
    // A SQL login has a shorter limit of its own, which the connectors' tests try.
    ...(platform.concurrent && { "so is one that never answers": hanging("the first request") }),
  });
});
