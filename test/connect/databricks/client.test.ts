import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../../src/sandbox/serve.ts";
import { selfSignedCertificate } from "../../../src/support/certificate.ts";
import { httpProxy, socksProxy } from "../support/proxies.ts";
import { connect, mock, simulator } from "./support.ts";

const JOB = "/api/2.0/permissions/jobs/42";

test("ids keep all 64 bits", async () => {
  const client = await connect({}, (await simulator()).env);
  const status = await client.get("/api/2.0/workspace/get-status", { path: "/Projects/reports" });
  expect(status).toMatchObject({ object_id: 9007199254740993n });
});

test.each([false, true])("a refusal has its status, code and reason (textErrors: %s)", async (textErrors) => {
  const client = await connect({}, (await simulator({ switches: { textErrors } })).env);
  await expect(client.get("/api/2.0/permissions/jobs/7")).rejects.toMatchObject({
    status: 400,
    code: "INVALID_PARAMETER_VALUE",
    reason: "Job 7 does not exist.",
  });
});

test.each([429, 502, 503, 504])("a read that meets %i is repeated", async (status) => {
  const { env, mishaps, requests } = await simulator();
  mishaps.inject({ kind: "status", status }, { times: 2 });
  await (await connect({}, env)).caller();
  expect(requests).toHaveLength(3);
});

test("a server error is not repeated, nor is a PUT that went unanswered", async () => {
  const { env, mishaps, requests } = await simulator();
  const client = await connect({}, env);
  mishaps.inject({ kind: "lost-reply" }, { when: ({ method }) => method === "PUT" });
  mishaps.inject({ kind: "status", status: 500 });
  await expect(client.write("PUT", JOB, {})).rejects.toMatchObject({ kind: "interrupted" });
  await expect(client.get(JOB)).rejects.toMatchObject({ status: 500 });
  expect(requests).toHaveLength(2);
});

test.each([
  [500, "Timed out after 20 seconds"],
  [400, "There is no worker environment with id 1"],
  [400, "RESOURCE_EXHAUSTED: slow down"],
])("a %i that says %j is repeated, as by the vendor's SDK", async (status, text) => {
  const replies = [new Response(text, { status }), Response.json({ id: "1" })];
  const server = await serve({ fetch: () => replies.shift() as Response });
  onTestFinished(server.close);
  expect(await (await connect({ host: server.url, token: "example" })).get("/")).toEqual({ id: "1" });
});

test("an unanswered PATCH is sent again, but not for ever", async () => {
  const { env, mishaps, requests } = await simulator();
  mishaps.inject({ kind: "status", status: 504 });
  await expect((await connect({}, env)).write("PATCH", JOB, {})).rejects.toMatchObject({
    kind: "interrupted",
  });
  expect(requests).toHaveLength(3);
});

test("nothing is sent before Retry-After has passed", async () => {
  const { env, mishaps } = await simulator();
  const times: number[] = [];
  mishaps.inject(
    { kind: "status", status: 429, retryAfterSeconds: 1 },
    { when: () => times.push(Date.now()) === 1 },
  );
  await (await connect({}, env)).get(JOB);
  expect(Number(times[1]) - Number(times[0])).toBeGreaterThanOrEqual(1000);
});

test("it gives up when no request succeeds, and at once if asked to wait longer than that", async () => {
  const { env, mishaps, requests } = await simulator();
  mishaps.inject({ kind: "status", status: 429, retryAfterSeconds: 3600 }, { times: 1 });
  await expect((await connect({}, env)).get(JOB)).rejects.toThrow("served no request within 600 seconds");
  expect(requests).toHaveLength(1);
  mishaps.inject({ kind: "status", status: 503 });
  await expect((await connect({ retry_timeout_seconds: 0.2 }, env)).get(JOB)).rejects.toThrow(
    "served no request",
  );
});

test("rate_limit holds back the request that would exceed it", async () => {
  const client = await connect({ host: (await mock(() => ({}))).url, token: "example", rate_limit: 3 });
  const started = Date.now();
  await Promise.all([client.get("/a"), client.get("/b"), client.write("PUT", "/c", {}), client.get("/d")]);
  expect(Date.now() - started).toBeGreaterThanOrEqual(990);
});

test("a certificate is verified unless skip_verify is set", async () => {
  const server = await serve(
    { fetch: () => Response.json({}) },
    { tls: selfSignedCertificate(["127.0.0.1"]) },
  );
  onTestFinished(server.close);
  const given = { host: server.url, token: "example" };
  await expect((await connect(given)).get("/")).rejects.toThrow("NODE_EXTRA_CA_CERTS");
  expect(await (await connect({ ...given, skip_verify: true })).get("/")).toEqual({});
});

test.each([
  ["", httpProxy],
  ["socks5://", socksProxy],
])("HTTPS_PROXY=%s... carries the requests, with its password", async (scheme, startProxy) => {
  const server = await serve(
    { fetch: () => Response.json({}) },
    { tls: selfSignedCertificate(["127.0.0.1"]) },
  );
  onTestFinished(server.close);
  const proxy = await startProxy({ to: Number(new URL(server.url).port), credentials: "etl:p@ss" });
  vi.stubEnv("HTTPS_PROXY", `${scheme}etl:p%40ss@${proxy.address}`);
  vi.stubEnv("NO_PROXY", "localhost");
  const client = await connect({ host: "workspace.invalid", token: "example", skip_verify: true });
  expect(await client.get("/")).toEqual({});
  expect(proxy.requests).toEqual(["workspace.invalid:443"]);
});
