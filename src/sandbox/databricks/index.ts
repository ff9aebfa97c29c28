import { devNull } from "node:os";
import { Hono } from "hono";
import { htmlPage, type Served, serve } from "../serve.ts";
import { grantRoutes } from "./catalog/grant-routes.ts";
import { securableRoutes } from "./catalog/securable-routes.ts";
import { ApiError, missing, overloaded } from "./errors.ts";
import { DatabricksHandle } from "./handle.ts";
import { loginRoutes } from "./identity/login-routes.ts";
import { scimRoutes } from "./identity/scim-routes.ts";
import { databricksLogins, type LoginName } from "./logins.ts";
import { furnish } from "./seed.ts";
import { emptyState, type State, type StateOptions } from "./state.ts";
import type { DatabricksSwitches } from "./switches.ts";
import { type Api, json } from "./wire.ts";
import { objectRoutes } from "./workspace/object-routes.ts";
import { permissionRoutes } from "./workspace/permission-routes.ts";

export type { ObjectRef, SecurableRef } from "./handle.ts";
export { databricksLogins, type LoginName } from "./logins.ts";
export { starterObjects, starterSecurables } from "./seed.ts";
export { databricksSwitches } from "./switches.ts";

export interface DatabricksOptions extends StateOptions {
  /** Who `env` logs in as. The starting objects belong to `service-principal` if it is chosen, else to `user`. */
  readonly login?: LoginName;
  readonly latencyMs?: number;
  /** Be an account console, which answers workspace calls with its sign-in page. */
  readonly accountHost?: boolean;
}

export interface DatabricksSimulator extends Served {
  readonly workspaceId: string;
  readonly switches: DatabricksSwitches;
  readonly handle: DatabricksHandle;
  envFor(login: LoginName): Readonly<Record<string, string>>;
}

/** Starts a workspace with a Unity Catalog metastore on a free loopback port. */
export async function startDatabricks(options: DatabricksOptions = {}): Promise<DatabricksSimulator> {
  const { login = "user", latencyMs, accountHost = false } = options;
  const state = emptyState(options);
  const handle = new DatabricksHandle(state);
  furnish(handle, databricksLogins[login === "service-principal" ? login : "user"].principal);

  const served = await serve(createApi(state, accountHost), {
    latencyMs,
    env: (url) => environment(url, login),
    flaky: () => state.switches.get("flaky"),
    refusal: (status, request) => errorReply(state, overloaded(status, new URL(request.url).pathname)),
  });
  const { workspaceId, switches } = state;
  return { ...served, workspaceId, switches, handle, envFor: (other) => environment(served.url, other) };
}

function createApi(state: State, accountHost: boolean): Api {
  const api: Api = new Hono();
  if (accountHost) api.all("/api/*", () => htmlPage(200, "Databricks - Sign In"));
  for (const addRoutes of [
    loginRoutes,
    scimRoutes,
    permissionRoutes,
    objectRoutes,
    grantRoutes,
    securableRoutes,
  ]) {
    addRoutes(api, state);
  }
  api.notFound(({ req }) =>
    errorReply(state, missing(`No API found for '${req.method} ${req.path}'`, "ENDPOINT_NOT_FOUND")),
  );
  api.onError((error) =>
    errorReply(
      state,
      error instanceof ApiError ? error : new ApiError(500, "SANDBOX_BUG", String(error.stack)),
    ),
  );
  return api;
}

function errorReply({ switches }: State, { status, code, message }: ApiError): Response {
  if (switches.get("textErrors")) return new Response(`${code}: ${message}`, { status });
  return json({ error_code: code, message }, status);
}

function environment(url: string, login: LoginName): Record<string, string> {
  const { principal, secret, authType } = databricksLogins[login];
  return {
    DATABRICKS_HOST: url,
    // Named, or the Azure simulator's variables would count as a second way to log in.
    DATABRICKS_AUTH_TYPE: authType,
    // The profiles in ~/.databrickscfg lead to real workspaces.
    DATABRICKS_CONFIG_FILE: devNull,
    ...(authType === "pat"
      ? { DATABRICKS_TOKEN: secret }
      : { DATABRICKS_CLIENT_ID: principal, DATABRICKS_CLIENT_SECRET: secret }),
  };
}
