import { auth as basicAuth } from "hono/utils/basic-auth";
import { ApiError, denied } from "../errors.ts";
import type { State } from "../state.ts";
import { type Api, type Call, json } from "../wire.ts";
import type { Credentials } from "./credentials.ts";
import type { Principal } from "./directory.ts";

const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const JWT = "urn:ietf:params:oauth:token-type:jwt";

/** The OAuth endpoints, and the check of credentials that guards every route added after these. */
export function loginRoutes(api: Api, { credentials, directory, workspaceId }: State): void {
  // The vendor's newer SDKs start here, and cannot find the token endpoint without it.
  api.get("/.well-known/databricks-config", (call) =>
    json({ oidc_endpoint: new URL("/oidc", call.req.url).href, workspace_id: workspaceId }),
  );

  api.get("/oidc/.well-known/oauth-authorization-server", (call) => {
    const issuer = new URL("/oidc", call.req.url).href;
    return json({
      issuer,
      authorization_endpoint: `${issuer}/v1/authorize`,
      token_endpoint: `${issuer}/v1/token`,
      grant_types_supported: ["client_credentials", TOKEN_EXCHANGE],
    });
  });

  api.post("/oidc/v1/token", async (call) => {
    const form = new URLSearchParams(await call.req.text());
    try {
      return json({
        access_token: credentials.addToken(oauthClient(call, form, credentials), "oauth"),
        token_type: "Bearer",
        scope: form.get("scope") ?? "all-apis",
        expires_in: credentials.tokenLifetimeSeconds,
      });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return json({ error: error.code, error_description: error.message }, error.status);
    }
  });

  api.use("/api/*", async (call, next) => {
    const principal = authenticate(call, credentials);
    const addressed = call.req.header("x-databricks-workspace-id") ?? workspaceId;
    if (principal.reach === "account" || addressed !== workspaceId) {
      throw denied(`Unauthorized access to workspace: ${addressed}`);
    }
    call.set("caller", directory.asCaller(principal));
    await next();
    call.res.headers.set("x-databricks-org-id", workspaceId);
  });
}

function authenticate(call: Call, credentials: Credentials): Principal {
  const bearer = /^Bearer (.+)$/i.exec(call.req.header("authorization") ?? "")?.[1];
  if (bearer) return credentials.byToken(bearer);
  const basic = basicAuth(call.req.raw);
  const user = basic && credentials.byPassword(basic.username, basic.password);
  if (user?.kind === "user") return user;
  throw new ApiError(
    401,
    "UNAUTHENTICATED",
    "Credential was not sent or was of an unsupported type for this API.",
  );
}

function oauthClient(call: Call, form: URLSearchParams, credentials: Credentials): Principal {
  const grant = form.get("grant_type");
  if (grant === TOKEN_EXCHANGE) return federatedClient(form, credentials);
  if (grant !== "client_credentials") {
    throw new ApiError(400, "unsupported_grant_type", `Unsupported grant type: ${grant}`);
  }
  const basic = basicAuth(call.req.raw);
  const client = credentials.byPassword(
    basic?.username ?? form.get("client_id") ?? "",
    basic?.password ?? form.get("client_secret") ?? "",
  );
  if (client?.kind !== "service-principal") {
    throw new ApiError(401, "invalid_client", "Client authentication failed");
  }
  if (!form.get("scope")) throw new ApiError(400, "invalid_scope", "A scope is required");
  return client;
}

function federatedClient(form: URLSearchParams, credentials: Credentials): Principal {
  if (form.get("subject_token_type") !== JWT) {
    throw new ApiError(400, "invalid_request", "Unsupported subject_token_type");
  }
  const subject = credentials.byFederated(form.get("subject_token") ?? "");
  // An account-wide policy needs no client id; a service principal's policy needs its own.
  const clientId = form.get("client_id")?.toLowerCase();
  if (!subject || (clientId && clientId !== subject.name)) {
    throw new ApiError(
      400,
      "invalid_grant",
      "TOKEN_INVALID (Ensure a valid federation policy has been configured)",
    );
  }
  return subject;
}
