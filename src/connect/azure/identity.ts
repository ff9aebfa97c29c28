import type { ClientSecretCredentialOptions, TokenCredential } from "@azure/identity";
import { Fault, type Notice } from "../../engine/fault.ts";
import { refuseEmpty } from "../../schema/settings.ts";
import { type TokenSource, tokenSource } from "../token.ts";

/** Whom to be in Entra ID, under the names that the providers' blocks share. What is left out, the SDK finds. */
export interface AzureIdentity {
  readonly tenant_id?: string | null;
  readonly client_id?: string | null;
  readonly client_secret?: string | null;
  readonly environment?: string | null;
}

export interface AzureCloud {
  readonly authorityHost: string;
  /** The audience of Azure Database for MySQL and for PostgreSQL. */
  readonly databaseScope: string;
  readonly resourceManager: string;
  /** What follows `<account>.dfs.` in a storage host's name. */
  readonly storageSuffix: string;
}

type Block = NonNullable<Notice["at"]>;

const clouds = new Map<string, AzureCloud>(
  Object.entries({
    public: {
      authorityHost: "https://login.microsoftonline.com",
      databaseScope: "https://ossrdbms-aad.database.windows.net/.default",
      resourceManager: "https://management.azure.com",
      storageSuffix: "core.windows.net",
    },
    china: {
      authorityHost: "https://login.chinacloudapi.cn",
      databaseScope: "https://ossrdbms-aad.database.chinacloudapi.cn/.default",
      resourceManager: "https://management.chinacloudapi.cn",
      storageSuffix: "core.chinacloudapi.cn",
    },
    usgovernment: {
      authorityHost: "https://login.microsoftonline.us",
      databaseScope: "https://ossrdbms-aad.database.usgovcloudapi.net/.default",
      resourceManager: "https://management.usgovcloudapi.net",
      storageSuffix: "core.usgovcloudapi.net",
    },
  }),
);

/** The other names that azurerm has for them. */
const aliases = new Map(
  Object.entries({
    "": "public",
    global: "public",
    canary: "public",
    usgovernmentl4: "usgovernment",
    usgovernmentl5: "usgovernment",
    dod: "usgovernment",
  }),
);

export function azureCloud({ environment }: AzureIdentity, at: Block): AzureCloud {
  // Azure's own tools put AzureCloud, AzurePublicCloud, AzureChinaCloud and so on in the same variables.
  const name = (environment ?? "")
    .trim()
    .toLowerCase()
    .replace(/^azure|cloud$/g, "");
  const cloud = clouds.get(aliases.get(name) ?? name);
  if (cloud) return cloud;
  const closed = name === "german" ? " Microsoft closed the German cloud in 2021." : "";
  throw new Fault(
    `Unsupported Azure environment ${JSON.stringify(environment)}`,
    `Use one of ${[...clouds.keys()].join(", ")}.${closed}`,
    { at: [...at, "environment"] },
  );
}

/** Discovery asks the public cloud to vouch for the authority, which a closed network cannot reach. */
export function authorityOptions(authorityHost: string): ClientSecretCredentialOptions {
  return { authorityHost, disableInstanceDiscovery: true };
}

async function azureCredential(identity: AzureIdentity, at: Block): Promise<TokenCredential> {
  refuseEmpty(identity, ["tenant_id", "client_id", "client_secret"], at);
  const { tenant_id: tenantId, client_id: clientId, client_secret: secret } = identity;
  const cloud = azureCloud(identity, at);
  const options = authorityOptions(process.env.AZURE_AUTHORITY_HOST || cloud.authorityHost);
  const { ClientSecretCredential, DefaultAzureCredential } = await import("@azure/identity");
  if (!secret) {
    return new DefaultAzureCredential({
      ...options,
      ...(tenantId && { tenantId }),
      ...(clientId && { managedIdentityClientId: clientId, workloadIdentityClientId: clientId }),
    });
  }
  if (tenantId && clientId) return new ClientSecretCredential(tenantId, clientId, secret, options);
  throw new Fault(
    "Incomplete Azure credentials",
    "client_secret needs both tenant_id and client_id. Add them.",
    {
      at: [...at, tenantId ? "client_id" : "tenant_id"],
    },
  );
}

/** The credential keeps its token, and renews it shortly before it expires. */
export function entraDatabaseTokens(identity: AzureIdentity, at: Block): TokenSource {
  const advice = "Check the Azure tenant, client and secret, or sign in with `az login`.";
  let credential: TokenCredential | undefined;
  return tokenSource({ name: "an Entra ID token", advice, at }, async (abortSignal) => {
    credential ??= await azureCredential(identity, at);
    const issued = await credential.getToken(azureCloud(identity, at).databaseScope, { abortSignal });
    if (!issued) throw new Error("No credential gave a token");
    return issued.token;
  });
}
