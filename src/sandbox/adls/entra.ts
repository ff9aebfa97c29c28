/** The ways to get a token: Entra's client credentials grant, a managed identity, and a CI system's OIDC call. */
import { createHash, X509Certificate } from "node:crypto";
import { type Context, Hono } from "hono";
import jwt from "jsonwebtoken";
import { type Cloud, originOf } from "./cloud.ts";
import { type Principal, TENANT_ID } from "./tenant.ts";

export const MANAGED_IDENTITY_PATH = "/metadata/identity/oauth2/token";
export const WORKLOAD_TOKEN_PATH = "/metadata/workload/token";
const JWT_BEARER = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
/** Entra allows this much, and Microsoft's library relies on it: it rounds `nbf` up. */
const CLOCK_SKEW_SECONDS = 300;

/** `machine` is the system-assigned identity. */
export function entraRoutes(cloud: Cloud, machine: Principal): Hono {
  const { tenant, tokens } = cloud;
  const app = new Hono();

  app.get("/:tenant/v2.0/.well-known/openid-configuration", (c) => {
    if (c.req.param("tenant").toLowerCase() !== TENANT_ID) return unknownTenant(c);
    const authority = `${originOf(c.req)}/${TENANT_ID}`;
    return c.json({
      issuer: `${authority}/v2.0`,
      token_endpoint: `${authority}/oauth2/v2.0/token`,
      authorization_endpoint: `${authority}/oauth2/v2.0/authorize`,
      end_session_endpoint: `${authority}/oauth2/v2.0/logout`,
      jwks_uri: `${authority}/discovery/v2.0/keys`,
    });
  });

  app.post("/:tenant/oauth2/v2.0/token", async (c) => {
    if (c.req.param("tenant").toLowerCase() !== TENANT_ID) return unknownTenant(c);
    return grant(c, new URLSearchParams(await c.req.text()), cloud);
  });

  // Microsoft's library adds a slash.
  app.on("GET", [MANAGED_IDENTITY_PATH, `${MANAGED_IDENTITY_PATH}/`], (c) => {
    const { resource, client_id: clientId, "api-version": version } = c.req.query();
    const invalid = (why: string): Response =>
      c.json({ error: "invalid_request", error_description: why }, 400);
    if (c.req.header("metadata") !== "true") return invalid("Required metadata header not specified");
    if (!resource || !version)
      return invalid("Required query variable 'resource' or 'api-version' is missing");
    const principal = clientId ? tenant.findPrincipal("clientId", clientId) : machine;
    if (!principal) return invalid("Identity not found");
    // Unlike Entra, this endpoint sends its numbers as strings.
    return c.json({
      access_token: tokens.issue(principal, resource),
      client_id: principal.clientId,
      expires_in: String(tokens.lifetimeSeconds),
      expires_on: String(Math.floor(Date.now() / 1000) + tokens.lifetimeSeconds),
      resource,
      token_type: "Bearer",
    });
  });

  // GitHub Actions is asked with GET, and Azure DevOps with POST.
  app.on(["GET", "POST"], WORKLOAD_TOKEN_PATH, (c) => {
    const principal = [...tenant.principals.values()].find(
      ({ clientSecret }) => c.req.header("authorization") === `Bearer ${clientSecret}`,
    );
    if (!principal) return c.json({ message: "The request token is not valid." }, 401);
    return c.json({ [c.req.method === "GET" ? "value" : "oidcToken"]: tokens.federated(principal) });
  });

  return app;
}

function grant(c: Context, form: URLSearchParams, { tenant, tokens }: Cloud): Response {
  if (form.get("grant_type") !== "client_credentials") {
    return deny(c, "unsupported_grant_type", 70003, "The app requested an unsupported grant type.");
  }
  const clientId = form.get("client_id") ?? "";
  const principal = tenant.findPrincipal("clientId", clientId);
  if (!principal) {
    return deny(c, "unauthorized_client", 700016, `Application with identifier '${clientId}' was not found.`);
  }

  const assertion = form.get("client_assertion_type") === JWT_BEARER ? form.get("client_assertion") : null;
  if (assertion === null) {
    if (form.get("client_secret") !== principal.clientSecret) {
      return deny(c, "invalid_client", 7000215, "Invalid client secret provided.");
    }
  } else if (!tokens.federates(assertion, principal) && !signedBy(assertion, principal, c.req.url)) {
    return deny(
      c,
      "invalid_client",
      700027,
      "The client assertion matches no certificate or federated credential.",
    );
  }

  const audience = form.get("scope")?.match(/^(\S+)\/\.default$/)?.[1];
  if (audience === undefined) {
    return deny(
      c,
      "invalid_scope",
      1002012,
      "Client credential flows must have one scope, ending in /.default.",
    );
  }
  return c.json({
    token_type: "Bearer",
    expires_in: tokens.lifetimeSeconds,
    ext_expires_in: tokens.lifetimeSeconds,
    access_token: tokens.issue(principal, audience),
  });
}

/** Entra finds the certificate by the thumbprint in the assertion's header, and takes RSA signatures only. */
function signedBy(assertion: string, { certificate, clientId }: Principal, endpoint: string): boolean {
  if (certificate === undefined) return false;
  const { publicKey, raw } = new X509Certificate(certificate);
  const { origin, pathname } = new URL(endpoint);
  const isThumbprint = (sent: string | undefined, hash: string): boolean =>
    createHash(hash)
      .update(raw)
      .digest()
      .equals(Buffer.from(sent ?? "", "base64url"));
  try {
    const { header } = jwt.verify(assertion, publicKey, {
      algorithms: ["RS256", "PS256"],
      issuer: clientId,
      subject: clientId,
      audience: origin + pathname,
      clockTolerance: CLOCK_SKEW_SECONDS,
      complete: true,
    });
    return isThumbprint(header["x5t#S256"], "sha256") || isThumbprint(header.x5t, "sha1");
  } catch {
    return false;
  }
}

function unknownTenant(c: Context): Response {
  return deny(c, "invalid_tenant", 90002, `Tenant '${c.req.param("tenant")}' not found.`);
}

function deny(c: Context, error: string, code: number, message: string): Response {
  const body = { error, error_description: `AADSTS${code}: ${message}`, error_codes: [code] };
  return c.json(body, error === "invalid_client" ? 401 : 400);
}
