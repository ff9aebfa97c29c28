import { resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { apply } from "../../../src/index.ts";
import type { SecurableRef } from "../../../src/sandbox/databricks/index.ts";
import { starterSecurables } from "../../../src/sandbox/databricks/seed.ts";
import { ENTRIES, FINANCE, LEDGER, MAIN, ME, ORDERS } from "../../platforms/unity-catalog/support.ts";
import { cli, workspace } from "../../support/terraform.ts";
import { target } from "./support.ts";

const starter = (type: SecurableRef["type"]): SecurableRef => ({ type, name: starterSecurables[type] });
const inMain = { objects: [{ catalog: "main" }] };
const select = (to: string, table: string) => ({ to, on: { table }, privileges: ["SELECT"] });

test("the example applies as the default login, with no warning", async () => {
  const { env, handle } = await target(inMain);
  const report = await apply(resolve("examples/policy/unity-catalog.yaml"), { env });
  expect(report).toMatchObject({ outcome: "applied", remaining: [] });
  expect(JSON.stringify(report)).not.toMatch(/"warnings":\[\{/);
  expect(handle.grants(FINANCE).analysts).toEqual(["USE_CATALOG"]);
  expect(handle.grants(starter("view"))).toEqual({ analysts: ["SELECT"] });
});

test("* expands against live objects, and owning a catalog owns all in it but what everybody holds", async () => {
  const { policy, handle } = await target(inMain, { switches: { pages: "short" } });
  handle.addSecurable({ type: "schema", name: "main.information_schema" });
  const builtIn = handle.addSecurable({ type: "view", name: "main.information_schema.orders" });
  const inside = (["schema", "volume", "function", "model", "foreign_table"] as const).map(starter);
  for (const each of inside) handle.setGrants(each, { auditors: ["MANAGE"], "account users": ["MANAGE"] });
  await policy.converge([select("analysts", "MAIN.*.*orders")]);
  expect([ORDERS, starter("view"), builtIn].map((each) => handle.grants(each).analysts)).toEqual([
    ["SELECT"],
    ["SELECT"],
    undefined,
  ]);
  for (const each of inside) expect(handle.grants(each)).toEqual({ "account users": ["MANAGE"] });
});

test("an unknown principal, or an object that no listing shows, is refused before any write", async () => {
  const { policy, handle, requests } = await target(inMain);
  handle.setGrant(ORDERS, "analysts", ["SELECT"]);
  const service = { model_service: starterSecurables.model_service };
  const line = { to: "analysts", on: service, privileges: ["EXECUTE"] };
  const { outcome, remaining } = await policy.apply([select("Analysts", ORDERS.name), line]);
  expect([outcome, ...remaining[0].errors.map(({ summary }) => summary).sort()]).toEqual([
    "refused",
    "No listing shows model service main.sales.summariser",
    "Unity Catalog does not know Analysts",
  ]);
  expect(requests.filter(({ method }) => method === "PATCH")).toEqual([]);

  const owns = { objects: [service] };
  await policy.converge({ owns, grants: [line] });
  await policy.converge({ owns, grants: [] });
  expect(handle.grants(starter("model_service"))).toEqual({});
});

test("an address matches in any case, and a group that looks like one keeps its capitals", async () => {
  const { policy, handle } = await target(inMain);
  handle.addPrincipal({ kind: "group", name: "Sales@example.com" });
  await policy.converge([
    select("Sales@example.com", ORDERS.name),
    select("Analyst@Example.com", ORDERS.name),
  ]);
  expect(handle.grants(ORDERS)).toEqual({
    "Sales@example.com": ["SELECT"],
    "analyst@example.com": ["SELECT"],
  });
});

test("a filtered list is not taken for an empty one, though the plan has no change", async () => {
  const owns = { objects: [{ table: ENTRIES.name }] };
  const { policy, handle } = await target(owns, { login: "analyst" });
  expect(await policy.plan([])).toMatchObject({
    changes: [],
    warnings: [
      { detail: expect.stringContaining(`unable to see the grants of others on table ${ENTRIES.name}`) },
    ],
  });
  handle.setGrant(FINANCE, "analysts", ["READ_METADATA", "USE_CATALOG", "USE_SCHEMA"]);
  expect(await policy.plan([])).toMatchObject({ changes: [{ action: "revoke" }], warnings: [] });
  handle.setGrants(ENTRIES, {});
  expect(await policy.plan([])).toMatchObject({ changes: [], warnings: [] });
});

test("a manager who is shown none of a catalog's schemas is told so", async () => {
  const { policy, handle } = await target({ principals: ["auditors"], objects: [{ catalog: "finance" }] });
  handle.setGrant(FINANCE, "data-engineers", ["MANAGE", "USE_CATALOG"]);
  expect(JSON.stringify((await policy.plan([])).warnings)).toContain(
    "not shown all that is in catalog finance",
  );
});

test.each(["own", "forbidden"] as const)(
  "owning principals alone covers what the operator manages, and names the rest (%s)",
  async (grantsForNonManager) => {
    const { policy, handle } = await target(
      { principals: ["auditors"] },
      { switches: { grantsForNonManager } },
    );
    handle.setGrant(FINANCE, "data-engineers", ["USE_CATALOG", "USE_SCHEMA"]);
    handle.setOwner(LEDGER, ME);
    expect(JSON.stringify((await policy.plan([])).warnings)).toContain(
      "others on catalog finance, metastore",
    );
    await policy.converge([]);
    expect(handle.grants(ENTRIES)).toEqual({});
  },
);

test("two removals cannot each rely on the other's route, though reads lag", async () => {
  const owns = { objects: [{ catalog: "finance" }] };
  const { policy, handle } = await target(owns, { switches: { staleReads: 2 } });
  handle.setGrant(LEDGER, "data-engineers", ["MANAGE", "USE_SCHEMA"]);
  await policy.converge([], { maxRevokes: 100 });
  expect([FINANCE, LEDGER, ENTRIES].map((each) => handle.mayAlter(ME, each))).toEqual([true, true, true]);
  expect(Object.keys(handle.grants(FINANCE))).toEqual([ME]);
});

test("a workspace that does not name its metastore can still be managed", async () => {
  const { policy, handle, mishaps } = await target(inMain);
  mishaps.inject({ kind: "html", status: 404 }, { when: ({ url }) => url.includes("metastore") });
  await policy.converge([select("analysts", ORDERS.name)]);
  expect(handle.grants(ORDERS)).toEqual({ analysts: ["SELECT"] });
});

test("a plan costs one request for each further table", async () => {
  const { policy, handle, requestsOf } = await target({
    principals: ["x*"],
    objects: [{ catalog: "finance" }],
  });
  const before = await requestsOf(() => policy.expectSettled([]));
  for (let index = 0; index < 50; index += 1)
    handle.addSecurable({ type: "table", name: `${LEDGER.name}.t${index}` });
  expect(await requestsOf(() => policy.expectSettled([]))).toHaveLength(before.length + 50);
});

test("an import of random access plans empty, and rebuilds it after all is revoked", async () => {
  const owns = { principals: ["*", "account users"] };
  const { policy, handle } = await target(owns, { login: "admin" });
  const groups = ["007", "no", "a*", "Data Team", "data team", "dom\\ain", "Ops@example.com", "{é}: #'"];
  for (const name of groups) handle.addPrincipal({ kind: "group", name });
  const odd = ["1e3", "st*r", "a\\b", "é#"].map((name) =>
    handle.addSecurable({ type: "table", name: `main.sales.${name}` }),
  );
  const offers = (privileges: string[], ...places: SecurableRef[]) =>
    places.map((on) => ({ on, privileges }));
  const choices = [
    ...offers(["SELECT", "ALL_PRIVILEGES", "MANAGE", "APPLY_TAG"], MAIN, LEDGER, starter("view"), ...odd),
    ...offers(
      ["MANAGE", "ALL_PRIVILEGES"],
      ...(["model", "volume", "connection", "credential"] as const).map(starter),
    ),
    ...offers(["CREATE_CATALOG", "USE_SHARE"], starter("metastore")),
  ];
  const grant = fc.constantFrom(...choices).chain(({ on, privileges }) =>
    fc.record({
      on: fc.constant(on),
      to: fc.constantFrom(...groups, ME, "account users"),
      privileges: fc.subarray(privileges, { minLength: 1 }),
    }),
  );
  const held = () => choices.map(({ on }) => handle.grants(on));
  const property = fc.asyncProperty(fc.array(grant, { minLength: 10, maxLength: 25 }), async (grants) => {
    for (const { on } of choices) handle.setGrants(on, {});
    for (const { on, to, privileges } of grants) handle.setGrant(on, to, privileges);
    const before = held();
    const imported = await policy.import(owns);
    await policy.expectSettled(imported);
    await policy.converge([], { maxRevokes: 100 });
    expect(held()).toEqual(choices.map(() => ({})));
    await policy.converge(imported);
    expect(held()).toEqual(before);
  });
  await fc.assert(property, { seed: 3, numRuns: 4, endOnFailure: true });
});

test("what import prints as HCL is imported by Terraform with no change", async () => {
  const { env, handle } = await target(inMain, { login: "admin" });
  handle.addPrincipal({ kind: "group", name: "a/b" });
  handle.addPrincipal({ kind: "group", name: "former" });
  handle.setGrants(starter("model"), { "a/b": ["EXECUTE"], former: ["EXECUTE"] });
  handle.deletePrincipal("former");
  handle.setGrant(starter("connection"), ME, ["USE_CONNECTION"]);
  handle.setGrant(starter("metastore"), "analysts", ["CREATE_CATALOG"]);
  handle.setGrant(starter("share"), "partner", ["SELECT"]);
  const { stdout, stderr } = await cli("import --platform unity-catalog --format hcl".split(" "), { env });
  expect(stderr).toBe("");
  const tf = await workspace({ env });
  await tf.write(stdout);
  expect((await tf.run("plan", "-no-color")).output).toContain(
    "8 to import, 0 to add, 0 to change, 0 to destroy",
  );
});
