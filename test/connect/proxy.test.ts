import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bypassesProxy, parseProxy } from "../../src/connect/proxy.ts";
import { faultOf } from "./support/loopback.ts";

test.each([
  ["socks5://bastion:9050", "socks5", "bastion", 9050],
  ["SOCKS5H://bastion", "socks5", "bastion", 1080],
  ["http://gateway:80/", "http", "gateway", 80],
  [" https://[::1] ", "https", "::1", 443],
  ["gateway:3128", "http", "gateway", 3128],
])("reads the proxy %j", (text, protocol, host, port) => {
  expect(parseProxy(text, [])).toMatchObject({ protocol, host, port });
});

test("any credentials survive percent-encoding", () => {
  const text = fc.string({ unit: "grapheme" });
  fc.assert(
    fc.property(text, text, (username, password) => {
      const url = `socks5://${encodeURIComponent(username)}:${encodeURIComponent(password)}@bastion:1080`;
      expect(parseProxy(url, [])).toMatchObject({ username, password, host: "bastion" });
    }),
    { seed: 1 },
  );
});

test.each([
  "socks4://u:hunter2@h:1",
  "http://u:hunter2%@h:1",
  "http://u:1/hunter2@h:1",
  "http://u:hunter2@h:x",
])("refuses %s without showing its password", async (text) => {
  const fault = await faultOf(Promise.resolve().then(() => parseProxy(text, ["proxy"])));
  expect(fault.at).toEqual(["proxy"]);
  expect(inspect(fault)).not.toContain("hunter2");
});

test.each([
  ["*", "db.example.com", true],
  ["", "db.example.com", false],
  ["other, DB.example.com ,", "db.example.com", true],
  ["example.com", "db.example.com", false],
  [".example.com", "db.example.com", true],
  [".example.com", "example.com", true],
  [".example.com", "badexample.com", false],
  ["*.example.com", "db.example.com", true],
  ["*.example.com", "example.com", false],
  ["db-*", "db-1", true],
  ["!other", "db", false],
  ["db:3306", "db", true],
  ["db:3307", "db", false],
  ["10.0.0.0/8", "10.1.2.3", true],
  ["10.0.0.0/8", "11.1.2.3", false],
  ["10.0.0.0/99,10.0.0.0/", "10.0.0.0", false],
  ["fd00::/8", "fd12::1", true],
  ["::1", "::1", true],
  ["[::1]", "::1", true],
  ["[::1]:3306", "::1", true],
])("no_proxy %j with %s gives %s", (list, host, bypassed) => {
  expect(bypassesProxy({ host, port: 3306 }, list)).toBe(bypassed);
});
