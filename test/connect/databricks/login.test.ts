import { dirname } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startAdls } from "../../../src/sandbox/adls/index.ts";
import { databricksLogins } from "../../../src/sandbox/databricks/index.ts";
import { ANALYST, ETL, USER } from "../../platforms/databricks/support.ts";
import { workspace } from "../../support/terraform.ts";
import { connect, fileWith, mock, simulator, whoIs } from "./support.ts";

const TOKEN = databricksLogins.user.secret;
const m2m = { client_id: ETL, client_secret: databricksLogins["service-principal"].secret };
const JOB = "/api/2.0/permissions/jobs/42";

describe("secrets", () => {
  test("each kind is recognised by its arguments", async () => {
    const { url: host, handle } = await simulator();
    handle.addSecret(ANALYST, "p:ss");
    expect(await whoIs({}, { DATABRICKS_HOST: ` ${host}/browse `, DATABRICKS_TOKEN: `${TOKEN}\n` })).toBe(
      `${USER} by pat`,
    );
    expect(await whoIs({ host, username: ANALYST, password: "p:ss" })).toBe(`${ANALYST} by basic`);
    expect(await whoIs({ host, ...m2m })).toBe(`${ETL} by oauth-m2m`);
    expect(await whoIs({ host, ...m2m, token: TOKEN, auth_type: "oauth-m2m" })).toBe(`${ETL} by oauth-m2m`);
  });

  test("a token that expires is renewed once, for all who wait", async () => {
    const { url: host, handle, requests } = await simulator({ login: "service-principal" });
    const client = await connect({ host, ...m2m });
    const many = () => Promise.all(Array.from({ length: 10 }, () => client.get(JOB)));
    await many();
    handle.expireOAuthTokens();
    await many();
    expect(requests.filter(({ url }) => url.startsWith("/oidc")).map(({ method }) => method)).toEqual([
      "GET",
      "POST",
      "POST",
    ]);
  });

  test("a refused secret is sent once, is not shown, and leads to no other login", async () => {
    const { url: host, handle, requests } = await simulator();
    handle.addFederatedToken(ETL, "id-token");
    vi.stubEnv("DATABRICKS_OIDC_TOKEN", "id-token");
    const client = await connect({ host, client_id: ETL, client_secret: "mistyped" });
    for (const _ of [1, 2]) await expect(client.get(JOB)).rejects.toThrow(/^(?!.*mistyped).*invalid_client/);
    expect(requests.filter(({ method }) => method === "POST")).toHaveLength(1);
  });

  test.each([
    [{ token: TOKEN, azure_client_id: "a" }, /More than one way[\s\S]*token[\s\S]*azure_client_id/],
    [{ token: "" }, /token is empty/],
    [{ token: "expired" }, /refused the pat login/],
    [{ auth_type: "magic" }, /auth_type cannot be "magic"/],
    [{ client_id: ETL }, /oauth-m2m: needs client_secret/],
    [{}, /databricks-cli: .*is not installed/],
    [{ google_credentials: "{}" }, /google_credentials is not supported/],
    [{ google_service_account: "etl@example.com" }, /google_service_account is not supported/],
    [{ token: TOKEN, workspace_id: "5" }, /Unauthorized access to workspace: 5/],
    [{ token: TOKEN, profile: "none" }, /no Databricks profile "none"/],
    [{ token: TOKEN, host: null }, /No Databricks workspace is named/],
    [{ token: TOKEN, host: "accounts.example.invalid" }, /not an account host/],
    [{ token: TOKEN, host: "http://workspace.example.invalid" }, /is not encrypted/],
  ])("%j is refused with the cause", async (given, message) => {
    await expect(whoIs({ host: (await simulator()).url, ...given })).rejects.toThrow(message);
  });
});

describe("profiles", () => {
  test.each(["utf8", "utf16le"] as const)("are read as people save them, in %s", async (encoding) => {
    const { url, handle } = await simulator();
    handle.addPersonalToken(ANALYST, "a#b;c");
    const lines = [
      "\uFEFF[DEFAULT]",
      `host=${url}`,
      `token = ${TOKEN} ; mine`,
      "## Others",
      " [team.dev] ",
      `host = ${url}`,
      "token = a#b;c",
      "rate_limit = 50",
    ];
    const config_file = await fileWith("cfg", Buffer.from(lines.join("\r\n"), encoding));
    expect(await whoIs({ config_file })).toBe(`${USER} by pat`);
    expect(await whoIs({ config_file, profile: "team.dev" })).toBe(`${ANALYST} by pat`);
    expect(await whoIs({ config_file, profile: "team.dev" }, { DATABRICKS_TOKEN: TOKEN })).toBe(
      `${USER} by pat`,
    );
    await expect(whoIs({ config_file, host: url })).rejects.toThrow("Cannot log in");
  });

  test("the file's default profile reuses the CLI's login", async () => {
    const { url, handle } = await simulator();
    const token = JSON.stringify({
      access_token: handle.addBearerToken(ANALYST),
      expiry: "2999-01-01T00:00:00Z",
    });
    const databricks_cli_path = await fileWith(
      "databricks",
      `#!/bin/sh\n[ "$*" = "auth token --profile dev" ] && echo '${token}'`,
    );
    const config_file = await fileWith(
      "cfg",
      `[__settings__]\ndefault_profile = dev\n[dev]\nhost = ${url}\nauth_type = databricks-cli`,
    );
    expect(await whoIs({ config_file, databricks_cli_path })).toBe(`${ANALYST} by databricks-cli`);
  });
});

