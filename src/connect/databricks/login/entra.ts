/** Logins through Entra ID, for Azure Databricks. */
import type * as Identity from "@azure/identity";
import { Fault, isFault, messageOf } from "../../../engine/fault.ts";
import { authorityOptions, azureCloud } from "../../azure/identity.ts";
import type { Config } from "../config.ts";
import { bearer, type LoginContext, type Method, unset } from "./method.ts";
import { githubToken, lacksGithub } from "./oauth.ts";

const DATABRICKS_APPLICATION = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d";

const CLOUDS = [
  { name: "public", domain: ".azuredatabricks.net", management: "https://management.core.windows.net/" },
  {
    name: "usgovernment",
    domain: ".databricks.azure.us",
    management: "https://management.core.usgovcloudapi.net/",
  },
  { name: "china", domain: ".databricks.azure.cn", management: "https://management.core.chinacloudapi.cn/" },
] as const;

type Cloud = (typeof CLOUDS)[number];
type Make = (identity: typeof Identity, context: LoginContext) => Promise<Identity.TokenCredential>;

function cloudOfHost({ host }: Config): Cloud | undefined {
  return CLOUDS.find(({ domain }) => host.endsWith(domain));
}

function cloudOf(config: Config): Cloud {
  if (!config.azure_environment) return cloudOfHost(config) ?? CLOUDS[0];
  const named = azureCloud({ environment: config.azure_environment }, []);
  return CLOUDS.find(({ name }) => azureCloud({ environment: name }, []) === named) ?? CLOUDS[0];
}

function authority(config: Config): Identity.ClientSecretCredentialOptions {
  const { authorityHost } = azureCloud({ environment: cloudOf(config).name }, []);
  return authorityOptions(process.env.AZURE_AUTHORITY_HOST || authorityHost);
}

/** The workspace's sign-in page redirects to its tenant. */
async function tenantOf({ config, send }: LoginContext): Promise<string> {
  if (config.azure_tenant_id) return config.azure_tenant_id;
  const { headers } = await send({ method: "GET", url: new URL("/aad/auth", config.host) });
  const tenant = URL.parse(headers.location ?? "")?.pathname.split("/")[1];
  if (tenant) return tenant;
  throw new Fault("The workspace does not name its Entra tenant", "Set azure_tenant_id, or ARM_TENANT_ID.");
}

function entra(make: Make): Pick<Method, "family" | "open"> {
  return {
    family: "azure",
    open(context) {
      const { config, signal } = context;
      let credential: Identity.TokenCredential | undefined;
      const tokenFor = async (resource: string): Promise<Identity.AccessToken> => {
        try {
          credential ??= await make(await import("@azure/identity"), context);
          const token = await credential.getToken(`${resource}/.default`, { abortSignal: signal });
          if (!token) throw new Error("No credential gave a token.");
          return token;
        } catch (error) {
          signal.throwIfAborted();
          throw isFault(error) ? error : new Fault("Entra ID gave no token", messageOf(error));
        }
      };
      return async () => {
        const own = await tokenFor(config.azure_login_app_id || DATABRICKS_APPLICATION);
        const plain = bearer(own.token, own.expiresOnTimestamp);
        const { azure_workspace_resource_id: resourceId } = config;
        if (!resourceId) return plain;
        // These two let in an identity that manages the workspace in Azure, and is not yet its member.
        const management = await tokenFor(cloudOf(config).management);
        const headers = {
          ...plain.headers,
          "x-databricks-azure-sp-management-token": management.token,
          "x-databricks-azure-workspace-resource-id": resourceId,
        };
        return { headers, expiresAt: Math.min(own.expiresOnTimestamp, management.expiresOnTimestamp) };
      };
    },
  };
}

export const githubOidcAzure: Method = {
  tentative: true,
  lacks: (config) => [...unset(config, "azure_client_id"), ...lacksGithub(config)],
  ...entra(async ({ ClientAssertionCredential }, context) => {
    const assertion = (): Promise<string> => githubToken(context, "api://AzureADTokenExchange");
    const { config } = context;
    return new ClientAssertionCredential(
      await tenantOf(context),
      config.azure_client_id ?? "",
      assertion,
      authority(config),
    );
  }),
};

export const azureMsi: Method = {
  lacks: () => [],
  suits: ({ azure_use_msi }) => azure_use_msi === true,
  ...entra(
    async ({ ManagedIdentityCredential }, { config }) =>
      new ManagedIdentityCredential({ clientId: config.azure_client_id ?? undefined }),
  ),
};

export const azureClientSecret: Method = {
  lacks: (config) => unset(config, "azure_client_id", "azure_client_secret"),
  ...entra(async ({ ClientSecretCredential }, context) => {
    const { azure_client_id: id, azure_client_secret: secret } = context.config;
    return new ClientSecretCredential(
      await tenantOf(context),
      id ?? "",
      secret ?? "",
      authority(context.config),
    );
  }),
};

export const azureCli: Method = {
  tentative: true,
  lacks: () => [],
  suits: (config) =>
    Boolean(
      cloudOfHost(config) || config.azure_workspace_resource_id || config.cloud?.toLowerCase() === "azure",
    ),
  ...entra(
    async ({ AzureCliCredential }, { config }) =>
      new AzureCliCredential({ tenantId: config.azure_tenant_id ?? undefined }),
  ),
};
