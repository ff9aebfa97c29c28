import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { DelayProxy } from "./delay-proxy.ts";

async function echoBehindProxy(roundTripMs: number) {
  const heard: string[] = [];
  const echo = createServer((socket) => {
    socket.on("data", (chunk) => heard.push(String(chunk))).on("error", () => {});
    socket.pipe(socket);
  });
  await once(echo.listen(0, "127.0.0.1"), "listening");
  const proxy = await DelayProxy.start((echo.address() as AddressInfo).port, roundTripMs);
  onTestFinished(async () => {
    await proxy.close();
    echo.close();
  });
  return { heard, proxy, client: connect(proxy.port, "127.0.0.1") };
}

test("delays answers and counts round trips", async () => {
  const { proxy, client } = await echoBehindProxy(30);
  const start = performance.now();
  for (const word of ["one", "two", "three"]) {
    client.write(word);
    expect(String(await once(client, "data"))).toBe(word);
  }
  // A lower bound, which no slow machine can break.
  expect(performance.now() - start).toBeGreaterThan(80);
  expect(proxy).toMatchObject({ connections: 1, roundTrips: 3 });
});

test("delivers everything, in order, before it closes", async () => {
  const { client } = await echoBehindProxy(5);
  const sent = Array.from({ length: 100_000 }, (_, index) => index).join();
  expect(await text(client.end(sent))).toBe(sent);
});

test.each([
  ["request", []],
  ["answer", ["GRANT"]],
] as const)("can lose one %s", async (loss, expected) => {
  const { heard, proxy, client } = await echoBehindProxy(0);
  proxy.cutAt(/GRANT/, loss);
  client.write("GRANT");
  expect(await text(client)).toBe("");
  expect(heard).toEqual(expected);
  expect(await text(connect(proxy.port, "127.0.0.1").end("GRANT"))).toBe("GRANT");
});

test("cuts open connections", async () => {
  const { proxy, client } = await echoBehindProxy(0);
  client.write("hello");
  await once(client, "data");
  proxy.cut();
  expect(await text(client)).toBe("");
});
