import { expect, test } from "vitest";
import { starterSecurables } from "../../../src/sandbox/databricks/index.ts";
import { ANALYST, type Client, ENGINEER, pages, refusal, start } from "./service.ts";

const UC = "2.1/unity-catalog";
const main = { type: "catalog", name: "main" } as const;
const finance = { type: "catalog", name: "finance" } as const;
const ENTRIES = "table/finance.ledger.entries";
const bad = (message: string) => refusal(400, "INVALID_PARAMETER_VALUE", message);
const denied = (message: string) => refusal(403, "PERMISSION_DENIED", message);
const change = (client: Client, securable: string, ...changes: object[]) =>
  client.patch(`${UC}/permissions/${securable}`, { changes });
const principals = (body: { privilege_assignments?: { principal: string }[] }) =>
  (body.privilege_assignments ?? []).map(({ principal }) => principal);

test("ownership is not a grant, and is read from the securable", async () => {
  const { user } = await start();
  expect((await user.get(`${UC}/permissions/catalog/main`)).text).toBe("{}");
  expect((await user.get(`${UC}/catalogs/MAIN`)).body).toMatchObject({ name: "main", owner: ENGINEER });
});

test("every securable has grants under its URL type", async () => {
  const { admin } = await start();
  const refused = [];
  for (const [type, name] of Object.entries(starterSecurables)) {
    const { status, body } = await admin.get(`${UC}/permissions/${type}/${name}`);
    if (status !== 200) refused.push(body.message.replace(" is not a valid securable type", ""));
  }
  expect(refused).toEqual(["VIEW", "MATERIALIZED_VIEW", "FOREIGN_TABLE", "MODEL", "SHARE"]);
  const add = { principal: "analysts", add: ["CREATE_MODEL_VERSION"] };
  expect((await change(admin, `FUNCTION/${starterSecurables.model}`, add)).status).toBe(200);
  expect(await change(admin, `function/${starterSecurables.function}`, add)).toMatchObject(
    bad("not applicable"),
  );
});

test("spaces are stored as underscores, sorted, once, under the lower-case address", async () => {
  const { user } = await start();
  const add = ["USE CATALOG", "ALL PRIVILEGES", "USE_CATALOG"];
  expect((await change(user, "catalog/main", { principal: "Analyst@Example.com", add })).body).toEqual({
    privilege_assignments: [{ principal: ANALYST, privileges: ["ALL_PRIVILEGES", "USE_CATALOG"] }],
  });
  expect(
    await change(user, "catalog/main", {
      principal: ANALYST,
      add: ["ALL PRIVILEGES"],
      remove: ["ALL_PRIVILEGES"],
    }),
  ).toMatchObject(bad("Duplicate privileges to add and delete"));
});

test.each([
  [["ALL_PRIVILEGES", "SELECT"], { remove: ["SELECT"] }, ["ALL_PRIVILEGES"]],
  [["ALL_PRIVILEGES", "SELECT"], { remove: ["ALL_PRIVILEGES"] }, undefined],
  [["SELECT", "MANAGE", "READ_METADATA"], { remove: ["ALL_PRIVILEGES"] }, ["MANAGE", "READ_METADATA"]],
  [["ALL_PRIVILEGES", "MODIFY"], { remove: ["ALL_PRIVILEGES"], add: ["SELECT"] }, ["SELECT"]],
  [["SELECT"], { remove: ["MODIFY"], add: ["SELECT"] }, ["SELECT"]],
  [[], { add: ["USAGE", "CREATE"] }, ["CREATE_SCHEMA", "USE_CATALOG"]],
])("%j with %j leaves %j", async (before, edit, after) => {
  const { user, handle } = await start();
  handle.setGrant(main, "account users", before);
  expect((await change(user, "catalog/main", { principal: "account users", ...edit })).status).toBe(200);
  expect(handle.grants(main)["account users"]).toEqual(after);
});

test("which spellings are taken can be switched", async () => {
  const { user, handle, switches } = await start();
  const add = (privilege: string) =>
    change(user, "catalog/main", { principal: "analysts", add: [privilege] });
  expect(await add("select")).toMatchObject(bad("not applicable"));
  handle.rewritePrivilege("catalog", "BROWSE", "USE_SCHEMA");
  await add("BROWSE");
  switches.set({ lowerCasePrivileges: true, privilegeRewrites: false });
  await add("select");
  expect(await add("USAGE")).toMatchObject(bad("Privilege USAGE is not applicable"));
  expect(handle.grants(main)).toEqual({ analysts: ["SELECT", "USE_SCHEMA"] });
});

