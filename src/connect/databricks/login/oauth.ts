/** Logins at the workspace's own token endpoint: with a secret, or in exchange for an OIDC token. */

import { readFile } from "node:fs/promises";
import pMemoize from "p-memoize";
import { Fault } from "../../../engine/fault.ts";
import { conceal } from "../../../support/secrets.ts";
import type { Config } from "../config.ts";
import {
  ask,
  basic,
  bearer,
  type Credential,
  type LoginContext,
  type Method,
  unset,
  urlIn,
} from "./method.ts";

interface Grant {
  readonly form: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
}

function atTokenEndpoint(
  context: LoginContext,
  grant: (endpoint: string) => Promise<Grant>,
): () => Promise<Credential> {
  const { host, discovery_url, scopes } = context.config;
  const discover = pMemoize(async (at: string) => {
    const request = { method: "GET", url: urlIn("discovery_url", at), label: "The OAuth server" } as const;
    return (await ask(context, request, "token_endpoint")).token_endpoint;
  });
  return async () => {
    const endpoint = await discover(discovery_url || `${host}/oidc/.well-known/oauth-authorization-server`);
    const { form, headers } = await grant(endpoint);
    const request = {
      method: "POST",
      url: urlIn("token_endpoint", endpoint),
      label: "The token endpoint",
      headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
      body: new URLSearchParams({ ...form, scope: scopes?.join(" ") || "all-apis" }).toString(),
    } as const;
    const token = await ask(context, request, "access_token");
    return bearer(token.access_token, Date.now() + (Number(token.expires_in) || 3600) * 1000);
  };
}

export const oauthM2m: Method = {
  family: "oauth",
  lacks: (config) => unset(config, "client_id", "client_secret"),
  open: (context) =>
    atTokenEndpoint(context, async () => ({
      form: { grant_type: "client_credentials" },
      headers: {
        authorization: basic(context.config.client_id, context.config.client_secret?.trim() ?? null),
      },
    })),
};

/** The OIDC token is fetched anew for each exchange, as it lives for minutes. */
function federated(
  lacks: Method["lacks"],
  idToken: (context: LoginContext, audience: string) => Promise<string>,
): Method {
  return {
    family: "oauth",
    tentative: true,
    lacks,
    open(context) {
      const { audience, account_id, client_id } = context.config;
      return atTokenEndpoint(context, async (endpoint) => ({
        form: {
          grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
          subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
          subject_token: conceal(await idToken(context, audience || account_id || endpoint)).trim(),
          ...(client_id && { client_id: client_id.trim() }),
        },
      }));
    },
  };
}

export function lacksGithub(config: Config): string[] {
  return unset(config, "actions_id_token_request_url", "actions_id_token_request_token");
}

export async function githubToken(context: LoginContext, audience: string): Promise<string> {
  const url = urlIn("actions_id_token_request_url", context.config.actions_id_token_request_url);
  url.searchParams.set("audience", audience);
  const { headers } = bearer(context.config.actions_id_token_request_token);
  return (await ask(context, { method: "GET", url, headers, label: "GitHub Actions" }, "value")).value;
}

export const githubOidc = federated(lacksGithub, githubToken);

export const azureDevOpsOidc = federated(
  () => ["SYSTEM_OIDCREQUESTURI", "SYSTEM_ACCESSTOKEN"].filter((name) => !process.env[name]),
  async (context) => {
    const url = urlIn("SYSTEM_OIDCREQUESTURI", process.env.SYSTEM_OIDCREQUESTURI);
    url.searchParams.set("api-version", "7.2-preview.1");
    const headers = {
      ...bearer(process.env.SYSTEM_ACCESSTOKEN ?? null).headers,
      "content-type": "application/json",
    };
    return (await ask(context, { method: "POST", url, headers, label: "Azure DevOps" }, "oidcToken"))
      .oidcToken;
  },
);

function tokenVariable({ oidc_token_env }: Config): string {
  return oidc_token_env || "DATABRICKS_OIDC_TOKEN";
}

export const envOidc = federated(
  (config) => (process.env[tokenVariable(config)] ? [] : [tokenVariable(config)]),
  async ({ config }) => process.env[tokenVariable(config)] ?? "",
);

export const fileOidc = federated(
  (config) => unset(config, "databricks_id_token_filepath"),
  ({ config: { databricks_id_token_filepath: path } }) =>
    readFile(path ?? "", "utf8").catch(({ code }: NodeJS.ErrnoException) => {
      throw new Fault(
        "Cannot read the OIDC token's file",
        `Opening it gave ${code}. Check databricks_id_token_filepath.`,
      );
    }),
);
