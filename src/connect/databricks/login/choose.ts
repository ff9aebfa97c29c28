import { bulleted, Fault, isFault } from "../../../engine/fault.ts";
import { type Config, FAMILIES } from "../config.ts";
import { azureCli, azureClientSecret, azureMsi, githubOidcAzure } from "./entra.ts";
import { databricksCli, metadataService } from "./local.ts";
import { basic, bearer, type Credential, type LoginContext, type Method, unset } from "./method.ts";
import { azureDevOpsOidc, envOidc, fileOidc, githubOidc, oauthM2m } from "./oauth.ts";

function google(argument: keyof Config): Method {
  return {
    family: "google",
    lacks: (config) => unset(config, argument),
    open() {
      throw new Fault(
        `Logging in with ${argument} is not supported`,
        "Use client_id and client_secret, an OIDC login or token, and name it in auth_type.",
      );
    },
  };
}

/** In the order in which the vendor tries them. */
const METHODS: Readonly<Record<string, Method>> = {
  pat: {
    family: "pat",
    lacks: (config) => unset(config, "token"),
    open:
      ({ config }) =>
      async () =>
        bearer(config.token),
  },
  basic: {
    family: "basic",
    lacks: (config) => unset(config, "username", "password"),
    open:
      ({ config }) =>
      async () => ({ headers: { authorization: basic(config.username, config.password) } }),
  },
  "oauth-m2m": oauthM2m,
  "databricks-cli": databricksCli,
  "metadata-service": metadataService,
  "github-oidc": githubOidc,
  "azure-devops-oidc": azureDevOpsOidc,
  "env-oidc": envOidc,
  "file-oidc": fileOidc,
  "github-oidc-azure": githubOidcAzure,
  "azure-msi": azureMsi,
  "azure-client-secret": azureClientSecret,
  "azure-cli": azureCli,
  "google-credentials": google("google_credentials"),
  "google-id": google("google_service_account"),
};

export interface Chosen {
  readonly type: string;
  readonly first: Credential;
  issue(): Promise<Credential>;
}

/** Logs in by the first method that has what it needs. A secret that is refused never leads to another identity. */
export async function chooseLogin(context: LoginContext): Promise<Chosen> {
  const { config } = context;
  const failures: string[] = [];
  for (const [type, method] of candidates(config)) {
    const lacking = method.lacks(config);
    if (lacking.length > 0) {
      failures.push(`${type}: needs ${lacking.join(" and ")}`);
      continue;
    }
    try {
      const issue = method.open(context);
      return { type, issue, first: await issue() };
    } catch (error) {
      if (!method.tentative || !isFault(error) || error.kind || context.signal.aborted) throw error;
      failures.push(`${type}: ${error.message}`);
    }
  }
  throw new Fault(
    `Cannot log in to ${config.host}`,
    `Set token, client_id and client_secret, or profile, or complete one of these:${bulleted(failures)}`,
  );
}

function candidates(config: Config): [string, Method][] {
  const all = Object.entries(METHODS);
  const named = config.auth_type?.trim().toLowerCase();
  if (named) {
    const chosen = all.filter(([type]) => type === named);
    if (chosen.length > 0) return chosen;
    throw new Fault(
      `auth_type cannot be ${JSON.stringify(named)}`,
      `Use one of: ${Object.keys(METHODS).join(", ")}.`,
    );
  }
  const used = Object.entries(FAMILIES)
    .map(([family, names]) => ({ family, given: names.filter((name) => config[name]) }))
    .filter(({ given }) => given.length > 0);
  if (used.length > 1) {
    throw new Fault(
      "More than one way to log in to Databricks is set",
      `Choose with auth_type, or unset the others. Set in the block, the environment or the profile:${bulleted(used.map(({ given }) => given.join(", ")))}`,
    );
  }
  const family = used[0]?.family;
  return all.filter(
    ([, method]) => (!family || method.family === family) && (method.suits?.(config) ?? true),
  );
}
