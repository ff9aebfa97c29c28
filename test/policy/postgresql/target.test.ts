import { load } from "js-yaml";
import { beforeEach, expect, test } from "vitest";
import { door } from "../../conformance/policy.ts";
import { asOwner, can, connecting, heldOn, holds, openShop } from "../../platforms/postgresql/support.ts";
import { examplesIn } from "../../support/doc-examples.ts";
import { usePostgresql } from "../../support/postgresql.ts";
import { cli, tempFolder, workspace } from "../../support/terraform.ts";

const server = usePostgresql("postgresql-18");
const owning = (owns: Record<string, unknown>, login = server.admin) =>
  door("postgresql", owns, connecting(server, login));
const sales = { schema: "shop.sales" };

beforeEach(() => openShop(server));

test("one apply makes roles and logins, and grants them present and future tables in two databases", async () => {
  await server.sql("CREATE DATABASE shop2 OWNER owner STRATEGY file_copy");
  await server.sql("SET ROLE owner; CREATE SCHEMA sales; CREATE TABLE sales.z (); RESET ROLE", "shop2");
  const policy = owning({ principals: ["bi*"], objects: ["schema:shop*.sales", "role:*"] });
  const grants = [
    { to: "bi", roles: ["bi_reader"] },
    { to: "bi_reader", on: "schema:shop*.sales", privileges: ["USAGE"] },
    { to: "bi_reader", on: "table:shop*.sales.*", privileges: ["SELECT"] },
    { to: "bi_reader", on: sales, privileges: ["SELECT"], future: "tables", creator: "owner" },
  ];
  const contents = { roles: ["bi_reader"], logins: ["bi"], grants };
  await policy.converge(contents);
  expect(await holds(server, "rolcanlogin AND rolpassword IS NULL FROM pg_authid WHERE rolname = 'bi'")).toBe(
    true,
  );

  const bi = { username: "bi", password: "example" };
  await server.sql("ALTER ROLE bi PASSWORD 'example'");
  await asOwner(server, "CREATE TABLE sales.later ()");
  await policy.expectSettled(contents);
  expect([
    await can(server, bi, "TABLE sales.later"),
    await can(server, bi, "TABLE sales.z", "shop2"),
  ]).toEqual([true, true]);

  await policy.converge({ logins: [{ name: "bi", locked: true }], grants: [] });
  expect(await can(server, bi)).toBe(false);
  expect(await holds(server, "count(*)::int FROM pg_shdepend WHERE refobjid = 'bi_reader'::regrole")).toBe(0);
  expect((await policy.access("bi")).rows).toEqual([]);
});

test("the policy in the docs lets its login read", async () => {
  await server.sql("SET ROLE admin; CREATE ROLE migrator; RESET ROLE");
  const [example = ""] = await examplesIn("postgresql.md", "yaml");
  const { platform, owns, ...contents } = load(example);
  await door(platform, owns, connecting(server)).converge(contents);
  await server.sql("ALTER ROLE bi_app PASSWORD 'example'");
  expect(await can(server, { username: "bi_app", password: "example" }, "TABLE sales.a")).toBe(true);
});

test("what a table got from a future line stays for as long as the line does", async () => {
  const policy = owning({ principals: ["app"] });
  const future = { to: "app", on: sales, privileges: ["SELECT"], future: "tables", creator: "owner" };
  await policy.converge([future]);
  await asOwner(server, "CREATE TABLE sales.later (); GRANT DELETE ON sales.later TO app");
  await server.sql(
    "CREATE TABLE sales.theirs (); GRANT SELECT ON sales.theirs TO app; ALTER TABLE sales.theirs OWNER TO admin",
    "shop",
  );
  await policy.converge([future]);
  const held = async () => [
    await heldOn(server, "later"),
    await heldOn(server, "theirs"),
    await heldOn(server, "a"),
  ];
  expect(await held()).toEqual([["SELECT"], [], []]);
  await policy.converge([]);
  expect(await held()).toEqual([[], [], []]);
});

