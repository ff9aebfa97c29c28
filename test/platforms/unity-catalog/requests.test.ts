import { expect, test } from "vitest";
import { stack } from "../../support/stack.ts";
import { as, grant, MAIN, sandbox } from "./support.ts";

test("1,000 blocks on 50 securables plan in at most 60 requests, before and after they are applied", async () => {
  const databricks = await sandbox();
  const { handle, requestsOf } = databricks;
  const groups = Array.from({ length: 20 }, (_, index) => `team-${index}`);
  for (const name of groups) handle.addPrincipal({ kind: "group", name });
  const schemas = Array.from({ length: 50 }, (_, index) =>
    handle.addSecurable({ type: "schema", name: `finance.s${index}` }),
  );
  const entries = schemas.flatMap((on) => groups.map((group) => grant(on, group, ["USE SCHEMA", "SELECT"])));
  const blocks = Object.fromEntries(entries.map((block, index) => [`g${index}`, block]));
  const tf = stack(as(databricks, "user"), "in-process");
  const requestsToPlan = async (planned: typeof blocks, changes: number): Promise<number> => {
    const requests = await requestsOf(async () => {
      const run = await tf.plan(planned);
      expect([run.errors, Object.keys(run.changes).length]).toEqual([[], changes]);
    });
    expect(new Set(requests).size).toBe(requests.length);
    return requests.length;
  };

  expect(await requestsToPlan(blocks, 1000)).toBeLessThanOrEqual(60);
  const applying = await requestsOf(() => tf.tryApply(blocks));
  expect(applying.filter((request) => request.startsWith("PATCH")).length).toBeLessThanOrEqual(250);
  expect(await requestsToPlan(blocks, 0)).toBe(schemas.length + 1);
  expect(await requestsToPlan({}, 1000)).toBeLessThanOrEqual(60);
});

test("a write whose reply is right is followed by no read", async () => {
  const { tf, requestsOf } = await sandbox();
  const requests = await requestsOf(() => tf.tryApply({ main: grant(MAIN, "analysts", ["BROWSE"]) }));
  expect(requests.findIndex((request) => request.startsWith("PATCH"))).toBe(requests.length - 1);
});
