import { beforeEach, describe, expect, test } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { FactSet } from "../../src/engine/fact-set.ts";
import { Fault } from "../../src/engine/fault.ts";
import { held, ToyPlatform, type Wish } from "./toy-platform.ts";

let server: ToyPlatform;
let engine: Engine<Wish, undefined>;
let stop: AbortController;
const create = (to: string, ...names: string[]) => engine.apply({ after: { to, names }, creating: true });
const users = (count: number) => Array.from({ length: count }, (_, index) => `u${index}`);

beforeEach(() => {
  server = new ToyPlatform();
  stop = new AbortController();
  engine = new Engine(server, stop.signal);
});

describe("batching", () => {
  test("changes that arrive together are one read, one write and one read-back", async () => {
    await Promise.all(users(50).map((to) => create(to, "read")));
    expect([server.batches.length, server.reads, server.stored.size]).toEqual([1, 2, 50]);
  });

  test("a bad change fails alone and is taken back, at the cost of a few batches", async () => {
    const results = await Promise.allSettled(
      users(64).map((to) => create(to, "read", to === "u20" ? "refused" : "write")),
    );
    expect(results.flatMap(({ status }, index) => (status === "rejected" ? index : []))).toEqual([20]);
    expect(server.all.filter((each) => each.startsWith("u20:"))).toEqual([]);
    expect(server.stored.size).toBe(126);
    expect(server.batches.length).toBeLessThan(16);
  });

  test("previews share reads, and never one from before a write that has been reported", async () => {
    const after = { to: "a", names: ["read"] };
    await Promise.all(users(50).map((to) => engine.preview({ after: { to, names: ["read"] } })));
    expect((await engine.preview({ after })).pending).toBe(true);
    expect(server.reads).toBe(1);
    await engine.apply({ after });
    expect((await engine.preview({ after })).pending).toBe(false);
  });

  test("a few previews are read on their own, and many switch to one whole read", async () => {
    server.focusedReads = 3;
    for (const to of users(20)) await engine.preview({ after: { to, names: [] } });
    expect(server.reads).toBe(4);
  });

  test("once stopped, no write begins", async () => {
    stop.abort(new Fault("Stopped", "By the user."));
    await expect(create("a", "read")).rejects.toThrow("Stopped");
    expect(server.batches).toEqual([]);
  });
});

describe("reading back", () => {
  test("a revoke that did not take is an error", async () => {
    server.stored.add(held("a", "read"));
    server.carryOut = () => {};
    await expect(engine.apply({ before: { to: "a", names: ["read"] } })).rejects.toThrow(
      /Revoked, but still held:\s+- a:read/,
    );
  });

  test("something else that was stored stops it at once, shows both, and is taken back", async () => {
    server.lag = { ms: 3_600_000, hiddenMs: 0 };
    server.carryOut = ({ add, fact }) =>
      add ? server.stored.add(held("a", "USE")) : server.stored.delete(fact);
    await expect(create("a", "USAGE")).rejects.toThrow(
      /not stored:\s+- a:USAGE\nStored, but not asked for:\s+- a:USE\n/,
    );
    expect(server.all).toEqual([]);
  });

  test("a revoke that takes more than it names is noticed", async () => {
    await create("a", "read", "write");
    server.carryOut = () => ["read", "write"].forEach((name) => void server.stored.delete(held("a", name)));
    await expect(engine.apply({ after: { to: "a", names: ["read"] } })).rejects.toThrow(
      /not stored:\s+- a:read/,
    );
  });

  test("an unchanged read is waited out where the service lags", async () => {
    server.lag = { ms: 3_600_000, hiddenMs: 0 };
    server.show = (facts) => ({ facts: new FactSet(server.reads < 4 ? [] : facts) });
    await create("a", "read");
    expect([server.reads, server.batches.length]).toEqual([4, 1]);
  });

  test("a grant that no listing shows is unverified: it warns, is no drift, and is still revoked", async () => {
    server.show = () => ({ facts: new FactSet(), hides: () => true });
    const wish = { to: "a", names: ["read"] };
    const { unverified, notices } = await engine.apply({ after: wish });
    expect(notices.map(({ summary }) => summary)).toEqual(["A grant was accepted but cannot be read back"]);
    expect((await engine.preview({ before: wish, after: wish, unverified })).pending).toBe(false);
    await engine.apply({ before: wish, unverified });
    expect(server.all).toEqual([]);
  });
});

test("removals in two units cannot each rely on the route that the other removes", async () => {
  const routes = ["one", "two"].map((unit) => held("operator", "manage", unit));
  for (const route of routes) server.stored.add(route);
  server.guard = async (goal, { read }) => {
    const other = goal.removes.has(held("operator", "manage", "one")) ? "two" : "one";
    const remains = (await read(other)).facts.has(held("operator", "manage", other));
    return remains ? { kind: "safe" } : { kind: "keep", facts: [...goal.removes], reason: "It is the last." };
  };
  await Promise.all(
    ["one", "two"].map((unit) => engine.apply({ before: { unit, to: "operator", names: ["manage"] } })),
  );
  expect(server.all).toEqual(["operator:manage"]);
});