test("access is not ruled out for a role that holds what is never read", async () => {
  const policy = owning({ principals: ["app"] });
  await asOwner(server, "SELECT lo_create(7)");
  expect(await policy.access("app")).toMatchObject({ rows: [], unseen: [] });
  await server.sql(
    "GRANT SELECT ON LARGE OBJECT 7 TO app; GRANT SET ON PARAMETER log_statement TO app",
    "shop",
  );
  expect((await policy.access("app")).unseen.map(({ text }) => text)).toEqual([
    expect.stringMatching(/"postgres", app has access to parameters/),
    expect.stringMatching(/"shop", app has access to large objects/),
  ]);
});

test("owning PUBLIC leaves the catalogs, the templates and the operator's way in", async () => {
  const policy = owning(
    { principals: ["PUBLIC", "owner"], objects: ["database:shop", "database:template*"] },
    server.root,
  );
  const future = {
    to: "owner",
    on: "database:shop",
    privileges: ["ALL"],
    future: "functions",
    creator: "app",
  };
  expect((await policy.plan([future])).steps.sort()).toEqual([
    'ALTER DEFAULT PRIVILEGES FOR ROLE "app" GRANT EXECUTE ON ROUTINES TO "owner"',
    'REVOKE CONNECT, TEMPORARY ON DATABASE "shop" FROM PUBLIC',
    'REVOKE USAGE ON SCHEMA "public" FROM PUBLIC',
  ]);
  await policy.converge([future]);
});

test("a database that is closed to the operator is reported, and is an error where it is named", async () => {
  await server.sql("REVOKE CONNECT ON DATABASE shop FROM PUBLIC");
  const policy = owning({ principals: ["app"] });
  expect((await policy.plan([])).warnings[0].detail).toContain('database "shop" was not read');
  expect((await policy.access("app")).unseen).toHaveLength(1);
  expect((await owning({ objects: [sales] }).plan([])).errors[0].summary).toContain("may not connect");
});

test.each(["root", "admin"] as const)(
  "%s revokes a chain of grant options from its end, even where a grantor has lost the schema",
  async (who) => {
    await server.sql(
      `SET ROLE admin; CREATE ROLE app1; CREATE ROLE app2; CREATE ROLE app3; RESET ROLE;
     GRANT USAGE ON SCHEMA sales TO app WITH GRANT OPTION;
     GRANT SELECT ON sales.a TO app WITH GRANT OPTION;
     SET ROLE app; GRANT USAGE ON SCHEMA sales TO app1, app2; GRANT SELECT ON sales.a TO app1 WITH GRANT OPTION;
     SET ROLE app1; GRANT SELECT ON sales.a TO app2 WITH GRANT OPTION;
     SET ROLE app2; GRANT SELECT ON sales.a TO app3;
     SET ROLE app; REVOKE USAGE ON SCHEMA sales FROM app2; RESET ROLE`,
      "shop",
    );
    await owning({ principals: ["app*"], objects: [sales] }, server[who]).converge([]);
    for (const role of ["app", "app1", "app2", "app3"]) expect(await heldOn(server, "a", role)).toEqual([]);
    expect(await holds(server, "has_schema_privilege('app2', 'sales', 'USAGE')")).toBe(false);
  },
);

