import { expect, test } from "vitest";
import { awsSettings } from "../../../src/connect/aws/settings.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { lakeFormation } from "../../../src/platforms/lakeformation/index.ts";
import { EVERYTHING } from "../../../src/platforms/lakeformation/selection.ts";
import { CONSUMER, PRODUCER } from "../../../src/sandbox/lakeformation/index.ts";
import { readSettings } from "../../../src/schema/settings.ts";
import type { Values } from "../../../src/schema/value.ts";
import { converge, expectSettled } from "../../support/stack.ts";
import { ANALYST, connecting, EVENTS, grant, policy, type Rig, rig } from "./support.ts";

function addTables({ lake }: Rig, count: number): string[] {
  const tables = Array.from({ length: count }, (_, index) => `t${index}`);
  for (const table of tables) lake.console.addTable({ catalog: CONSUMER, database: "analytics", table });
  return tables;
}

async function callsDuring({ lake }: Rig, work: () => Promise<unknown>) {
  const start = lake.calls.length;
  await work();
  return lake.calls.slice(start);
}

test("200 blocks are planned from one listing, and applied in batches", async (context) => {
  const world = await rig(context);
  const blocks = Object.fromEntries(
    addTables(world, 200).map((name) => [
      name,
      grant(["DESCRIBE", "SELECT"], { table: [{ database_name: "analytics", name }] }),
    ]),
  );
  expect((await callsDuring(world, () => world.tf.tryApply(blocks))).length).toBeLessThan(100);
  expect(world.stored()).toHaveLength(200);
  expect(await callsDuring(world, () => expectSettled(world.tf, blocks))).toHaveLength(3);
  expect(
    world.lake.calls.filter(
      ({ operation, input }) =>
        operation === "ListPermissions" && JSON.stringify(input).includes("Principal"),
    ),
  ).toEqual([]);
});

test("a block that is planned again during an apply costs no listing of its own", async (context) => {
  const world = await rig(context);
  const blocks = addTables(world, 20).map((name, index) => [
    name,
    { ...grant(["SELECT"], { table: [{ database_name: "analytics", name }] }), dependsOn: [`t${index - 1}`] },
  ]);
  const calls = await callsDuring(world, () => world.tf.tryApply(Object.fromEntries(blocks)));
  // One before each write and one after it. The plan and the apply each need two more.
  expect(calls.filter(({ operation }) => operation === "ListPermissions")).toHaveLength(2 * 20 + 4);
});

test("a crowded account is never listed for one block, and only in part for a few", async (context) => {
  const world = await rig(context);
  const tables = addTables(world, 200);
  for (let index = 0; index < 100; index++) {
    const { arn: principal } = world.lake.console.addIdentity({ account: CONSUMER, name: `team${index}` });
    for (const Name of tables)
      world.byHand({ Table: { DatabaseName: "analytics", Name } }, ["DROP"], { principal });
  }
  const wide = async (work: () => Promise<unknown>): Promise<number> =>
    (await callsDuring(world, work)).filter(
      ({ operation, input }) =>
        operation === "ListPermissions" && !/"Resource"|LF_TAG_POLICY/.test(JSON.stringify(input)),
    ).length;
  for (const target of [EVENTS, policy("TABLE", { domain: ["sales"] }, PRODUCER)]) {
    expect(await wide(() => converge(world.tf, { main: grant(["SELECT"], target) }))).toBe(0);
    expect(await wide(() => converge(world.tf, {}))).toBe(0);
  }
  const few = tables
    .slice(0, 5)
    .map((name) => [name, grant(["SELECT"], { table: [{ database_name: "analytics", name }] })]);
  // Two of its twenty pages, in the plan and again in the apply.
  expect(await wide(() => world.tf.tryApply(Object.fromEntries(few)))).toBeLessThanOrEqual(4);
});

test("writes go twenty at a time, and a bad entry fails alone", async (context) => {
  const world = await rig(context);
  const { signal } = new AbortController();
  const settings = readSettings(awsSettings, connecting(world.lake).provider?.aws as Values, {});
  const engine = new Engine(await lakeFormation.open(settings, signal), signal);
  context.onTestFinished(() => engine.platform.close?.());
  const site = { region: null, catalog: null, account: null, recorded: false, authoritative: true };
  const apply = (table: string) => {
    const target = { kind: "table", catalog: null, database: "analytics", table } as const;
    const after = {
      ...site,
      principal: ANALYST,
      target,
      over: EVERYTHING,
      permissions: ["SELECT"],
      options: [],
    };
    return engine.apply({ after, creating: true });
  };
  const results = await Promise.allSettled([...addTables(world, 44), "missing"].map(apply));
  expect(results.map(({ status }) => status)).toEqual([...Array(44).fill("fulfilled"), "rejected"]);
  const batches = world.lake.calls.filter(({ operation }) => operation === "BatchGrantPermissions");
  expect(batches.map(({ input }) => (input as { Entries: unknown[] }).Entries.length)).toEqual([20, 20, 5]);
});
