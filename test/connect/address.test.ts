import fc from "fast-check";
import { expect, test } from "vitest";
import { formatAddress, isLoopback, parseAddress } from "../../src/connect/address.ts";

test.each([
  ["db", "db", 3306],
  ["db_1.example.com:3307", "db_1.example.com", 3307],
  ["::1", "::1", 3306],
  ["[::1]", "::1", 3306],
  ["[2001:db8::1]:1", "2001:db8::1", 1],
])("reads %s", (text, host, port) => {
  expect(parseAddress(text, 3306)).toEqual({ host, port });
});

test.each(["", ":3306", "db:", "db:0", "db:65536", "db:x", "[db]:1", "a@db", "db/shop", "db\r\nHost: x"])(
  "refuses %j",
  (text) => expect(parseAddress(text, 3306)).toBeUndefined(),
);

test("reads back every address that it prints", () => {
  const addresses = fc.record({
    host: fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()),
    port: fc.integer({ min: 1, max: 65535 }),
  });
  fc.assert(
    fc.property(addresses, (address) => {
      expect(parseAddress(formatAddress(address), 1)).toEqual(address);
    }),
    { seed: 1 },
  );
});

test("loopback is this machine, and no name that only looks like it", () => {
  const local = [
    "localhost",
    "LOCALHOST",
    "127.0.0.1",
    "127.9.9.9",
    "::1",
    "0:0:0:0:0:0:0:1",
    "::ffff:127.0.0.1",
  ];
  const remote = ["127.0.0.1.example.com", "localhost.example.com", "128.0.0.1", "::2", "db"];
  expect([...local, ...remote].filter(isLoopback)).toEqual(local);
});