test.each(["admins", "contractors", "ANALYSTS", "etl"])("%s is no principal here", async (principal) => {
  const { user, handle, switches } = await start();
  const changes = ["auditors", principal].map((name) => ({ principal: name, add: ["SELECT"] }));
  expect(await change(user, "catalog/main", ...changes)).toMatchObject(
    refusal(404, "PRINCIPAL_DOES_NOT_EXIST", `Could not find principal with name ${principal}`),
  );
  expect(handle.grants(main)).toEqual({});
  switches.set({ atomicChanges: false });
  await change(user, "catalog/main", ...changes);
  expect(handle.grants(main)).toEqual({ auditors: ["SELECT"] });
});

test("a bad name, a missing securable and a bad body each have their error", async () => {
  const { user } = await start();
  expect(await user.get(`${UC}/permissions/schema/s`)).toMatchObject(
    bad("GetPermissions invalid schema name: 's'"),
  );
  expect(await user.get(`${UC}/permissions/table/main.s.t`)).toMatchObject(
    refusal(404, "SCHEMA_DOES_NOT_EXIST", "Schema 'main.s' does not exist."),
  );
  expect(await user.patch(`${UC}/permissions/catalog/main`, "{")).toMatchObject(
    refusal(400, "MALFORMED_REQUEST"),
  );
});

test.each([
  [["USE_CATALOG", "USE_SCHEMA"], "MANAGE on Table 'finance.ledger.entries'"],
  [["ALL_PRIVILEGES"], "MANAGE on Table"],
  [["MANAGE", "USE_SCHEMA"], "USE CATALOG on Catalog 'finance'"],
  [["MANAGE", "USE_CATALOG"], "USE SCHEMA on Schema 'finance.ledger'"],
])("%j on the catalog is not enough to manage a table", async (held, lacking) => {
  const { user, handle } = await start();
  const grant = { principal: "analysts", add: ["MODIFY"] };
  expect((await change(user, ENTRIES, grant)).status).toBe(200);
  handle.setGrant(finance, "data-engineers", held);
  expect(await change(user, ENTRIES, grant)).toMatchObject(denied(`User does not have ${lacking}`));
});

test("only the catalog's owner grants EXTERNAL_USE_SCHEMA", async () => {
  const { user, handle } = await start();
  const grant = { principal: "analysts", add: ["EXTERNAL_USE_SCHEMA"] };
  expect(await change(user, "schema/finance.ledger", grant)).toMatchObject(denied("Only the owner"));
  handle.setOwner(finance, "data-team");
  expect((await change(user, "schema/finance.ledger", grant)).status).toBe(200);
});

test("a non-manager gets a filtered list that looks whole", async () => {
  const { analyst, handle, switches } = await start();
  const read = () => analyst.get(`${UC}/permissions/catalog/finance`);
  handle.setGrant(finance, ANALYST, ["BROWSE"]);
  expect(principals((await read()).body)).toEqual([ANALYST]);
  switches.set({ grantsForNonManager: "own-and-groups" });
  expect(principals((await read()).body)).toEqual(["analysts", ANALYST]);
  switches.set({ grantsForNonManager: "forbidden" });
  expect(await read()).toMatchObject(denied("MANAGE"));
  handle.setGrant(finance, ANALYST, ["READ_METADATA"]);
  expect(principals((await read()).body)).toEqual(["data-engineers", "analysts", ANALYST]);
});

test("effective permissions add what applies from the containers", async () => {
  const { user, switches } = await start();
  const read = async (query = "") => (await user.get(`${UC}/effective-permissions/${ENTRIES}${query}`)).body;
  const from = { inherited_from_type: "CATALOG", inherited_from_name: "finance" };
  expect((await read()).privilege_assignments).toEqual([
    { principal: "auditors", privileges: [{ privilege: "SELECT" }] },
    { principal: "data-engineers", privileges: [{ privilege: "MANAGE", ...from }] },
    { principal: "analysts", privileges: [{ privilege: "SELECT", ...from }] },
  ]);
  expect(await read(`?principal=${ANALYST}`)).toEqual({});
  switches.set({ effectiveExpandsGroups: true });
  expect(principals(await read(`?principal=${ANALYST}`))).toEqual(["analysts"]);
});

