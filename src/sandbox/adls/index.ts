/** Azure Data Lake Storage Gen2, with as much of Entra and ARM as a client needs to reach it. */
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { STATUS_CODES } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Hono } from "hono";
import { selfSignedCertificate } from "../../support/certificate.ts";
import { type Served, serve } from "../serve.ts";
import { type Settings, Switches } from "../switches.ts";
import { armError, armRoutes } from "./arm.ts";
import type { Cloud } from "./cloud.ts";
import { answerDfs, dfsError } from "./dfs.ts";
import { entraRoutes } from "./entra.ts";
import { environment, type LoginOptions } from "./environment.ts";
import { type ErrorCode, StorageError } from "./errors.ts";
import { Lake } from "./lake.ts";
import { type AdlsLogin, seed } from "./seed.ts";
import { adlsSwitches } from "./switches.ts";
import { SUBSCRIPTION_ID, Tenant } from "./tenant.ts";
import { Tokens } from "./tokens.ts";

export { type AdlsLogin, adlsLogins } from "./seed.ts";
export { adlsSwitches } from "./switches.ts";
export { objectId, SECOND_SUBSCRIPTION_ID, SUBSCRIPTION_ID, TENANT_ID } from "./tenant.ts";
export { ARM_AUDIENCE, STORAGE_AUDIENCE } from "./tokens.ts";

export interface AdlsOptions {
  /** Whom `env` logs in as, and the machine's managed identity. */
  readonly login?: AdlsLogin;
  readonly switches?: Settings<typeof adlsSwitches>;
  readonly latencyMs?: number;
  readonly tokenLifetimeSeconds?: number;
  /** Serves plain http, over which only a key works: Microsoft's libraries log in over https alone. */
  readonly plain?: boolean;
}

export interface Adls extends Served, Cloud {
  readonly lake: Lake;
  /** The server's certificate in PEM, for a client in this process to trust. */
  readonly certificate: string;
  /** As `env`, for any principal and way of logging in. */
  envFor(principal: string, options?: LoginOptions): Record<string, string>;
}

export async function startAdls(options: AdlsOptions = {}): Promise<Adls> {
  const { login = "contributor", latencyMs } = options;
  const tenant = new Tenant();
  const tokens = new Tokens(options.tokenLifetimeSeconds);
  const cloud: Cloud = { tenant, tokens, switches: new Switches(adlsSwitches) };
  const lake = new Lake(cloud);
  seed(tenant, lake);
  cloud.switches.set(options.switches ?? {});
  const machine = tenant.principal(login);

  const app = new Hono()
    .route("/", armRoutes(cloud))
    .route("/", entraRoutes(cloud, machine))
    .all("*", (c) => answerDfs(c.req.raw, cloud));
  const tls = selfSignedCertificate(["127.0.0.1", "localhost"]);
  const folder = await mkdtemp(join(tmpdir(), "grantwise-adls-"));
  const certificateFile = join(folder, "trusted.pem");
  await writeFile(certificateFile, tls.cert + (await alreadyTrusted()));
  const served = await serve(app, {
    tls: options.plain ? undefined : tls,
    latencyMs,
    refusal,
    flaky: () => cloud.switches.get("flaky"),
  });

  const envFor: Adls["envFor"] = (name, { method = "secret", useAzureAd } = {}) => {
    const principal = tenant.principal(name);
    useAzureAd ??= !tenant.mayManage(principal, "listKeys/action", { subscription: SUBSCRIPTION_ID });
    return environment({ url: served.url, certificateFile, tokens }, principal, { method, useAzureAd });
  };
  const close = async (): Promise<void> => {
    await served.close();
    await rm(folder, { recursive: true, force: true });
  };
  return { ...served, ...cloud, lake, certificate: tls.cert, env: envFor(login), envFor, close };
}

/** Node takes one file of extra certificates, so ours carries on the user's. Like Node, it passes over a missing one. */
async function alreadyTrusted(): Promise<string> {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  return file ? await readFile(file, "utf8").catch(() => "") : "";
}

const INJECTED_CODES: Readonly<Record<number, ErrorCode>> = {
  401: "InvalidAuthenticationInfo",
  403: "AuthorizationFailure",
  404: "PathNotFound",
  412: "ConditionNotMet",
  429: "ServerBusy",
  503: "ServerBusy",
  504: "OperationTimedOut",
};

/** An injected status, in the words of the service that the request was for. */
function refusal(status: number, request: Request): Response {
  const { pathname } = new URL(request.url);
  const text = STATUS_CODES[status] ?? "Error";
  if (/\/oauth2\/|\/\.well-known\//.test(pathname)) {
    return Response.json({ error: "temporarily_unavailable", error_description: text }, { status });
  }
  if (/^\/(subscriptions|metadata)\//.test(pathname)) return armError(status, text.replaceAll(" ", ""), text);
  return dfsError(request, new StorageError(INJECTED_CODES[status] ?? "InternalError"), status);
}