test("each source of an OIDC token is exchanged at the workspace", async () => {
  const { url: host, handle } = await simulator();
  const audience = `${host}/oidc/v1/token`;
  for (const idToken of [`for ${audience}`, "from-pipeline", "from-variable", "from-file"])
    handle.addFederatedToken(ETL, idToken);
  const { url } = await mock(({ url, headers }) =>
    headers.get("authorization") === "Bearer job"
      ? { value: `for ${new URL(url).searchParams.get("audience")}`, oidcToken: "from-pipeline" }
      : {},
  );
  const given = { host, client_id: ETL };
  const github = {
    ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/token?api-version=2.0`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "job",
  };
  expect(await whoIs(given, github)).toBe(`${ETL} by github-oidc`);
  expect(await whoIs(given, { DATABRICKS_OIDC_TOKEN_FILEPATH: await fileWith("jwt", "from-file\n") })).toBe(
    `${ETL} by file-oidc`,
  );
  vi.stubEnv("CI_JOB_JWT", "from-variable");
  expect(await whoIs({ ...given, oidc_token_env: "CI_JOB_JWT" })).toBe(`${ETL} by env-oidc`);

  const client = await connect(given);
  vi.stubEnv("SYSTEM_OIDCREQUESTURI", url);
  vi.stubEnv("SYSTEM_ACCESSTOKEN", "job");
  expect([(await client.caller()).name, await client.authType()]).toEqual([ETL, "azure-devops-oidc"]);
});

test("an editor's local token service is asked for the workspace's token", async () => {
  const { url: host, handle } = await simulator();
  const access_token = handle.addBearerToken(ANALYST);
  const { url } = await mock(({ headers }) =>
    headers.get("x-databricks-host") === host ? { access_token } : {},
  );
  expect(await whoIs({ host, metadata_service_url: url })).toBe(`${ANALYST} by metadata-service`);
});

describe("Entra ID", () => {
  const APPLICATION = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d";

  // Only a new process can trust the simulator's certificate.
  test.each(["secret", "oidc-request", "managed-identity"] as const)(
    "issues both tokens for a %s",
    async (method) => {
      const entra = await startAdls();
      onTestFinished(entra.close);
      const seen: Headers[] = [];
      const { url } = await mock(
        ({ headers }) => seen.push(headers) && { userName: ETL, object_id: "/apps/desk" },
      );
      const {
        ARM_OIDC_REQUEST_URL = "",
        ARM_OIDC_REQUEST_TOKEN = "",
        ...login
      } = entra.envFor("etl", { method });
      const env = {
        ...login,
        AZURE_AUTHORITY_HOST: entra.url,
        ACTIONS_ID_TOKEN_REQUEST_URL: ARM_OIDC_REQUEST_URL,
        ACTIONS_ID_TOKEN_REQUEST_TOKEN: ARM_OIDC_REQUEST_TOKEN,
        DATABRICKS_HOST: url,
        DATABRICKS_AZURE_RESOURCE_ID: "/subscriptions/s/workspaces/w",
      };
      const tf = await workspace({ env });
      await tf.write(`resource "databricks_permissions" "desk" {
      provider = grantwise
      app_name = "desk"
      access_control {
        group_name       = "analysts"
        permission_level = "CAN_USE"
      }
    }`);
      expect((await tf.plan()).errors).toEqual([]);
      const [headers = new Headers()] = seen;
      const etl = { id: entra.tenant.principal("etl").id };
      const management = `Bearer ${headers.get("x-databricks-azure-sp-management-token")}`;
      expect(entra.tokens.check(headers.get("authorization") ?? "", [APPLICATION])).toMatchObject(etl);
      expect(entra.tokens.check(management, ["https://management.core.windows.net"])).toMatchObject(etl);
      expect(headers.get("x-databricks-azure-workspace-resource-id")).toBe(env.DATABRICKS_AZURE_RESOURCE_ID);
    },
  );

  test("the Azure CLI's login is reused", async () => {
    const { url: host, handle } = await simulator();
    const token = JSON.stringify({ accessToken: handle.addBearerToken(ANALYST), expires_on: 32_503_680_000 });
    const az = await fileWith(
      "az",
      `#!/bin/sh\ncase "$*" in *"--resource ${APPLICATION}"*) echo '${token}';; esac`,
    );
    vi.stubEnv("PATH", `${dirname(az)}:${process.env.PATH}`);
    expect(await whoIs({ host, cloud: "AZURE" })).toBe(`${ANALYST} by azure-cli`);
  });
});
