import { createHash, createHmac } from "node:crypto";
import dns from "node:dns";
import { writeFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createConnector } from "../../../../src/platforms/mysql/client/connector.ts";
import { selfSignedCertificate } from "../../../../src/support/certificate.ts";
import {
  faultOf,
  listen,
  never,
  temporaryFolder,
  trustByDefault,
} from "../../../connect/support/loopback.ts";
import { httpProxy, socksProxy } from "../../../connect/support/proxies.ts";
import { cleartextServer, type Given, open, settingsOf } from "./support.ts";

const certificate = selfSignedCertificate(["127.0.0.1", "db.test"]);

function setEnv(values: Record<string, string>): void {
  for (const [name, value] of Object.entries(values)) vi.stubEnv(name, value);
}

// The SDKs must find neither the developer's own identity nor a metadata service, nor any real host.
beforeEach(async () => {
  const { lookup } = dns;
  vi.spyOn(dns, "lookup").mockImplementation((host, ...rest) => {
    expect(host).toBe("127.0.0.1");
    lookup(host, ...rest);
  });
  for (const name of Object.keys(process.env)) {
    if (/^(AWS|AZURE|ARM)_|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  }
  const folder = await temporaryFolder();
  await writeFile(
    join(folder, "config"),
    "[profile data]\nregion = eu-north-1\naws_access_key_id = AKIDPROFILE\naws_secret_access_key = profile-secret\n",
  );
  setEnv({
    AWS_CONFIG_FILE: join(folder, "config"),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, "credentials"),
    AWS_EC2_METADATA_DISABLED: "true",
    AZURE_TOKEN_CREDENTIALS: "EnvironmentCredential",
  });
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test.each(["aws", "azure"])(
  "a token for %s:// never crosses a network without verified TLS",
  async (scheme) => {
    const proxy = await socksProxy({ to: (await cleartextServer(certificate)).port });
    const given = { endpoint: `${scheme}://db.test`, username: "ci", proxy: `socks5://${proxy.address}` };
    expect((await faultOf(open({ ...given, tls: "skip-verify" }))).summary).toBe(
      "This login needs verified TLS",
    );
    expect(proxy.requests).toEqual([]);
  },
);

describe("RDS IAM", () => {
  const keys = { region: "eu-west-1", access_key: "AKIDGIVEN", secret_key: "given-secret" };
  const ambient = {
    AWS_ACCESS_KEY_ID: "AKIDENV",
    AWS_SECRET_ACCESS_KEY: "env-secret",
    AWS_REGION: "us-east-2",
  };
  const secrets: Record<string, string> = {
    AKIDGIVEN: "given-secret",
    AKIDENV: "env-secret",
    AKIDPROFILE: "profile-secret",
    ASIAROLE: "role-secret",
  };

  /** Checks a token's Signature Version 4, as RDS does, and gives what it was signed for. */
  function verified(token = "") {
    const [host = "", query] = token.split("/?");
    const params = new URLSearchParams(query);
    const signature = params.get("X-Amz-Signature");
    params.delete("X-Amz-Signature");
    params.sort();
    const sha = (value: string) => createHash("sha256").update(value).digest("hex");
    const [key = "", ...scope] = params.get("X-Amz-Credential")?.split("/") ?? [];
    const request = ["GET", "/", params, `host:${host}\n`, "host", sha("")].join("\n");
    const signed = ["AWS4-HMAC-SHA256", params.get("X-Amz-Date"), scope.join("/"), sha(request)].join("\n");
    const expected = [...scope, signed].reduce(
      (secret, part) => createHmac("sha256", secret).update(part).digest(),
      Buffer.from(`AWS4${secrets[key]}`),
    );
    expect([signature, scope[2], params.get("Action")]).toEqual([
      expected.toString("hex"),
      "rds-db",
      "connect",
    ]);
    return { host, key, region: scope[1], user: params.get("DBUser"), date: params.get("X-Amz-Date") };
  }

  async function signedFor(given: Given) {
    const { endpoint, passwords } = await cleartextServer(certificate);
    await open({ endpoint: `aws://${endpoint}`, username: "ci", ...given });
    return verified(passwords[0]);
  }

  test("each connection gets a fresh token, and the static password is not sent", async () => {
    const { endpoint, passwords } = await cleartextServer();
    const aws_config = { ...keys, aws_rds_iam_auth: true };
    const connector = createConnector(
      settingsOf({ endpoint, username: "ci", password: "static", aws_config }),
    );
    for (const now of ["2030-01-01T00:00:00Z", "2030-01-01T00:20:00Z"]) {
      vi.setSystemTime(now);
      (await connector.open(never)).destroy();
    }
    const signer = { host: endpoint, key: "AKIDGIVEN", region: "eu-west-1", user: "ci" };
    expect(passwords.map((token) => verified(token))).toEqual([
      { ...signer, date: "20300101T000000Z" },
      { ...signer, date: "20300101T002000Z" },
    ]);
  });

  test("keys in the block come first, then its profile, then keys in the environment", async () => {
    setEnv({ AWS_PROFILE: "data" });
    expect(await signedFor({})).toMatchObject({ key: "AKIDPROFILE", region: "eu-north-1" });
    setEnv(ambient);
    expect(await signedFor({})).toMatchObject({ key: "AKIDENV", region: "us-east-2" });
    expect(await signedFor({ aws_config: { profile: "data" } })).toMatchObject({ key: "AKIDPROFILE" });
    expect(await signedFor({ aws_config: { ...keys, profile: "data" } })).toMatchObject({ key: "AKIDGIVEN" });
  });

  test("through a tunnel the token is for the server behind it", async () => {
    const given = {
      aws_config: keys,
      custom_tls: { ca_cert: certificate.cert },
      tls_server_name: "db.test:3306",
    };
    expect((await signedFor(given)).host).toBe("db.test:3306");
  });

  function sts(requests: string[]): http.RequestListener {
    return async (request, response) => {
      const role = new URLSearchParams(await text(request)).get("RoleArn");
      requests.push(`${/Credential=(\w+)/.exec(request.headers.authorization ?? "")?.[1]} ${role}`);
      if (role?.endsWith("/denied")) {
        const error = "<Code>AccessDenied</Code><Message>not authorized to perform: sts:AssumeRole</Message>";
        return response.writeHead(403).end(`<ErrorResponse><Error>${error}</Error></ErrorResponse>`);
      }
      return response.end(`<AssumeRoleResponse><AssumeRoleResult><Credentials>
        <AccessKeyId>ASIAROLE</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>
        <SessionToken>session</SessionToken><Expiration>${new Date(Date.now() + 3_600_000).toISOString()}</Expiration>
        </Credentials></AssumeRoleResult></AssumeRoleResponse>`);
    };
  }

  test("role_arn signs as the role, which is assumed through HTTPS_PROXY", async () => {
    const requests: string[] = [];
    const port = await listen(https.createServer(certificate, sts(requests)));
    const proxy = await httpProxy({ to: port });
    trustByDefault(certificate.cert);
    setEnv({ AWS_ENDPOINT_URL_STS: `https://127.0.0.1:${port}`, HTTPS_PROXY: `http://${proxy.address}` });
    const role_arn = "arn:aws:iam::111122223333:role/grants";
    expect(await signedFor({ aws_config: { ...keys, role_arn } })).toMatchObject({ key: "ASIAROLE" });
    expect(requests).toEqual([`AKIDGIVEN ${role_arn}`]);
    expect(proxy.requests).toEqual([`127.0.0.1:${port}`]);
  });

  test.each<[Given["aws_config"], string, ...string[]]>([
    [{ ...keys, role_arn: "arn:aws:iam::111122223333:role/denied" }, "sts:AssumeRole"],
    [{ ...keys, region: null }, "Region is missing"],
    [{ region: "eu-west-1", profile: "absent" }, "absent"],
    [{ region: "eu-west-1", profile: "" }, "is empty", "profile"],
    [{ access_key: "AKIDGIVEN" }, "Give both", "secret_key"],
  ])("%j fails, and does not sign in as somebody else", async (aws_config, cause, ...at) => {
    setEnv({
      ...ambient,
      AWS_ENDPOINT_URL_STS: `http://127.0.0.1:${await listen(http.createServer(sts([])))}`,
    });
    vi.stubEnv("AWS_REGION", undefined);
    const fault = await faultOf(signedFor({ aws_config }));
    expect(fault).toMatchObject({ at: ["aws_config", 0, ...at], message: expect.stringContaining(cause) });
    expect(inspect(fault)).not.toContain("given-secret");
  });
});

describe("Entra ID", () => {
  const application = { tenant_id: "tenant", client_id: "application", client_secret: "right-secret" };

  /** The client credentials flow. Each token spells out whom and what it is for. */
  beforeEach(async () => {
    const server = https.createServer(certificate, async (request, response) => {
      const base = `https://${request.headers.host}/${request.url?.split("/")[1]}`;
      const reply = (status: number, body: object) =>
        response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
      if (request.method === "GET") {
        return reply(200, {
          issuer: `${base}/v2.0`,
          authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
          token_endpoint: `${base}/oauth2/v2.0/token`,
          jwks_uri: `${base}/discovery/v2.0/keys`,
        });
      }
      const form = new URLSearchParams(await text(request));
      if (form.get("client_secret") !== "right-secret") {
        return reply(401, {
          error: "invalid_client",
          error_description: "AADSTS7000215: Invalid client secret.",
        });
      }
      const access_token = `${form.get("client_id")} ${form.get("scope")} ${new Date().getUTCFullYear()}`;
      return reply(200, { token_type: "Bearer", expires_in: 3599, access_token });
    });
    setEnv({ AZURE_AUTHORITY_HOST: `https://127.0.0.1:${await listen(server)}` });
    trustByDefault(certificate.cert);
  });

  async function tokenFor(azure_config: Given["azure_config"]) {
    const { endpoint, passwords } = await cleartextServer();
    await open({ endpoint: `azure://${endpoint}`, username: "ci", azure_config });
    return passwords[0];
  }

  test.each([
    [null, "windows.net"],
    ["china", "chinacloudapi.cn"],
    ["AzureUSGovernmentCloud", "usgovcloudapi.net"],
  ])("the cloud %s has its own audience", async (environment, suffix) => {
    expect(await tokenFor({ ...application, environment })).toContain(
      `application https://ossrdbms-aad.database.${suffix}/.default`,
    );
  });

  test("without a block, the environment gives the identity and the cloud", async () => {
    setEnv({
      AZURE_TENANT_ID: "tenant",
      AZURE_CLIENT_ID: "ambient",
      AZURE_CLIENT_SECRET: "right-secret",
      ARM_ENVIRONMENT: "china",
    });
    expect(await tokenFor(undefined)).toContain(
      "ambient https://ossrdbms-aad.database.chinacloudapi.cn/.default",
    );
  });

  test("an expired token is replaced", async () => {
    const { endpoint, passwords } = await cleartextServer();
    const given = { endpoint: `azure://${endpoint}`, username: "ci", azure_config: application };
    const connector = createConnector(settingsOf(given));
    for (const now of ["2090-12-31T23:00:00Z", "2091-01-01T01:00:00Z"]) {
      vi.setSystemTime(now);
      (await connector.open(never)).destroy();
    }
    expect(passwords.map((token) => token.slice(-4))).toEqual(["2090", "2091"]);
  });

  test.each<[Given["azure_config"], string, ...string[]]>([
    [{ client_secret: "hunter2" }, "AADSTS7000215"],
    [{ client_secret: "" }, "is empty", "client_secret"],
    [{ tenant_id: null }, "needs both", "tenant_id"],
    [{ environment: "german" }, "closed", "environment"],
  ])("%j is explained", async (change, cause, ...at) => {
    const fault = await faultOf(tokenFor({ ...application, ...change }));
    expect(fault).toMatchObject({ at: ["azure_config", 0, ...at], message: expect.stringContaining(cause) });
    expect(inspect(fault)).not.toMatch(/hunter2|right-secret/);
  });
});
