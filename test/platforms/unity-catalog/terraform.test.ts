import { describe, expect, test } from "vitest";
import type { SecurableRef } from "../../../src/sandbox/databricks/index.ts";
import { TARGET_ARGUMENTS } from "../../../src/terraform/resources/unity-catalog/target.ts";
import { hclOf } from "../../support/real-stack.ts";
import { TOOLS, workspace } from "../../support/terraform.ts";
import { grant, grants, MAIN, ORDERS, sandbox } from "./support.ts";

const SALES: SecurableRef = { type: "schema", name: "main.sales" };

describe.each(TOOLS)("under %s", (tool) => {
  test("examples/unity-catalog-spelling adopts a leftover grant, keeps its spelling and is destroyed", async () => {
    const { env, handle } = await sandbox();
    handle.setGrant(MAIN, "analysts", ["USE_CATALOG"]);
    const tf = await workspace({ tool, env });
    await tf.copyExample("unity-catalog-spelling");
    expect((await tf.apply()).warnings).toEqual([]);
    expect(handle.grants(MAIN)).toEqual({ "account users": ["ALL_PRIVILEGES"], analysts: ["USE_CATALOG"] });
    expect(handle.grants(SALES)).toEqual({
      "data-engineers": ["ALL_PRIVILEGES"],
      analysts: ["SELECT", "USE_SCHEMA"],
    });
    expect(JSON.stringify(await tf.state())).not.toMatch(/ALL_PRIVILEGES|USE_/);
    expect((await tf.plan()).code).toBe(0);
    await tf.destroy();
    expect([handle.grants(MAIN), handle.grants(SALES)]).toEqual([{}, {}]);
  });

  test("the vendor's state plans empty in each of its shapes, and can be changed", async () => {
    const { env, handle, workspaceId } = await sandbox();
    const user = "analyst@example.com";
    handle.setGrants(MAIN, { analysts: ["USE_CATALOG"], auditors: ["USE_CATALOG"], [user]: ["USE_CATALOG"] });
    handle.setGrants(SALES, { analysts: ["SELECT", "USE_SCHEMA"], [user]: ["ALL_PRIVILEGES"] });
    handle.setGrants(ORDERS, { analysts: ["SELECT"] });
    const recorded = { provider_config: [{ workspace_id: workspaceId }] };
    const blanks = Object.fromEntries(TARGET_ARGUMENTS.map((name) => [name, ""]));
    const stored = {
      current: grant(MAIN, "analysts", ["USE_CATALOG"], { id: "catalog/main/analysts", ...recorded }),
      older: grant(MAIN, "auditors", ["USE_CATALOG"], {
        ...blanks,
        catalog: "main",
        id: "catalog/main/auditors",
      }),
      configured: grant(MAIN, user, ["USE_CATALOG"], { id: `catalog/main/${user}`, ...recorded }),
      respelt: grants(SALES, handle.grants(SALES), { id: "schema/main.sales", ...recorded }),
      oldest: grants(
        ORDERS,
        { analysts: ["SELECT"] },
        { id: `table/${ORDERS.name}`, view: null, materialized_view: null },
      ),
    };
    const configured = (...more: string[]): string =>
      hclOf({
        current: grant(MAIN, "analysts", ["use catalog", ...more]),
        older: grant(MAIN, "auditors", ["USE_CATALOG"]),
        configured: grant(MAIN, user, ["USE_CATALOG"], recorded),
        respelt: grants(SALES, {
          analysts: ["USE SCHEMA", "SELECT", ...more],
          "Analyst@example.com": ["ALL PRIVILEGES"],
        }),
        oldest: grants(ORDERS, { analysts: ["SELECT"] }),
      });
    const resources = Object.entries(stored).map(([name, { type, values }]) => ({
      mode: "managed",
      type,
      name,
      provider: 'provider["localhost/grantwise/grantwise"]',
      instances: [{ schema_version: 0, attributes: values, private: btoa("null") }],
    }));
    const tf = await workspace({ tool, env });
    await tf.write(configured());
    await tf.setState({
      version: 4,
      terraform_version: "1.5.7",
      serial: 1,
      lineage: "vendor",
      outputs: {},
      resources,
    });
    expect(await tf.plan()).toMatchObject({ code: 0, errors: [], changes: [] });

    await tf.write(configured("MODIFY"));
    await tf.apply();
    expect(handle.grants(SALES).analysts).toEqual(["MODIFY", "SELECT", "USE_SCHEMA"]);
    expect((await tf.plan()).code).toBe(0);
  });
});

test("a securable and principals that are known only at the apply converge", async () => {
  const { env, handle } = await sandbox();
  const tf = await workspace({ env });
  await tf.write(`
    resource "terraform_data" "made" {
      input = { catalog = "main", group = "analysts" }
    }
    resource "databricks_grants" "main" {
      provider = grantwise
      catalog  = terraform_data.made.output.catalog
      dynamic "grant" {
        for_each = toset([terraform_data.made.output.group, "auditors"])
        content {
          principal  = grant.value
          privileges = ["use catalog"]
        }
      }
    }`);
  await tf.apply();
  expect(handle.grants(MAIN)).toEqual({ analysts: ["USE_CATALOG"], auditors: ["USE_CATALOG"] });
  expect((await tf.plan()).code).toBe(0);
});
