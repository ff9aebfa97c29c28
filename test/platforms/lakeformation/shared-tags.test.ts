import { describe, expect, test, vi } from "vitest";
import { CONSUMER, lakeFormationSwitches, PRODUCER } from "../../../src/sandbox/lakeformation/index.ts";
import { eachAlone } from "../../../src/sandbox/switches.ts";
import { converge, expectSettled } from "../../support/stack.ts";
import { workspace } from "../../support/terraform.ts";
import { ANALYST, grant, policy, type Rig, rig } from "./support.ts";

vi.setConfig({ maxConcurrency: 30 });

const EXPRESSIONS: Record<string, string[]>[] = [
  { domain: ["marketing", "sales"] },
  { domain: ["sales"] },
  { domain: ["marketing"], sensitivity: ["internal", "public"] },
];
const PERMISSIONS = { DATABASE: ["DESCRIBE"], TABLE: ["DESCRIBE", "SELECT"] };
const CASES = Object.entries(PERMISSIONS).flatMap(([type, permissions]) =>
  EXPRESSIONS.map((tags) => ({ type, permissions, tags })),
);
const SALES = policy("TABLE", { domain: ["sales"] });

function expectAllStored({ stored }: Rig): void {
  const expected = CASES.map(({ type, permissions, tags }) => {
    const Expression = Object.entries(tags).map(([TagKey, TagValues]) => ({ TagKey, TagValues }));
    const resource = { LFTagPolicy: { CatalogId: PRODUCER, ResourceType: type, Expression } };
    return { account: CONSUMER, principal: ANALYST, resource, permissions, grantable: [] };
  });
  expect(stored()).toHaveLength(expected.length);
  expect(stored()).toEqual(expect.arrayContaining(expected));
}

describe.concurrent.each([{}, ...eachAlone(lakeFormationSwitches)])("with %j", (switches) => {
  test.for([PRODUCER, null])(
    "policies on shared tags converge and are revoked, given the owner %s",
    async (owner, context) => {
      const world = await rig(context, { switches });
      const blocks = CASES.map(({ type, permissions, tags }, index) => [
        `policy${index}`,
        grant(permissions, { ...policy(type, tags, owner), permissions_with_grant_option: [] }),
      ]);
      const { output } = await converge(world.tf, Object.fromEntries(blocks));
      expect(output.includes("cannot be read back")).toBe(switches.narrowerOnlyIn === "no-listing");
      expectAllStored(world);
      await converge(world.tf, {});
      expect(world.stored()).toEqual([]);
    },
  );
});

test.for([
  { tool: "terraform", args: [], switches: { narrowerOnlyIn: "no-listing" } },
  { tool: "terraform", args: ["-var-file=without-catalog-id.tfvars"], switches: {} },
  { tool: "opentofu", args: [], switches: {} },
] as const)(
  "the example passes under $tool with $args and $switches",
  async ({ tool, args, switches }, context) => {
    const world = await rig(context, { switches });
    const tf = await workspace({ tool, env: world.lake.env });
    await tf.copyExample("lakeformation-shared-tags");
    const planned = await tf.run("plan", ...args);
    expect(planned.output.match(new RegExp(`catalog_id += "${PRODUCER}"`, "g"))).toHaveLength(6);
    expect((await tf.apply(...args)).output).not.toContain("NodeVersionSupportWarning");
    expectAllStored(world);
    expect(await tf.plan(...args)).toMatchObject({ code: 0, changes: [] });
    await tf.destroy(...args);
    expect(world.stored()).toEqual([]);
  },
);

describe.concurrent("a tag without catalog_id", () => {
  test("is the local one, though another account shares one of that name", async (context) => {
    const { lake, tf, stored } = await rig(context);
    lake.console.addTag({ catalog: CONSUMER, key: "domain", values: ["sales"] });
    await converge(tf, { local: grant(["SELECT"], SALES) });
    expect(stored()).toMatchObject([{ resource: { LFTagPolicy: { CatalogId: CONSUMER } } }]);
    await converge(tf, {
      local: grant(["SELECT"], SALES),
      shared: grant(["SELECT"], policy("TABLE", { domain: ["sales"] }, PRODUCER)),
    });
    expect(stored()).toHaveLength(2);
  });

  test.for(["ListLFTags", "GetLFTag"])("is found though %s is denied", async (action, context) => {
    const { tf, stored, deny } = await rig(context);
    deny(action);
    await converge(tf, { main: grant(["SELECT"], SALES) });
    expect(stored()).toMatchObject([{ resource: { LFTagPolicy: { CatalogId: PRODUCER } } }]);
  });

  test("with several owners is refused when planning, naming them", async (context) => {
    const { lake, tf } = await rig(context);
    const account = "333333333333";
    lake.console.addAccount({ id: account });
    lake.console.addTag({ catalog: account, key: "domain", values: ["sales"] });
    const resource = { LFTag: { TagKey: "domain", TagValues: ["sales"] } };
    lake.console.grant({ account, principal: CONSUMER, resource, permissions: ["DESCRIBE"] });
    const { errors } = await tf.plan({ main: grant(["SELECT"], SALES) });
    expect(errors).toMatchObject([{ argument: "lf_tag_policy" }]);
    expect(errors[0]?.detail).toContain(`domain: ${PRODUCER}, ${account}`);
  });

  test("with no owner may yet be created, and otherwise fails naming the tag", async (context) => {
    const { lake, tf } = await rig(context);
    const main = grant(["SELECT"], policy("TABLE", { team: ["core"] }));
    expect((await tf.plan({ main })).errors).toEqual([]);
    expect((await tf.tryApply({ main })).output).toContain("team: no account");
    lake.console.addTag({ catalog: CONSUMER, key: "team", values: ["core"] });
    await converge(tf, { main });
  });

  test("is looked up again when the block moves to other tags", async (context) => {
    const { tf, stored } = await rig(context);
    await converge(tf, { main: grant(["SELECT"], SALES) });
    const { changes } = await converge(tf, { main: grant(["SELECT"], policy("TABLE", { tier: ["gold"] })) });
    expect(changes).toEqual({ main: "update" });
    expect(stored()).toMatchObject([{ resource: { LFTagPolicy: { CatalogId: CONSUMER } } }]);
  });
});

test.concurrent.for([
  {},
  { narrowerByType: false },
  { narrowerOnlyIn: "resource" },
  { narrowerCatalogId: "consumer" },
] as const)("a narrower grant that is revoked by hand is drift, with %j", async (switches, context) => {
  const { lake, tf, stored } = await rig(context, { switches });
  const main = grant(["SELECT"], SALES);
  await converge(tf, { main });
  for (const held of stored()) lake.console.revoke(held);
  expect((await tf.tryApply({ main })).changes).toEqual({ main: "update" });
  await expectSettled(tf, { main });
  expect(stored()).toHaveLength(1);
});
