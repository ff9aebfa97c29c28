/** The Azure Resource Manager calls that find a storage account and its keys. */
import { type Context, Hono } from "hono";
import { type Cloud, originOf } from "./cloud.ts";
import type { Account, ArmAction, Identity } from "./tenant.ts";
import { ARM_AUDIENCE } from "./tokens.ts";

const PAGE_SIZE = 100;
const AUDIENCES = [ARM_AUDIENCE, "https://management.core.windows.net"];

/** Matched without regard to case, as ARM does. */
const ACCOUNTS_PATH =
  /^\/subscriptions\/([^/]+)(\/resourceGroups\/[^/]+)?\/providers\/Microsoft\.Storage\/storageAccounts(?:\/([^/]+)(\/listKeys)?)?$/i;

const TOKEN_ERRORS = {
  missing: ["AuthenticationFailed", "Authentication failed. The 'Authorization' header is missing."],
  invalid: ["InvalidAuthenticationToken", "The access token is invalid."],
  expired: ["ExpiredAuthenticationToken", "The access token has expired."],
  "wrong-audience": ["InvalidAuthenticationTokenAudience", "The access token is for the wrong audience."],
} as const;

export function armRoutes(cloud: Cloud): Hono {
  const app = new Hono();

  app.get("/metadata/endpoints", (c) => {
    const here = `${originOf(c.req)}/`;
    const endpoints = {
      name: "AzureCloud",
      resourceManager: here,
      microsoftGraphResourceId: here,
      authentication: {
        loginEndpoint: originOf(c.req),
        audiences: AUDIENCES.map((audience) => `${audience}/`),
        tenant: "common",
        identityProvider: "AAD",
      },
      suffixes: { storage: "core.windows.net", keyVaultDns: "vault.azure.net" },
    };
    return c.req.query("api-version") ? c.json(endpoints) : missingVersion();
  });

  app.all("/subscriptions/*", (c) => {
    const identity = cloud.tokens.check(c.req.header("authorization"), [...AUDIENCES, originOf(c.req)]);
    if (typeof identity === "string")
      return armError(401, TOKEN_ERRORS[identity][0], TOKEN_ERRORS[identity][1]);
    return c.req.query("api-version") ? manage(c, identity, cloud) : missingVersion();
  });

  return app;
}

export function armError(status: number, code: string, message: string): Response {
  return Response.json({ error: { code, message } }, { status });
}

function manage(c: Context, identity: Identity, { tenant, switches }: Cloud): Response {
  const path = c.req.path.toLowerCase();
  const [known, subscription, , name, listKeys] = ACCOUNTS_PATH.exec(path) ?? [];
  if (!known || c.req.method !== (listKeys ? "POST" : "GET")) {
    return armError(404, "InvalidResourceType", "The sandbox does not serve this call.");
  }
  const accounts = [...tenant.accounts.values()].filter((account) => account.subscription === subscription);
  if (accounts.length === 0) {
    return armError(404, "SubscriptionNotFound", `The subscription '${subscription}' could not be found.`);
  }
  const may = (action: ArmAction, account: string): boolean =>
    tenant.mayManage(identity, action, { subscription, account });

  if (name === undefined) {
    // A listing leaves out what the caller may not read, and does not say so.
    const within = path.slice(0, path.lastIndexOf("providers/"));
    const visible = accounts.filter(
      (one) => one.id.toLowerCase().startsWith(within) && may("read", one.name),
    );
    return page(c, visible, switches.get("shortPages") ? 1 : PAGE_SIZE);
  }

  const action = listKeys ? "listKeys/action" : "read";
  const scope = c.req.path.replace(/\/listKeys$/i, "");
  if (!may(action, name)) {
    const lack = `does not have authorization to perform action 'Microsoft.Storage/storageAccounts/${action}'`;
    return armError(
      403,
      "AuthorizationFailed",
      `The client with object id '${identity.id}' ${lack} over scope '${scope}'.`,
    );
  }
  const account = accounts.find(({ id }) => id.toLowerCase() === scope.toLowerCase());
  if (!account) {
    return armError(
      404,
      "ResourceNotFound",
      `The Resource 'Microsoft.Storage/storageAccounts/${name}' was not found.`,
    );
  }
  // Keys are handed out even where the account refuses them.
  const keys = account.keys.map((value, at) => ({ keyName: `key${at + 1}`, value, permissions: "Full" }));
  return c.json(listKeys ? { keys } : describe(account, originOf(c.req)));
}

function page(c: Context, accounts: readonly Account[], size: number): Response {
  const start = Number(c.req.query("$skiptoken") ?? 0);
  const next = new URL(c.req.url);
  next.searchParams.set("$skiptoken", String(start + size));
  return c.json({
    value: accounts.slice(start, start + size).map((account) => describe(account, next.origin)),
    nextLink: start + size < accounts.length ? next.href : undefined,
  });
}

function describe(account: Account, origin: string): object {
  return {
    id: account.id,
    name: account.name,
    type: "Microsoft.Storage/storageAccounts",
    kind: "StorageV2",
    location: "westeurope",
    sku: { name: "Standard_LRS", tier: "Standard" },
    properties: {
      provisioningState: "Succeeded",
      // ARM leaves out a setting that was never made.
      isHnsEnabled: account.hierarchical ? true : undefined,
      allowSharedKeyAccess: account.sharedKeyAccess ? undefined : false,
      networkAcls: { defaultAction: account.firewalled ? "Deny" : "Allow" },
      // On loopback, so that a client which follows it cannot reach a real account of the same name.
      primaryEndpoints: { dfs: `${origin}/${account.name}/` },
    },
  };
}

function missingVersion(): Response {
  return armError(
    400,
    "MissingApiVersionParameter",
    "The api-version query parameter is required for all requests.",
  );
}
