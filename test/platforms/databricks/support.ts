import { onTestFinished, vi } from "vitest";
import {
  type DatabricksOptions,
  type DatabricksSimulator,
  databricksLogins,
  type LoginName,
  startDatabricks,
  starterObjects,
} from "../../../src/sandbox/databricks/index.ts";
import type { Values } from "../../../src/schema/value.ts";
import { type Block, type Driver, type Options, stack } from "../../support/stack.ts";

export const USER = databricksLogins.user.principal;
export const ETL = databricksLogins["service-principal"].principal;
export const ANALYST = databricksLogins.analyst.principal;
export const ADMIN = databricksLogins.admin.principal;

export const { clusters: CLUSTER, jobs: JOB, pipelines: PIPELINE, directories: FOLDER } = starterObjects;
export const WAREHOUSE = starterObjects["sql/warehouses"];
export const TOKENS = { type: "authorization", id: "tokens" } as const;

export type Levels = Readonly<Record<string, string>>;

export function fieldOf(name: string): string {
  if (name.includes("@")) return "user_name";
  return /^[\da-f-]{36}$/i.test(name) ? "service_principal_name" : "group_name";
}

export function permissions(values: Values, levels: Levels): Block {
  const access_control = Object.entries(levels).map(([name, permission_level]) => ({
    [fieldOf(name)]: name,
    permission_level,
  }));
  return { type: "databricks_permissions", values: { ...values, access_control } };
}

export function connecting(
  { url }: DatabricksSimulator,
  login: LoginName = "user",
  more: Values = {},
): Options {
  const { principal, secret, authType } = databricksLogins[login];
  const credentials =
    authType === "pat" ? { token: secret } : { client_id: principal, client_secret: secret };
  return { provider: { databricks: { host: url, auth_type: authType, ...credentials, ...more } } };
}

/** A simulator for this test, and a stack that is logged in to it. */
export async function setUp(options: DatabricksOptions = {}, driver?: Driver) {
  const server = await startDatabricks(options);
  onTestFinished(server.close);
  const requestsDuring = async (work: () => Promise<unknown>): Promise<string[]> => {
    const start = server.requests.length;
    await work();
    return server.requests.slice(start).map(({ method, url }) => `${method} ${url.split("?")[0]}`);
  };
  return {
    server,
    handle: server.handle,
    requestsDuring,
    tf: stack(connecting(server, options.login), driver),
  };
}

/** Makes the clock run fast for the rest of a test, so that a deadline passes after a few tries. */
export function skipWaits(): void {
  const [now, started] = [Date.now, Date.now()];
  const clock = vi.spyOn(Date, "now").mockImplementation(() => started + (now() - started) * 100);
  onTestFinished(() => clock.mockRestore());
}
