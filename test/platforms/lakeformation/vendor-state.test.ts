import { readFile } from "node:fs/promises";
import { describe, expect, type TestContext, test } from "vitest";
import { PRODUCER } from "../../../src/sandbox/lakeformation/index.ts";
import { awsProviderMirror, awsProviderSettings } from "../../support/aws-provider.ts";
import { hclOf } from "../../support/real-stack.ts";
import type { Block } from "../../support/stack.ts";
import { workspace } from "../../support/terraform.ts";
import { ANALYST, columns, grant, rig } from "./support.ts";

function fixture(path: string): Promise<string> {
  return readFile(new URL(`../../fixtures/lakeformation-vendor-state/${path}`, import.meta.url), "utf8");
}

/** Adds the one line that a user adds. */
function switched(hcl: string): string {
  return hcl.replace(/^resource .*\{$/gm, "$&\n  provider = grantwise");
}

/** A lake that holds a fixture's grants, and a folder whose state can be swapped for the vendor's. */
async function applied(context: TestContext, folder: string) {
  const world = await rig(context);
  const tf = await workspace({ env: world.lake.env });
  await tf.write(switched(await fixture(`${folder}/main.tf`)));
  await tf.apply();
  const adopt = async (file: string, edit = (text: string) => text): Promise<void> =>
    tf.setState(
      edit(
        (await fixture(`${folder}/${file}`)).replaceAll(
          "registry.terraform.io/hashicorp/aws",
          "localhost/grantwise/grantwise",
        ),
      ),
    );
  return { ...world, tf, adopt };
}

test.for([".", "v4"])(
  "the vendor's state in %s plans empty, as created and as refreshed",
  async (folder, context) => {
    const { tf, adopt } = await applied(context, folder);
    for (const file of ["created.tfstate", "refreshed.tfstate"]) {
      await adopt(file);
      expect(await tf.plan()).toMatchObject({ code: 0, changes: [], errors: [] });
    }
  },
);

test("a state with effective permissions, values under the wrong keys or a cleared target heals and is destroyed", async (context) => {
  const { tf, adopt, stored } = await applied(context, "v4");
  await adopt("refreshed.tfstate", (text) => {
    const state = JSON.parse(text);
    const attributes = (name: string) =>
      state.resources.find((each: { name: string }) => each.name === name).instances[0].attributes;
    attributes("tag").permissions_with_grant_option = ["ALTER", "DROP"];
    attributes("database_policy").lf_tag_policy[0].expression[0].key = "pii";
    attributes("database").database = [];
    return JSON.stringify(state);
  });
  await tf.apply();
  expect(await tf.plan()).toMatchObject({ code: 0 });
  await tf.destroy();
  expect([...stored(), ...stored("arn:aws:iam::222222222222:user/developer")]).toEqual([]);
});

test("the grants that the vendor left tainted and no listing shows are taken over, or revoked at once", async (context) => {
  const { lake, tf, adopt, stored } = await applied(context, "shared-tags");
  lake.switches.set({ narrowerOnlyIn: "no-listing" });
  await adopt("failed.tfstate");
  await tf.destroy();
  // The vendor's provider made no grant without catalog_id, so its state has none.
  expect(stored()).toMatchObject([
    { resource: { LFTagPolicy: { Expression: [{ TagValues: ["marketing"] }] } } },
  ]);

  await adopt("failed.tfstate");
  await tf.apply();
  expect(stored()).toHaveLength(5);
  await tf.destroy();
  expect(stored()).toEqual([]);
});

test("two blocks on one table's columns, which the vendor allows, are adopted with a warning", async (context) => {
  const { lake, byHand, stored } = await rig(context);
  const lists = { one: ["first", "id"], other: ["id", "last"] };
  const state = JSON.parse(await fixture("created.tfstate"));
  const vendors = state.resources.find(({ name }: { name: string }) => name === "columns");
  const [instance] = vendors.instances;
  const blocks: Record<string, Block> = {};
  state.resources = Object.entries(lists).map(([name, column_names]) => {
    byHand(
      { TableWithColumns: { DatabaseName: "analytics", Name: "customers", ColumnNames: column_names } },
      ["SELECT"],
    );
    blocks[name] = grant(["SELECT"], columns({ column_names }));
    const table_with_columns = [{ ...instance.attributes.table_with_columns[0], column_names }];
    const attributes = {
      ...instance.attributes,
      principal: ANALYST,
      permissions_with_grant_option: [],
      table_with_columns,
    };
    return {
      ...vendors,
      name,
      provider: 'provider["localhost/grantwise/grantwise"]',
      instances: [{ ...instance, attributes }],
    };
  });
  const tf = await workspace({ env: lake.env });
  await tf.write(hclOf(blocks));
  await tf.setState(state);
  expect(await tf.plan()).toMatchObject({
    changes: [],
    errors: [],
    warnings: [{ summary: "Two blocks contradict each other" }],
  });
  await tf.write(hclOf({ one: blocks.one }));
  await tf.apply();
  expect(stored()).toMatchObject([{ resource: { TableWithColumns: { ColumnNames: lists.one } } }]);
});

describe.runIf(process.env.GRANTWISE_AWS_PROVIDER)("beside the real provider", { timeout: 900_000 }, () => {
  async function withBoth(context: TestContext) {
    const world = await rig(context);
    const tf = await workspace({ env: world.lake.env, mirrors: [(await awsProviderMirror()) ?? ""] });
    await tf.writeFile("aws.tf", `provider "aws" {\n${awsProviderSettings(world.lake.url)}\n}\n`);
    return { ...world, tf };
  }

  test("its state plans empty, and so does the way back from ours", async (context) => {
    const { tf, stored } = await withBoth(context);
    const hcl = await fixture("main.tf");
    await tf.write(hcl);
    await tf.apply();
    await tf.write(switched(hcl));
    expect(await tf.plan()).toMatchObject({ code: 0, changes: [] });

    await tf.setState({ ...(await tf.state()), resources: [] });
    await tf.apply();
    await tf.write(hcl);
    expect(await tf.plan()).toMatchObject({ code: 0, changes: [] });
    await tf.destroy();
    expect(stored()).toEqual([]);
  });

  test("it fails on shared tags as reported, and leaves grants that we then manage", async (context) => {
    const { tf, stored } = await withBoth(context);
    const hcl = await fixture("shared-tags/main.tf");
    await tf.write(hcl);
    expect((await tf.tryApply()).errors).toHaveLength(4);
    expect(stored()).toMatchObject(Array(4).fill({ resource: { LFTagPolicy: { CatalogId: PRODUCER } } }));
    await tf.write(switched(hcl));
    await tf.apply();
    expect(await tf.plan()).toMatchObject({ code: 0 });
    await tf.destroy();
    expect(stored()).toEqual([]);
  });
});