test("a deleted principal's grants are listed and removed by id", async () => {
  const { user, handle } = await start();
  handle.setGrant(main, "analysts", ["SELECT"]);
  handle.deletePrincipal("analysts");
  expect((await user.get(`${UC}/permissions/catalog/main`)).body).toEqual({});
  const { text } = await user.get(`${UC}/permissions/catalog/main?include_deleted_principals=true`);
  const id = /"principal":"","principal_id":(\d+)/.exec(text)?.[1];
  expect(await change(user, "catalog/main", { principal: "", remove: ["SELECT"] })).toMatchObject(
    bad("principal"),
  );
  expect(await change(user, "catalog/main", { principal_id: id, add: ["MODIFY"] })).toMatchObject(
    bad("removing"),
  );
  expect(handle.grants(main)).toEqual({ "deleted:analysts": ["SELECT"] });
  await user.patch(
    `${UC}/permissions/catalog/main`,
    `{"changes":[{"principal_id":${id},"remove":["SELECT"]}]}`,
  );
  expect(handle.grants(main)).toEqual({});
});

test("pages hold every principal once, even when empty or shuffled", async () => {
  const { user, handle, switches } = await start();
  const teams = Array.from({ length: 2500 }, (_, index) => `team-${index}`);
  for (const name of teams) {
    handle.addPrincipal({ kind: "group", name });
    handle.setGrant(main, name, ["SELECT"]);
  }
  const path = `${UC}/permissions/catalog/main?max_results=`;
  for (const size of [-1, 1, 149]) expect(await user.get(path + size)).toMatchObject(bad("max_results"));
  switches.set({ pages: "empty", shuffledPrincipals: true });
  const [first, second] = [
    (await pages(user, `${path}0`)).map(principals),
    (await pages(user, `${path}0`)).map(principals),
  ];
  expect(first.map((page) => page.length)).toEqual([0, 1000, 0, 1000, 0, 500]);
  expect(first.flat().sort()).toEqual(teams.sort());
  expect(second.flat()).not.toEqual(first.flat());
});

test("reads of grants can lag too", async () => {
  const { user } = await start({ switches: { staleReads: 2 } });
  const replies = [await change(user, "catalog/main", { principal: "analysts", add: ["SELECT"] })];
  for (let read = 0; read < 3; read++) replies.push(await user.get(`${UC}/permissions/catalog/main`));
  expect(replies.map(({ body }) => principals(body).length)).toEqual([1, 0, 0, 1]);
});

test("a share is granted to recipients, by someone who owns them", async () => {
  const { user, analyst, handle } = await start();
  const path = `${UC}/shares/sales_share/permissions`;
  const grant = (principal: string) => ({ changes: [{ principal, add: ["SELECT"] }] });
  expect(principals((await user.patch(path, grant("Partner"))).body)).toEqual(["partner"]);
  expect((await user.patch(path, grant("analysts"))).status).toBe(404);
  expect(await user.patch(path, {})).toMatchObject(bad("Missing required field: permissions_diff"));

  const metastore = { type: "metastore", name: starterSecurables.metastore } as const;
  expect(await analyst.get(path)).toMatchObject(denied("USE SHARE"));
  handle.setGrant(metastore, "analysts", ["USE_SHARE"]);
  expect(principals((await analyst.get(`${path}?max_results=1`)).body)).toEqual(["partner"]);
  expect(await analyst.patch(path, grant("partner"))).toMatchObject(denied("SET SHARE PERMISSION"));
  handle.setGrant(metastore, "analysts", ["USE_SHARE", "SET_SHARE_PERMISSION"]);
  expect(await analyst.patch(path, grant("partner"))).toMatchObject(denied("Recipient 'partner'"));
});

test("listings show only what the caller can reach", async () => {
  const { user, analyst, switches } = await start();
  expect((await analyst.get(`${UC}/catalogs`)).body.catalogs).toMatchObject([{ name: "finance" }]);
  expect(await analyst.get(`${UC}/schemas?catalog_name=main`)).toMatchObject(denied("USE CATALOG"));
  switches.set({ pages: "short" });
  const listed = await pages(user, `${UC}/tables?catalog_name=main&schema_name=sales&max_results=0`);
  expect(listed).toMatchObject([
    { tables: [{ table_type: "MANAGED" }, { table_type: "VIEW" }] },
    { tables: [{ table_type: "MATERIALIZED_VIEW" }, { table_type: "FOREIGN" }] },
  ]);
  expect((await analyst.get(`${UC}/current-metastore-assignment`)).body.metastore_id).toBe(
    starterSecurables.metastore,
  );
});
