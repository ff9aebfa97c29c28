import { expect, onTestFinished } from "vitest";
import {
  type DatabricksOptions,
  databricksLogins,
  type LoginName,
  startDatabricks,
} from "../../../src/sandbox/databricks/index.ts";

export const ENGINEER = databricksLogins.user.principal;
export const ANALYST = databricksLogins.analyst.principal;
export const ADMIN = databricksLogins.admin.principal;
export const ETL = databricksLogins["service-principal"].principal;

/** A simulator for one test, and a bare HTTP client for each login. */
export async function start(options?: DatabricksOptions) {
  const simulator = await startDatabricks(options);
  onTestFinished(simulator.close);

  const withToken = (token: string) => {
    const send = (method: string) => async (path: string, body?: unknown) => {
      const response = await fetch(`${simulator.url}/api/${path}`, {
        method,
        headers: { authorization: `Bearer ${token}` },
        body: typeof body === "object" ? JSON.stringify(body) : (body as string | undefined),
      });
      const { status, headers } = response;
      const text = await response.text();
      return {
        status,
        headers,
        text,
        body: headers.get("content-type")?.includes("json") ? JSON.parse(text) : {},
      };
    };
    return {
      get: send("GET"),
      put: send("PUT"),
      patch: send("PATCH"),
      post: send("POST"),
      delete: send("DELETE"),
    };
  };
  const as = (login: LoginName) =>
    withToken(simulator.handle.addBearerToken(databricksLogins[login].principal));

  return { ...simulator, withToken, as, user: as("user"), admin: as("admin"), analyst: as("analyst") };
}

export type Client = Awaited<ReturnType<typeof start>>["user"];

export function refusal(status: number, code: string, message: string | RegExp = /./) {
  return { status, body: { error_code: code, message: expect.stringMatching(message) } };
}

/** The bodies of every page of a listing whose path already has a query. */
export async function pages(client: Client, path: string) {
  const bodies = [(await client.get(path)).body];
  while (bodies.at(-1).next_page_token) {
    bodies.push(
      (await client.get(`${path}&page_token=${encodeURIComponent(bodies.at(-1).next_page_token)}`)).body,
    );
  }
  return bodies;
}
