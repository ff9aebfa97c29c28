import pThrottle from "p-throttle";

export type Send = (method: string, path: string, body?: object) => Promise<void>;

export const REPLAYED = "databricks/databricks (replayed requests)";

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
