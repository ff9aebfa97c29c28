/** Logging in as azurerm does: the first method that is configured is used, and no other is tried. */

import { readFile } from "node:fs/promises";
import { createDefaultHttpClient, type HttpClient } from "@azure/core-rest-pipeline";
import type { TokenCredential } from "@azure/identity";
import { Fault, messageOf } from "../../engine/fault.ts";
import { conceal } from "../../support/secrets.ts";
import { certificateAsPem } from "./certificate.ts";
import { checkedUrl, jsonOf, sendToAzure } from "./http.ts";
import { type AzureCloud, authorityOptions, azureCloud } from "./identity.ts";
import type { AzureLoginSettings } from "./settings.ts";

export type AzureEndpoints = Omit<AzureCloud, "databaseScope">;

interface Metadata {
  readonly resourceManager: string;
  readonly authentication: { readonly loginEndpoint?: string };
  readonly suffixes: { readonly storage?: string };
}

export async function azureEndpoints(
  settings: AzureLoginSettings,
  signal: AbortSignal,
): Promise<AzureEndpoints> {
  if (!settings.metadata_host) return azureCloud(settings, []);
  const host = settings.metadata_host.trim().replace(/^https:\/\/|\/+$/g, "");
  const url = checkedUrl(`https://${host}/metadata/endpoints?api-version=2022-09-01`, "metadata_host").href;
  const reply = await sendToAzure({ method: "GET", url, signal });
  const { resourceManager, authentication, suffixes } = jsonOf<Metadata>(reply) ?? {};
  if (!resourceManager || !authentication?.loginEndpoint || !suffixes?.storage) {
    throw new Fault(
      `${host} does not describe an Azure cloud`,
      `It answered ${reply.status} without the endpoints. Check metadata_host.`,
    );
  }
  return {
    authorityHost: checkedUrl(authentication.loginEndpoint, "The cloud's login endpoint").origin,
    resourceManager: checkedUrl(resourceManager, "The cloud's Resource Manager").origin,
    storageSuffix: suffixes.storage,
  };
}

export async function azureLogin(
  settings: AzureLoginSettings,
  authorityHost: string,
): Promise<TokenCredential> {
  const identity = await import("@azure/identity");
  const aks = settings.use_aks_workload_identity ? process.env : {};
  const tenant = settings.tenant_id ?? aks.AZURE_TENANT_ID;
  const client = (await givenOrFiled(settings, "client_id")) ?? aks.AZURE_CLIENT_ID;
  const options = authorityOptions(authorityHost);
  const application = (method: string): [string, string] => {
    if (tenant && client) return [tenant, client];
    throw new Fault(
      "Incomplete Azure credentials",
      `${method} needs both tenant_id and client_id. Add them.`,
    );
  };

  const { client_certificate: encoded, client_certificate_path: path } = settings;
  const bundle = encoded
    ? Buffer.from(encoded, "base64")
    : path && (await contentOf(path, "client_certificate_path"));
  if (bundle) {
    const certificatePassword = settings.client_certificate_password ?? "";
    const certificate = await certificateAsPem(bundle, certificatePassword);
    return new identity.ClientCertificateCredential(
      ...application("A certificate"),
      { certificate, certificatePassword },
      options,
    );
  }
  const secret = conceal(await givenOrFiled(settings, "client_secret"));
  if (secret) return new identity.ClientSecretCredential(...application("client_secret"), secret, options);

  const assertion = federatedToken(settings, aks.AZURE_FEDERATED_TOKEN_FILE);
  if (assertion) return new identity.ClientAssertionCredential(...application("OIDC"), assertion, options);
  if (settings.use_msi) {
    return new identity.ManagedIdentityCredential({
      clientId: client,
      httpClient: managedIdentityClient(settings),
    });
  }
  if (settings.use_cli) return new identity.AzureCliCredential({ tenantId: tenant });
  throw new Fault(
    "No Azure credentials",
    "Give the azure block a client secret, a certificate, an OIDC token or storage_access_key, or set use_msi or use_cli.",
  );
}

async function contentOf(path: string, argument: string): Promise<Buffer> {
  return readFile(path).catch((error: unknown) => {
    throw new Fault(`${argument} cannot be read`, messageOf(error));
  });
}

async function givenOrFiled(
  settings: AzureLoginSettings,
  name: "client_id" | "client_secret" | "oidc_token",
  path: string | null | undefined = settings[`${name}_file_path`],
): Promise<string | undefined> {
  const given = settings[name]?.trim();
  if (!path) return given;
  const filed = String(await contentOf(path, `${name}_file_path`)).trim();
  if (filed && (!given || given === filed)) return filed;
  throw new Fault(
    `${name}_file_path ${filed ? `disagrees with ${name}` : "names an empty file"}`,
    `Give one value for ${name}.`,
  );
}

function federatedToken(
  settings: AzureLoginSettings,
  aksFile: string | undefined,
): (() => Promise<string>) | undefined {
  if (!settings.use_oidc && !settings.use_aks_workload_identity) return undefined;
  const file = settings.oidc_token_file_path ?? aksFile;
  if (settings.oidc_token || file)
    return async () => conceal(await givenOrFiled(settings, "oidc_token", file)) ?? "";

  const { oidc_request_url: address, oidc_request_token: bearer } = settings;
  if (!address || !bearer) return undefined;
  const connection = settings.ado_pipeline_service_connection_id;
  const url = checkedUrl(address, "oidc_request_url");
  const query = connection
    ? { "api-version": "7.1", serviceConnectionId: connection }
    : { audience: "api://AzureADTokenExchange" };
  for (const [name, value] of Object.entries(query))
    if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  return async () => {
    const headers = {
      authorization: `Bearer ${bearer}`,
      accept: "application/json",
      "content-type": "application/json",
    };
    const reply = await sendToAzure({ method: connection ? "POST" : "GET", url: url.href, headers });
    const token = jsonOf<Record<string, string>>(reply)?.[connection ? "oidcToken" : "value"];
    if (token) return conceal(token);
    throw new Error(`${url.host} answered ${reply.status} and gave no OIDC token`);
  };
}

/** The library has no option for the endpoint or the version, so its request is readdressed. */
function managedIdentityClient({
  msi_endpoint: endpoint,
  msi_api_version: version,
}: AzureLoginSettings): HttpClient {
  const client = createDefaultHttpClient();
  return {
    sendRequest(request) {
      const url = new URL(endpoint ?? request.url);
      for (const [name, value] of new URL(request.url).searchParams) url.searchParams.set(name, value);
      if (version) url.searchParams.set("api-version", version);
      return client.sendRequest({ ...request, url: url.href, agent: endpoint ? undefined : request.agent });
    },
  };
}
