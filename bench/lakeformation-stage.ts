import { CONSUMER, type Grant, roleArn, startLakeFormation } from "../src/sandbox/lakeformation/index.ts";
import type { Phase, Point } from "./frame/case.ts";

const DATABASE = "warehouse";
const ANALYST = roleArn(CONSUMER, "analyst");

/** Other principals' grants on other tables, in the shape "crowded". */
const CROWD = { principals: 100, tables: 1000 };

export interface TableGrant {
  readonly principal: string;
  readonly database: string;
  readonly table: string;
  readonly permissions: readonly string[];
}

export function grantsOf(size: number, phase: Phase): TableGrant[] {
  return Array.from({ length: phase === "empty" ? 0 : size }, (_, index) => ({
    principal: ANALYST,
    database: DATABASE,
    table: `table_${index}`,
    permissions:
      phase === "changed" && index === 0 ? ["DESCRIBE", "INSERT", "SELECT"] : ["DESCRIBE", "SELECT"],
  }));
}

export function lineOf({ table, permissions }: Pick<TableGrant, "table" | "permissions">): string {
  return `${table}: ${permissions}`;
}

function stored({ principal, database, table, permissions }: TableGrant): Grant {
  return {
    account: CONSUMER,
    principal,
    resource: { Table: { DatabaseName: database, Name: table } },
    permissions,
  };
}

interface Service {
  address(): { readonly url: string; readonly env: Readonly<Record<string, string>> };
  clear(): void;
  seed(): void;
  held(): string[];
  requests(): number;
}

/** The simulator, to be run in a process of its own. */
export async function serve({ size, delayMs, shape }: Point): Promise<Service> {
  const lake = await startLakeFormation({ empty: true, latencyMs: delayMs });
  const site = { catalog: CONSUMER, database: DATABASE };
  lake.console.addDatabase(site);
  for (const { table } of grantsOf(size, "applied"))
    lake.console.addTable({ ...site, table, columns: ["id"] });
  if (shape === "crowded") {
    const tables = Array.from({ length: CROWD.tables }, (_, index) => `other_${index}`);
    for (const table of tables) lake.console.addTable({ ...site, table, columns: ["id"] });
    for (let index = 0; index < CROWD.principals; index++) {
      const { arn: principal } = lake.console.addIdentity({ account: CONSUMER, name: `team-${index}` });
      for (const table of tables)
        lake.console.grant(stored({ ...site, principal, table, permissions: ["DESCRIBE"] }));
    }
  }
  const held = (): Grant[] => lake.console.grants({ principal: ANALYST });
  return {
    address: () => ({ url: lake.url, env: lake.env }),
    clear() {
      for (const grant of held()) lake.console.revoke(grant);
    },
    seed() {
      for (const grant of grantsOf(size, "applied")) lake.console.grant(stored(grant));
    },
    held: () =>
      held().map(({ resource, permissions }) => lineOf({ table: resource.Table?.Name ?? "", permissions })),
    requests: () => lake.requests.length,
  };
}
