/** What the cases of the workspace and of Unity Catalog share. */
import pThrottle from "p-throttle";
import type { Contender, Opened, Phase, Point } from "./frame/case.ts";
import type { Rig } from "./frame/rig.ts";
import { type Configuration, vendorProvider } from "./frame/terraform.ts";

/** A simulator, in a process of its own. */
export interface Workspace {
  env(): Opened["env"];
  hold(phase: Phase): void;
  held(): string[];
  requests(): number;
}

export type Send = (method: string, path: string, body?: object) => Promise<void>;

export const REPLAYED = "databricks/databricks (replayed requests)";

export async function openWorkspace(
  module: string,
  point: Point,
  rig: Rig,
  expected: Opened["stage"]["expected"],
): Promise<Opened> {
  const url = new URL(module, import.meta.url);
  const { env, hold, held, requests } = await rig.apart<(point: Point) => Promise<Workspace>>(url, point);
  return {
    env: await env(),
    stage: { clear: () => hold("empty"), seed: () => hold("applied"), held, expected, requests },
  };
}

export function realVendor(rig: Rig, configuration: Configuration): Promise<Contender | undefined> {
  const mirror = process.env.GRANTWISE_BENCH_DATABRICKS_MIRROR;
  return vendorProvider(rig, { ...configuration, source: "databricks/databricks", mirror });
}

/** Bare requests to a workspace, at the vendor's default of 15 a second. */
export function atVendorPace(env: Readonly<Record<string, string>>): Send {
  return pThrottle({ limit: 15, interval: 1000 })(async (method: string, path: string, body?: object) => {
    const reply = await fetch(`${env.DATABRICKS_HOST}${path}`, {
      method,
      headers: { authorization: `Bearer ${env.DATABRICKS_TOKEN}` },
      body: body && JSON.stringify(body),
    });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
  });
}