test("who-can names each route, and what stands in its way", async () => {
  await server.sql(
    `CREATE ROLE bi LOGIN IN ROLE app; CREATE ROLE audit LOGIN IN ROLE pg_read_all_data;
     GRANT SELECT (id) ON sales.a TO app; REVOKE SELECT ON sales.a FROM owner;
     ALTER DEFAULT PRIVILEGES FOR ROLE owner IN SCHEMA sales GRANT INSERT ON TABLES TO app`,
    "shop",
  );
  const policy = owning({ principals: ["app"] });
  const told = async (object: string, privilege: string) =>
    (await policy.whoCan(object, privilege)).rows.map(({ principal, privileges, via, condition, ownedBy }) =>
      [principal, privileges, via, condition, ownedBy].join("|"),
    );
  expect(await told("table:shop.sales.a", "select")).toEqual([
    "app|SELECT (id)||cannot log in; lacks USAGE on the schema|main",
    "audit|SELECT|role pg_read_all_data||",
    "bi|SELECT (id)|role app|lacks USAGE on the schema|main",
    "owner|SELECT|owner|cannot log in; after granting it to itself|",
    "postgres|ALL|superuser||",
    "root|ALL|superuser||",
  ]);
  expect(await told("schema:shop.sales", "insert")).toContain(
    "bi|INSERT|role app|on the tables that owner creates from now on|main",
  );
  expect(await told("database:shop", "connect")).toContain("bi|CONNECT|PUBLIC||");
  expect(await told("role:app", "member")).toEqual(["admin|MEMBER||only to grant it|", "bi|MEMBER|||"]);
  expect(JSON.stringify((await policy.whoCan("table:shop.sales.a")).notes)).toContain(
    "admin could get access",
  );
  expect((await policy.whoCan("table:shop.sales.a", "selct")).errors[0].summary).toContain("is no privilege");
  for (const missing of ["table:shop.sales.A", "schema:none.sales", "routine:shop.sales.f", "role:none"])
    expect((await policy.whoCan(missing)).unseen).toHaveLength(1);
});

test.each([
  [{ future: "tables" }, "future needs a creator"],
  [{ creator: "owner" }, "creator goes with future"],
  [{ future: "true", creator: "owner" }, "not a kind of new object"],
  [{ future: "schemas", creator: "owner" }, "not created in a schema"],
  [{ to: "public", grantable: true }, "PUBLIC cannot hold a grant option"],
  [{ on: `schema:shop.${"x".repeat(64)}` }, "is not a valid name"],
])("%o is refused offline", async (values, message) => {
  const line = { to: "app", on: sales, privileges: ["USAGE"], ...values };
  await expect(owning({ principals: ["app", "PUBLIC"] }).plan([line])).rejects.toThrow(message);
});

test("what import prints as HCL is imported by Terraform with no change", async () => {
  await server.sql(
    `CREATE ROLE app_bi LOGIN; GRANT app TO app_bi WITH ADMIN OPTION; GRANT CONNECT ON DATABASE shop TO app;
     CREATE TABLE sales."x, (y/%" ("a,b" int, c int); GRANT ALL ON sales."x, (y/%" TO app;
     GRANT SELECT ("a,b") ON sales."x, (y/%" TO app_bi; GRANT SELECT (c) ON sales."x, (y/%" TO app_bi WITH GRANT OPTION;
     CREATE FUNCTION sales.f(int, text) RETURNS int RETURN 1; GRANT EXECUTE ON FUNCTION sales.f TO app;
     GRANT INSERT ON sales.b TO app; GRANT SELECT ON sales.b TO app WITH GRANT OPTION;
     ALTER DEFAULT PRIVILEGES FOR ROLE owner GRANT SELECT ON TABLES TO app; GRANT USAGE ON SCHEMA sales TO app`,
    "shop",
  );
  const { username: PGUSER, password: PGPASSWORD } = server.admin;
  const env = { PGHOST: server.host, PGPORT: String(server.port), PGUSER, PGPASSWORD };
  const line = "import --platform postgresql --principals app* --format hcl";
  const { stdout, stderr } = await cli(line.split(" "), { cwd: await tempFolder(), env });
  expect(stderr.match(/\S+ is left out/g)).toEqual(["app/shop/sales/table/b is left out"]);
  const tf = await workspace({ env });
  await tf.write(stdout);
  expect((await tf.run("plan", "-no-color")).output).toContain(
    "10 to import, 0 to add, 0 to change, 0 to destroy",
  );
});
