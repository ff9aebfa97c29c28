import { expect, onTestFinished, test, vi } from "vitest";
import { ENGINEER, ETL, refusal, start } from "./service.ts";

const SCIM = "2.0/preview/scim/v2";
const ME = `${SCIM}/Me`;
const names = (records: { display?: string; displayName?: string }[]) =>
  records.map(({ display, displayName }) => display ?? displayName);

async function requestToken(url: string, form: Record<string, string>, basic?: string) {
  const { oidc_endpoint: issuer } = await (await fetch(`${url}/.well-known/databricks-config`)).json();
  const discovery = await (await fetch(`${issuer}/.well-known/oauth-authorization-server`)).json();
  const headers = basic ? { authorization: `Basic ${btoa(basic)}` } : undefined;
  const response = await fetch(discovery.token_endpoint, {
    method: "POST",
    headers,
    body: new URLSearchParams(form),
  });
  return response.json();
}

test("a call needs a token that the workspace knows", async () => {
  const { url, env, withToken, workspaceId } = await start();
  expect((await fetch(`${url}/api/${ME}`)).status).toBe(401);
  expect(await withToken("wrong").get(ME)).toMatchObject(
    refusal(403, "PERMISSION_DENIED", "Invalid access token"),
  );
  const { body, headers } = await withToken(String(env.DATABRICKS_TOKEN)).get(ME);
  expect([body.userName, headers.get("x-databricks-org-id")]).toEqual([ENGINEER, workspaceId]);
});

test("a service principal trades its secret for a token that expires", async () => {
  const { url, env, withToken } = await start({ login: "service-principal", tokenLifetimeSeconds: 60 });
  const form = { grant_type: "client_credentials", scope: "all-apis" };
  expect(await requestToken(url, form, `${ETL}:wrong`)).toMatchObject({ error: "invalid_client" });
  const token = await requestToken(url, form, `${env.DATABRICKS_CLIENT_ID}:${env.DATABRICKS_CLIENT_SECRET}`);
  expect(token.expires_in).toBe(60);
  expect((await withToken(token.access_token).get(ME)).body.userName).toBe(ETL);

  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(await withToken(token.access_token).get(ME)).toMatchObject(
    refusal(401, "UNAUTHENTICATED", "expired"),
  );
});

test("an OIDC token is exchanged only under a federation policy", async () => {
  const { url, handle, withToken } = await start();
  const form = {
    grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    subject_token: "from-ci",
    client_id: ETL,
  };
  expect(await requestToken(url, form)).toMatchObject({ error: "invalid_grant" });
  handle.addFederatedToken(ETL, "from-ci");
  const client = withToken((await requestToken(url, form)).access_token);
  expect((await client.get(ME)).body.userName).toBe(ETL);
  handle.expireOAuthTokens();
  expect((await client.get(ME)).status).toBe(401);
});

test("the caller's record may omit nested and account-only groups", async () => {
  const { user, switches } = await start();
  expect(names((await user.get(ME)).body.groups)).toEqual(["users", "data-engineers"]);
  switches.set({ meListsAllGroups: true });
  expect(names((await user.get(ME)).body.groups)).toEqual([
    "account users",
    "users",
    "data-engineers",
    "data-team",
  ]);
});

test("only an admin sees members, and the account's directory", async () => {
  const { user, admin } = await start();
  const team = `${SCIM}/Groups?filter=displayName eq "DATA-TEAM"`;
  expect(names((await admin.get(team)).body.Resources[0].members)).toEqual(["data-engineers", "analysts"]);
  expect((await user.get(team)).body.Resources).toEqual([
    { id: expect.any(String), displayName: "data-team" },
  ]);
  expect((await user.get("2.0/account/scim/v2/Groups")).status).toBe(403);
  const inAccount = names((await admin.get("2.0/account/scim/v2/Groups")).body.Resources);
  expect(inAccount).toEqual([
    "account users",
    "data-team",
    "data-engineers",
    "analysts",
    "metastore-admins",
    "auditors",
  ]);
  expect((await admin.get(`${SCIM}/Users?startIndex=3&count=2`)).body).toMatchObject({
    totalResults: 3,
    itemsPerPage: 1,
  });
});

test("an account host answers with its sign-in page", async () => {
  const { user } = await start({ accountHost: true });
  expect(await user.get(ME)).toMatchObject({ status: 200, text: expect.stringMatching(/^<!doctype html>/) });
});

test("throttling is a 429, except on SCIM, and errors can be plain text", async () => {
  const { user, mishaps, switches } = await start();
  mishaps.inject({ kind: "status", status: 429 });
  expect(await user.get("2.0/permissions/jobs/42")).toMatchObject(refusal(429, "REQUEST_LIMIT_EXCEEDED"));
  expect(await user.get(ME)).toMatchObject(refusal(500, "REQUEST_LIMIT_EXCEEDED"));
  switches.set({ textErrors: true });
  expect((await user.get(ME)).text).toBe("REQUEST_LIMIT_EXCEEDED: Too many requests.");
});
