import { onTestFinished } from "vitest";
import {
  type DatabricksOptions,
  type DatabricksSimulator,
  databricksLogins,
  type LoginName,
  type SecurableRef,
  startDatabricks,
} from "../../../src/sandbox/databricks/index.ts";
import type { Values } from "../../../src/schema/value.ts";
import { type Block, type Options, stack } from "../../support/stack.ts";

export const ME = databricksLogins.user.principal;
/** The default login owns these. */
export const MAIN: SecurableRef = { type: "catalog", name: "main" };
export const ORDERS: SecurableRef = { type: "table", name: "main.sales.orders" };
/** It manages these through data-engineers, and owns none of them. */
export const FINANCE: SecurableRef = { type: "catalog", name: "finance" };
export const LEDGER: SecurableRef = { type: "schema", name: "finance.ledger" };
export const ENTRIES: SecurableRef = { type: "table", name: "finance.ledger.entries" };

export type Privileges = Readonly<Record<string, readonly string[]>>;

export function grant(
  on: SecurableRef,
  principal: string,
  privileges: readonly string[],
  more: Values = {},
): Block {
  return { type: "databricks_grant", values: { [on.type]: on.name, principal, privileges, ...more } };
}

export function grants(on: SecurableRef, held: Privileges, more: Values = {}): Block {
  const blocks = Object.entries(held).map(([principal, privileges]) => ({ principal, privileges }));
  return { type: "databricks_grants", values: { [on.type]: on.name, grant: blocks, ...more } };
}

export function connecting(host: string, token: string, more: Values = {}): Options {
  return { provider: { databricks: { host, token, auth_type: "pat", rate_limit: 10_000, ...more } } };
}

export function as({ url }: Pick<DatabricksSimulator, "url">, login: LoginName, more?: Values): Options {
  return connecting(url, databricksLogins[login].secret, more);
}

/** A workspace that lasts for one test, and an empty state that is connected to it. */
export async function sandbox(options: DatabricksOptions = {}) {
  const databricks = await startDatabricks(options);
  onTestFinished(() => databricks.close());
  const requestsOf = async (work: () => Promise<unknown>): Promise<string[]> => {
    const before = databricks.requests.length;
    await work();
    return databricks.requests.slice(before).map(({ method, url }) => `${method} ${url.split("?")[0]}`);
  };
  return { ...databricks, requestsOf, tf: stack(as(databricks, options.login ?? "user")) };
}
