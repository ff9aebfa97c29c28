import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { type Starters, startLender } from "./lender.ts";
import { MYSQL_SERVERS, startMysql } from "./mysql-daemon.ts";
import { POSTGRESQL_SERVERS, startPostgresql } from "./postgresql-daemon.ts";
import { scratch } from "./scratch.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** A temporary folder that the test files of one run share. */
    runFolder: string;
    lender: string;
  }
}

/** The servers that test files can lease. None starts before a test asks for it. */
const STARTERS: Starters = Object.fromEntries([
  ...MYSQL_SERVERS.map((name) => [name, () => startMysql(name)]),
  ...POSTGRESQL_SERVERS.map((name) => [name, () => startPostgresql(name)]),
]);

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const folder = await scratch("run");
  const lender = join(folder.path, "lender.sock");
  const stopServers = await startLender(lender, STARTERS);
  project.provide("runFolder", folder.path);
  project.provide("lender", lender);
  return async () => {
    await stopServers();
    await folder.remove();
  };
}
