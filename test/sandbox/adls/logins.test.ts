import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import {
  ClientAssertionCredential,
  ClientCertificateCredential,
  ClientSecretCredential,
  type TokenCredential,
} from "@azure/identity";
import jwt from "jsonwebtoken";
import { afterEach, describe, expect, it, vi } from "vitest";
import {
  ARM_AUDIENCE,
  SECOND_SUBSCRIPTION_ID,
  STORAGE_AUDIENCE,
  SUBSCRIPTION_ID,
  startAdls,
  TENANT_ID,
} from "../../../src/sandbox/adls/index.ts";
import { ANALYSTS, adls, agent, BASE, DIR, FILE, outcome, send, setAcl, useAdls } from "./rig.ts";

useAdls();
afterEach(() => vi.useRealTimers());

const bearer = (token: string) => ({ key: null, headers: { authorization: `Bearer ${token}` } });

describe("Shared Key", () => {
  it("takes either key, and no other", async () => {
    expect(await outcome("HEAD", FILE, { key: adls.tenant.account("datalake").keys[1] })).toBe("200");
    expect(await outcome("HEAD", FILE, { key: adls.tenant.account("flatblobs").keys[0] })).toBe(
      "403 AuthenticationFailed",
    );
    expect(await outcome("HEAD", FILE, { key: null })).toBe("401 NoAuthenticationInformation");
  });

  it("covers the headers, in the service's order", async () => {
    expect(await setAcl(DIR, BASE, { headers: { "x-ms-a-z": "1", "x-ms-ab": "2" } })).toBe("200");
    expect(await setAcl(DIR, BASE, { altered: { "x-ms-acl": "other::rwx" } })).toBe(
      "403 AuthenticationFailed",
    );
    expect(await setAcl(DIR, BASE, { altered: { "if-match": "*" } })).toBe("403 AuthenticationFailed");
  });

  it("is refused from a clock that is over 15 minutes off", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const late = send("HEAD", FILE);
    vi.advanceTimersByTime(16 * 60_000);
    expect((await late).outcome).toBe("403 AuthenticationFailed");
  });

  it("is refused where keys are disabled, and everything is behind a firewall", async () => {
    const as = "data-owner";
    expect(await outcome("HEAD", "keylesslake/exports/")).toBe("403 KeyBasedAuthenticationNotPermitted");
    expect(await outcome("HEAD", "keylesslake/exports/", { as })).toBe("200");
    expect(await outcome("HEAD", "privatelake/exports/", { as })).toBe("403 AuthorizationFailure");
  });
});

describe("a token", () => {
  // Without `disableInstanceDiscovery` the library would ask the real Entra about this authority.
  const options = () => ({ authorityHost: adls.url, disableInstanceDiscovery: true, agent });
  const claimsFrom = async (credential: TokenCredential) =>
    jwt.decode((await credential.getToken(`${STORAGE_AUDIENCE}/.default`))?.token ?? "");

  it("is given to Microsoft's library for the right secret", async () => {
    const { id, clientId, clientSecret } = adls.tenant.principal("analyst");
    expect(
      await claimsFrom(new ClientSecretCredential(TENANT_ID, clientId, clientSecret, options())),
    ).toMatchObject({
      oid: id,
      tid: TENANT_ID,
      appid: clientId,
      groups: [ANALYSTS],
      aud: STORAGE_AUDIENCE,
    });
    await expect(
      claimsFrom(new ClientSecretCredential(TENANT_ID, clientId, "wrong", options())),
    ).rejects.toThrow("AADSTS7000215");
  });

  it("is given for the certificate that the application registered", async () => {
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=deployer -keyout - -out -";
    const certificate = execFileSync("openssl", request.split(" "), { encoding: "utf8", stdio: "pipe" });
    const holder = adls.tenant.addPrincipal("holder", { certificate });
    const other = adls.tenant.addPrincipal("other", { certificate: adls.certificate });
    const logIn = (clientId: string) =>
      claimsFrom(new ClientCertificateCredential(TENANT_ID, clientId, { certificate }, options()));
    expect(await logIn(holder.clientId)).toMatchObject({ oid: holder.id });
    await expect(logIn(other.clientId)).rejects.toThrow("AADSTS700027");
  });

  it("is given for the workload's own federated assertion", async () => {
    const env = adls.envFor("etl", { method: "oidc-request" });
    const target = env.ARM_OIDC_REQUEST_URL?.slice(adls.url.length + 1) ?? "";
    const assertion = async () =>
      (await send("GET", target, bearer(env.ARM_OIDC_REQUEST_TOKEN ?? ""))).json.value;
    const logIn = (name: string) =>
      claimsFrom(
        new ClientAssertionCredential(TENANT_ID, adls.tenant.principal(name).clientId, assertion, options()),
      );
    expect(await logIn("etl")).toMatchObject({ oid: adls.tenant.principal("etl").id });
    await expect(logIn("data-owner")).rejects.toThrow("AADSTS700027");
  });

  it("is given to a managed identity", async () => {
    const { clientId } = adls.tenant.principal("data-owner");
    const target = `metadata/identity/oauth2/token/?api-version=2018-02-01&resource=${STORAGE_AUDIENCE}/&client_id=${clientId}`;
    expect(await outcome("GET", target, { key: null })).toBe("400");
    const { json } = await send("GET", target, { key: null, headers: { metadata: "true" } });
    expect(await outcome("GET", FILE, bearer(json.access_token))).toBe("200");
  });

  it("works for its own audience, until it expires", async () => {
    const refused = "401 InvalidAuthenticationInfo";
    const issue = () => bearer(adls.tokens.issue(adls.tenant.principal("data-owner"), STORAGE_AUDIENCE));
    expect(await outcome("HEAD", FILE, { as: "data-owner", audience: ARM_AUDIENCE })).toBe(refused);
    const first = issue();
    adls.tokens.expireAll();
    const second = issue();
    expect([await outcome("HEAD", FILE, first), await outcome("HEAD", FILE, second)]).toEqual([
      refused,
      "200",
    ]);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3600_000 });
    expect(await outcome("HEAD", FILE, second)).toBe(refused);
  });
});

