import { generateKeyPairSync } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono } from "hono";
import forge from "node-forge";
import { expect, onTestFinished, test, vi } from "vitest";
import { azureCloud } from "../../../src/connect/azure/identity.ts";
import { answerDfs } from "../../../src/sandbox/adls/dfs.ts";
import { type Adls, TENANT_ID } from "../../../src/sandbox/adls/index.ts";
import { serve } from "../../../src/sandbox/serve.ts";
import { converge, expectSettled, type Options, stack } from "../../support/stack.ts";
import { tempFolder } from "../../support/terraform.ts";
import {
  ANALYSTS,
  acl,
  connecting,
  directory,
  FS,
  sandbox,
  trustSandboxes,
  urlId,
  withKey,
} from "./support.ts";

trustSandboxes();

const READERS = `group:${ANALYSTS}:r-x`;
const main = acl("/", READERS);

async function expectToWork(adls: Adls, options: Options) {
  await converge(stack(options), { main });
  expect(adls.lake.acl(FS)).toContain(READERS);
}

test.each(["secret", "oidc-token", "oidc-request", "managed-identity"] as const)(
  "the environment alone logs in by %s",
  async (method) => {
    const adls = await sandbox();
    await expectToWork(adls, { env: adls.envFor("data-owner", { method }) });
  },
);

test("Azure DevOps and AKS issue the federated token", async () => {
  const adls = await sandbox();
  const { ARM_OIDC_REQUEST_URL: url = "", ARM_OIDC_REQUEST_TOKEN: token = "" } = adls.envFor("contributor", {
    method: "oidc-request",
  });
  const pipeline = {
    use_oidc: true,
    oidc_request_url: url,
    oidc_request_token: token,
    ado_pipeline_service_connection_id: "lake",
  };
  await expectToWork(adls, connecting(adls, "contributor", { client_secret: null, ...pipeline }));
  expect(adls.requests).toContainEqual({
    method: "POST",
    url: expect.stringContaining("serviceConnectionId=lake"),
  });

  const file = join(await tempFolder(), "token");
  await writeFile(file, `${adls.tokens.federated(adls.tenant.principal("contributor"))}\r\n`);
  const aks = connecting(adls, "contributor", {
    client_secret: null,
    tenant_id: null,
    use_aks_workload_identity: true,
  });
  await expectToWork(adls, {
    ...aks,
    env: { ...aks.env, AZURE_TENANT_ID: TENANT_ID, AZURE_FEDERATED_TOKEN_FILE: file },
  });
});

test("a PKCS#12 certificate logs in, and a wrong password is named", async () => {
  const pair = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const key = forge.pki.privateKeyFromPem(String(pair.privateKey.export({ type: "pkcs1", format: "pem" })));
  const certificate = forge.pki.createCertificate();
  certificate.publicKey = forge.pki.setRsaPublicKey(key.n, key.e);
  certificate.sign(key);
  const bundle = forge.util.encode64(
    forge.asn1.toDer(forge.pkcs12.toPkcs12Asn1(key, certificate, "phrase")).getBytes(),
  );

  const adls = await sandbox();
  adls.tenant.addPrincipal("contributor", {
    roles: ["Contributor"],
    certificate: forge.pki.certificateToPem(certificate),
  });
  const using = (password: string) =>
    connecting(adls, "contributor", {
      client_secret: null,
      client_certificate: bundle,
      client_certificate_password: password,
    });
  expect((await stack(using("wrong")).plan({ main })).output).toContain("check client_certificate_password");
  await expectToWork(adls, using("phrase"));
});

test("the Azure CLI's login is the last resort", async () => {
  const adls = await sandbox();
  const folder = await tempFolder();
  const accessToken = adls.tokens.issue(adls.tenant.principal("contributor"), adls.url);
  const reply = JSON.stringify({ accessToken, expires_on: Math.floor(Date.now() / 1000) + 3000 });
  await writeFile(join(folder, "az"), `#!/bin/sh\necho '${reply}'\n`, { mode: 0o755 });
  const options = connecting(adls, "contributor", { client_secret: null, use_cli: true });
  await expectToWork(adls, { ...options, env: { ...options.env, PATH: `${folder}:${process.env.PATH}` } });
});

test("a key and a plain-http endpoint on loopback need nothing else, to import too", async () => {
  const adls = await sandbox();
  const plain = await serve(new Hono().all("*", (c) => answerDfs(c.req.raw, adls)));
  onTestFinished(() => plain.close());
  const options = withKey(adls, { storage_endpoint: `${plain.url}/{account}/`, environment: "china" });
  const [first, second, dir] = [stack(options), stack(options), directory("a", READERS)];
  await converge(first, { dir });
  expect((await first.state()).dir?.id).toBe("https://datalake.dfs.core.chinacloudapi.cn/scratch/a");
  expect((await second.import({ dir }, "dir", urlId("scratch/a"))).errors).toEqual([]);
  await expectSettled(second, { dir });
  await converge(second, { dir: directory("a", "other::--x") });
  expect(adls.lake.acl(`${FS}/a`)).toBe("user::rwx,group::r-x,other::--x");
  expect(adls.requests).toEqual([]);
});

test("a token goes to a plain-http endpoint on loopback, with no call to Resource Manager", async () => {
  const adls = await sandbox();
  const plain = await serve(new Hono().all("*", (c) => answerDfs(c.req.raw, adls)));
  onTestFinished(() => plain.close());
  await expectToWork(adls, connecting(adls, "data-owner", { storage_endpoint: `${plain.url}/{account}` }));
  expect(adls.requests.filter(({ url }) => url.startsWith("/subscriptions"))).toEqual([]);
});

test("a token is kept, and renewed before it expires", async () => {
  const issued = async (tokenLifetimeSeconds: number) => {
    const adls = await sandbox({ tokenLifetimeSeconds });
    const options = connecting(adls, "data-owner", { storage_endpoint: `${adls.url}/{account}` });
    expect((await stack(options).plan({ main })).errors).toEqual([]);
    return adls.requests.filter(({ url }) => url.includes("/token")).length;
  };
  expect(await issued(3600)).toBe(1);
  expect(await issued(60)).toBeGreaterThan(1);
});

test("bad settings are named, and no secret is shown", async () => {
  const adls = await sandbox();
  vi.stubEnv("ARM_CLIENT_SECRET", adls.tenant.principal("contributor").clientSecret);
  const cases: [Options, string][] = [
    [connecting(adls, "contributor", { client_secret: "" }), "client_secret is empty"],
    [connecting(adls, "contributor", { client_secret: "hush-hush" }), "Cannot get an Entra ID token"],
    [connecting(adls, "acl-only", { storage_use_azuread: false }), "set storage_use_azuread = true"],
    [withKey(adls, { storage_access_key: "hush-hush" }), "is a key of this account"],
    [
      withKey(adls, { storage_endpoint: adls.url.replace("https://127.0.0.1", "http://0.0.0.0") }),
      "Plain http is for loopback only",
    ],
  ];
  for (const [options, message] of cases) {
    const { output } = await stack(options).plan({ main });
    expect(output).toContain(message);
    expect(output).not.toContain("hush-hush");
  }
});

test.each([
  ["global", "core.windows.net"],
  ["usgovernmentl4", "core.usgovcloudapi.net"],
  ["AzureChinaCloud", "core.chinacloudapi.cn"],
])("the environment %s has its own hosts", (environment, suffix) => {
  expect(azureCloud({ environment }, []).storageSuffix).toBe(suffix);
});
