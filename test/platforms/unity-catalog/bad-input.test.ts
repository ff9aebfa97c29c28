import { expect, test } from "vitest";
import type { Values } from "../../../src/schema/value.ts";
import { converge } from "../../support/stack.ts";
import { skipWaits } from "../databricks/support.ts";
import { as, grant, MAIN, ORDERS, sandbox } from "./support.ts";

test.each<[Values, string, RegExp]>([
  [{}, "catalog", /names no securable.*Set one of/s],
  [{ schema: "" }, "schema", /names no securable/],
  [{ catalog: "main", schema: "sales" }, "catalog", /names catalog and schema/],
  [{ schema: "sales" }, "schema", /as catalog\.schema\./],
  [{ table: "main.sales" }, "table", /as catalog\.schema\.table/],
  [{ table: "main..orders" }, "table", /empty/],
  [{ share: ".." }, "share", /empty/],
  [{ catalog: "main/sales" }, "catalog", /allows no "\/"/],
  [{ catalog: "m".repeat(256) }, "catalog", /at most 255/],
  [{ catalog: "main", principal: " " }, "principal", /principal is empty/],
  [{ catalog: "main", privileges: ["SELECT, MODIFY"] }, "privileges", /each privilege on its own/],
  [{ catalog: "main", privileges: [""] }, "privileges", /not the name of a privilege/],
])("%j is refused with no request", async (values, argument, cause) => {
  const { tf, requests } = await sandbox();
  const main = {
    type: "databricks_grant",
    values: { principal: "analysts", privileges: ["SELECT"], ...values },
  };
  const { errors, output } = await tf.plan({ main });
  expect(errors).toHaveLength(1);
  if (argument in values) expect(errors[0]?.argument).toBe(argument);
  expect(output).toMatch(cause);
  expect(requests).toEqual([]);
});

test("names as people paste them mean the same, and stay text in a URL", async () => {
  const { tf, handle } = await sandbox();
  const odd = handle.addSecurable({ type: "table", name: "main.sales.größe?#%2f" });
  await converge(tf, {
    pasted: grant({ ...ORDERS, name: " `Main`.`sales`.ORDERS\r\n" }, "`account users` ", ["\tapply  tag"]),
    odd: grant(odd, "analysts", ["SELECT"]),
  });
  expect([handle.grants(ORDERS), handle.grants(odd)]).toEqual([
    { "account users": ["APPLY_TAG"] },
    { analysts: ["SELECT"] },
  ]);
});

test("an unknown privilege warns, and the server is the judge", async () => {
  const { tf, handle } = await sandbox();
  const blocks = { main: grant(MAIN, "analysts", ["CREATE DASHBOARD"]) };
  const warnings = [{ summary: "CREATE_DASHBOARD is not a known privilege", argument: "privileges" }];
  expect(await tf.plan(blocks)).toMatchObject({ errors: [], warnings });
  expect((await tf.tryApply(blocks)).errors[0]?.detail).toContain("is not applicable to this entity");
  handle.rewritePrivilege("catalog", "CREATE_DASHBOARD", "CREATE_DASHBOARD");
  await converge(tf, blocks);
  expect(handle.grants(MAIN)).toEqual({ analysts: ["CREATE_DASHBOARD"] });
});

test("an unknown principal or recipient is named, and fails alone", async () => {
  const { tf, handle } = await sandbox({ switches: { atomicChanges: false } });
  skipWaits();
  const { errors } = await tf.tryApply({
    known: grant(MAIN, "analysts", ["BROWSE"]),
    group: grant(MAIN, "Analysts", ["BROWSE"]),
    recipient: grant({ type: "share", name: "sales_share" }, "reseller", ["SELECT"]),
  });
  expect(errors.map(({ summary }) => summary).sort()).toEqual([
    "Unity Catalog does not know Analysts",
    "Unity Catalog does not know reseller",
  ]);
  expect(Object.keys(await tf.state())).toEqual(["known"]);
  expect(handle.grants(MAIN)).toEqual({ analysts: ["BROWSE"] });
});

test("another metastore or workspace than the connected one is refused", async () => {
  const { tf } = await sandbox();
  const { output } = await tf.plan({
    metastore: grant({ type: "metastore", name: "primary" }, "analysts", ["CREATE_CATALOG"]),
    workspace: grant(MAIN, "analysts", ["BROWSE"], { provider_config: [{ workspace_id: "7" }] }),
  });
  expect(output).toContain("This workspace does not use metastore primary");
  expect(output).toContain("This belongs to another workspace");
});

test("a state from another workspace is an error, and no drift", async () => {
  const { tf } = await sandbox();
  const blocks = { main: grant(MAIN, "analysts", ["BROWSE"]) };
  await converge(tf, blocks);
  tf.reconfigure(as(await sandbox({ workspaceId: "7" }), "user"));
  const { changes, errors } = await tf.plan(blocks);
  expect(changes).toEqual({});
  expect(errors[0]?.detail).toContain("workspace 7");
});

test.each(["catalog/main", "view/main.sales.orders/analysts", "catalog//analysts"])(
  "%s is no import id",
  async (id) => {
    const { tf } = await sandbox();
    const { output } = await tf.import({ main: grant(MAIN, "analysts", ["BROWSE"]) }, "main", id);
    expect(output).toContain("argument/name/principal");
  },
);