describe("ARM", () => {
  const arm = (method: "GET" | "POST", path: string, as = "contributor") =>
    send(method, `${path.slice(1)}?api-version=2023-05-01`, { as, audience: ARM_AUDIENCE });
  const accounts = (subscription: string) =>
    `/subscriptions/${subscription}/providers/Microsoft.Storage/storageAccounts`;

  it("points every endpoint at the sandbox", async () => {
    expect((await arm("GET", "/metadata/endpoints")).json).toMatchObject({
      resourceManager: `${adls.url}/`,
      authentication: { loginEndpoint: adls.url, tenant: "common", identityProvider: "AAD" },
    });
    expect(
      (await arm("GET", adls.tenant.account("datalake").id.toLowerCase())).json.properties,
    ).toMatchObject({
      isHnsEnabled: true,
      primaryEndpoints: { dfs: `${adls.url}/datalake/` },
    });
  });

  it("lists a subscription's accounts in pages, without those that the caller may not read", async () => {
    expect((await arm("GET", accounts(SECOND_SUBSCRIPTION_ID))).json.value).toMatchObject([
      { name: "partnerlake" },
    ]);
    expect((await arm("GET", accounts(SUBSCRIPTION_ID), "etl")).json).toEqual({ value: [] });
    adls.switches.set({ shortPages: true });
    const { value, nextLink } = (await arm("GET", accounts(SUBSCRIPTION_ID))).json;
    const next = await send("GET", nextLink.slice(adls.url.length + 1), {
      as: "contributor",
      audience: ARM_AUDIENCE,
    });
    expect([...value, ...next.json.value]).toMatchObject([{ name: "datalake" }, { name: "flatblobs" }]);
  });

  it("gives a working key to a Contributor, and none to a data owner", async () => {
    const { id } = adls.tenant.account("datalake");
    const { keys } = (await arm("POST", `${id}/listKeys`)).json;
    expect(await outcome("HEAD", FILE, { key: keys[0].value })).toBe("200");
    expect((await arm("POST", `${id}/listKeys`, "data-owner")).json.error.code).toBe("AuthorizationFailed");
    expect((await arm("GET", id.replace(SUBSCRIPTION_ID, SECOND_SUBSCRIPTION_ID))).outcome).toBe("404");
  });
});

it("sets the environment for a login, with a certificate file that lasts until it closes", async () => {
  const { env, certificate, close } = await startAdls({ login: "acl-only" });
  const file = env.NODE_EXTRA_CA_CERTS ?? "";
  const trusted = readFileSync(file, "utf8");
  await close();
  expect(trusted).toContain(certificate);
  expect(existsSync(file)).toBe(false);
  expect(env).toMatchObject({ ARM_USE_CLI: "false", ARM_STORAGE_USE_AZUREAD: "true" });
  expect(adls.env).not.toHaveProperty("ARM_STORAGE_USE_AZUREAD");
  expect(adls.env.GRANTWISE_AZURE_STORAGE_ENDPOINT).toBe(`${adls.url}/{account}`);
});
