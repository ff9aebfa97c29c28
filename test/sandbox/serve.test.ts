import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { type ServeOptions, serve } from "../../src/sandbox/serve.ts";

/** A service that counts the requests that reach it. */
async function counter(options?: ServeOptions) {
  let count = 0;
  const served = await serve(
    new Hono().all("*", (call) => call.text(String(++count))),
    options,
  );
  onTestFinished(served.close);
  const send = async (times: number, method = "GET") => {
    const replies = [];
    while (replies.length < times) {
      const response = await fetch(`${served.url}/a?b=1`, { method });
      const text = await response.text();
      replies.push(response.ok ? text : `${response.status} ${response.headers.get("retry-after")}`);
    }
    return replies;
  };
  return { ...served, send };
}

test("it listens on loopback until closed, and records each request", async () => {
  const { url, env, requests, send, close } = await counter({ env: (address) => ({ HOST: address }) });
  await send(1, "PUT");
  expect(env).toEqual({ HOST: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/) });
  expect(requests).toEqual([{ method: "PUT", url: "/a?b=1" }]);
  await close();
  await expect(fetch(url)).rejects.toThrow();
});

test("a refusal strikes on schedule, before the service does anything", async () => {
  const { mishaps, send } = await counter();
  const schedule = { every: 2, times: 2, when: ({ method }: { method: string }) => method === "PUT" };
  mishaps.inject({ kind: "status", status: 429, retryAfterSeconds: 3 }, schedule);
  expect(await send(2)).toEqual(["1", "2"]);
  expect(await send(6, "PUT")).toEqual(["3", "429 3", "4", "429 3", "5", "6"]);
});

test("a reply is lost after the work is done", async () => {
  const { mishaps, send } = await counter();
  mishaps.inject({ kind: "lost-reply" }, { times: 1 });
  await expect(send(1, "POST")).rejects.toThrow("fetch failed");
  expect(await send(1)).toEqual(["2"]);
});

test("a proxy's page can stand in for the reply", async () => {
  const { url, mishaps, send } = await counter();
  mishaps.inject({ kind: "html" });
  expect(await (await fetch(url)).text()).toContain("<h1>502 Bad Gateway</h1>");
  mishaps.clear();
  expect(await send(1)).toEqual(["1"]);
});

test("the flaky switch refuses every fifth request", async () => {
  const { send } = await counter({ flaky: () => "503-retry-after" });
  expect(await send(6)).toEqual(["1", "2", "3", "4", "503 1", "5"]);
});
