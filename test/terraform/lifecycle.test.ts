import { beforeEach, describe, expect, test, vi } from "vitest";
import { APP, can, connecting, grant, shown, user, writesDuring } from "../platforms/mysql/support.ts";
import { useMysql } from "../support/mysql.ts";
import { hclOf } from "../support/real-stack.ts";
import type { Blocks } from "../support/stack.ts";
import { workspace } from "../support/terraform.ts";

// What depends on the order and the manner in which the real program calls a provider.
const server = useMysql("mysql-8.0");
const reads = grant({ database: "shop", privileges: ["SELECT"] });

async function open(tool: "terraform" | "opentofu" = "terraform") {
  const tf = await workspace({ tool });
  const declare = (blocks: Blocks, more = "") => tf.write(hclOf(blocks, connecting(server).provider) + more);
  return { tf, declare };
}

beforeEach(async () => {
  await server.reset();
  await server.sql("CREATE USER a, b, c");
});

describe.each(["terraform", "opentofu"] as const)("under %s", (tool) => {
  test("replacing a grant revokes nothing, and replacing its user restores it in the same apply", async () => {
    const { tf, declare } = await open(tool);
    await declare({ app: user(), reads: { ...reads, dependsOn: ["app"] } });
    await tf.apply();
    expect(await writesDuring(server, () => tf.apply("-replace=mysql_grant.reads"))).toEqual([]);
    expect((await tf.apply("-replace=mysql_user.app")).output).toContain("Access may lapse for a moment");
    expect(await shown(server)).toEqual(["SELECT ON shop.*"]);
  });

  test("a removed block, which may be planned before it is refreshed, waits for its successor", async () => {
    await server.sql(`CREATE USER ${APP}`);
    const { tf, declare } = await open(tool);
    const [first, second] = ["a", "b"].map((name) => grant({ ...reads.values, user: name }));
    await declare({ old: reads });
    await tf.apply();
    await declare({ first, renamed: { ...reads, dependsOn: ["first"] } });
    expect(await writesDuring(server, () => tf.apply())).toEqual([expect.stringContaining("TO `a`")]);

    // What its state lists is in Terraform's own plan, whichever block is refreshed first.
    await declare({ first, second: { ...second, dependsOn: ["first"] } });
    expect(await tf.plan()).toMatchObject({ warnings: [], errors: [] });
  });
});

test("a tainted user comes back with its grants and its password", async () => {
  const { tf, declare } = await open();
  const secret = {
    type: "mysql_user_password",
    values: { user: "app", host: "%", plaintext_password: "kept" },
    dependsOn: ["app"],
  };
  await declare({ app: user(), secret, reads: { ...reads, dependsOn: ["app"] } });
  await tf.apply();
  await tf.run("taint", "mysql_grant.reads");
  expect(await writesDuring(server, () => tf.apply())).toEqual([]);
  await tf.run("taint", "mysql_user.app");
  await tf.apply();
  expect(await can(server, { username: "app", password: "kept" }, "SELECT 1")).toBe(true);
  expect(await shown(server)).toEqual(["SELECT ON shop.*"]);
});

test("a block whose list is unknown in the plan does not take what an unchanged one declares", async () => {
  await server.sql(`CREATE USER ${APP}`);
  const { tf, declare } = await open();
  const round = (...privileges: string[]) =>
    declare(
      { steady: grant({ ...reads.values, authoritative: false }) },
      `resource "terraform_data" "list" { input = ${JSON.stringify(privileges)} }
      resource "mysql_grant" "changing" {
        provider = grantwise
        user = "app"
        host = "%"
        database = "shop"
        privileges = terraform_data.list.output
        authoritative = false
      }`,
    );
  await round("SELECT", "INSERT");
  await tf.apply();
  await round("INSERT");
  await tf.apply();
  expect(await shown(server)).toEqual(["SELECT, INSERT ON shop.*"]);
});

test("what no refresh has shown is named when it is revoked", async () => {
  await server.sql(`CREATE USER ${APP}`);
  const { tf, declare } = await open();
  const byHand = () => server.sql(`GRANT DELETE ON shop.* TO ${APP}`);
  await declare({ reads });
  await tf.apply();
  await byHand();
  expect((await tf.apply("-refresh=false")).output).toMatch(/will be revoked[\s\S]*DELETE/);
  await tf.plan("-destroy", "-out=saved");
  await byHand();
  expect((await tf.run("apply", "saved")).output).toMatch(/was revoked[\s\S]*DELETE/);
});

test("an update never makes a dropped user anew, which would be without its password", async () => {
  const { tf, declare } = await open();
  await declare({ app: user({ plaintext_password: "kept" }) });
  await tf.apply();
  await server.sql(`DROP USER ${APP}`);
  expect((await tf.tryApply("-refresh=false")).output).toContain("no longer exists");
  expect(await server.sql("SELECT 1 FROM mysql.user WHERE User = 'app'")).toEqual([]);
});

test("while the server's address is unknown, removing a block leaves its twin's grant in place", async () => {
  await server.sql(`CREATE USER ${APP}`);
  const { tf } = await open();
  const round = (trigger: number, blocks: Blocks) =>
    tf.write(
      `${hclOf(blocks, connecting(server).provider).replace(`"${server.endpoint}"`, "terraform_data.server.output")}
      resource "terraform_data" "server" {
        input = "${server.endpoint}"
        triggers_replace = ${trigger}
      }`,
    );
  await round(1, { reads, twin: reads });
  await tf.apply();
  await round(2, { reads });
  await tf.apply();
  expect(await shown(server)).toEqual(["SELECT ON shop.*"]);
});

test("a shifted count ends with every declared grant, and names moved", async () => {
  const { tf, declare } = await open();
  const counted = (...users: string[]) =>
    declare(
      {},
      `resource "mysql_grant" "each" {
        provider = grantwise
        count = ${users.length}
        user = ${JSON.stringify(users)}[count.index]
        host = "%"
        database = "shop"
        privileges = ${JSON.stringify(users)}[count.index] == "b" ? ["SELECT", "INSERT"] : ["SELECT"]
      }`,
    );
  await counted("a", "b", "c");
  await tf.apply();
  await counted("b", "c");
  expect((await tf.apply()).output).toContain("moved block");
  const held = await Promise.all(["a", "b", "c"].map((each) => shown(server, each)));
  expect(held).toEqual([[], ["SELECT, INSERT ON shop.*"], ["SELECT ON shop.*"]]);
  expect((await tf.plan()).code).toBe(0);
});

test("a block that is planned too late to be spared joins the apply, and ends with its grant", async () => {
  await server.sql(`CREATE USER ${APP}`);
  const { tf, declare } = await open();
  const additive = (...privileges: string[]) => grant({ database: "shop", privileges, authoritative: false });
  const late = { ...additive("SELECT"), dependsOn: ["early"] };
  await declare({ early: additive("SELECT", "INSERT"), late });
  await tf.apply();
  await declare({ early: additive("INSERT"), late });
  expect((await tf.apply()).output).toContain("Access may lapse for a moment");
  expect(await shown(server)).toEqual(["SELECT, INSERT ON shop.*"]);
});

test("blocks that already contradict each other warn, revoke nothing, and can be destroyed", async () => {
  await server.sql(`CREATE USER ${APP}`);
  const { tf, declare } = await open();
  const writes = grant({ database: "shop", privileges: ["INSERT"], authoritative: false });
  await declare({ reads: { ...reads, values: { ...reads.values, authoritative: false } }, writes });
  await tf.apply();
  // As another provider would have left them.
  await tf.setState(
    JSON.stringify(await tf.state()).replaceAll('"authoritative":false', '"authoritative":null'),
  );
  await declare({ reads, writes: grant({ database: "shop", privileges: ["INSERT"] }) });
  expect((await tf.apply()).warnings.map(({ summary }) => summary)).toContain(
    "Two blocks contradict each other",
  );
  expect(await shown(server)).toEqual(["SELECT, INSERT ON shop.*"]);
  await tf.destroy();
  expect(await shown(server)).toEqual([]);
});

test("a value that is unknown until the apply does not replace a grant, nor upset a respelt one", async () => {
  await server.sql(`CREATE USER ${APP}`);
  const { tf, declare } = await open();
  const round = (trigger: number, privilege: string) =>
    declare(
      {},
      `resource "terraform_data" "name" {
        input = "shop"
        triggers_replace = ${trigger}
      }
      resource "mysql_grant" "reads" {
        provider = grantwise
        user = "app"
        host = "%"
        database = terraform_data.name.output
        privileges = ["${privilege}"]
      }`,
    );
  await round(1, "SELECT");
  await tf.apply();
  await round(2, "select");
  expect(await writesDuring(server, () => tf.apply())).toEqual([]);
  expect((await tf.plan()).code).toBe(0);
});

test("ignore_changes keeps a password, and never makes its digest the password", async () => {
  const { tf, declare } = await open();
  const round = (password: string, limit: number) =>
    declare(
      {},
      `resource "mysql_user" "app" {
        provider = grantwise
        user = "app"
        host = "%"
        plaintext_password = "${password}"
        max_user_connections = ${limit}
        lifecycle { ignore_changes = [plaintext_password] }
      }`,
    );
  await round("first", 5);
  await tf.apply();
  await round("second", 6);
  await tf.apply();
  expect(await can(server, { username: "app", password: "first" }, "SELECT 1")).toBe(true);
});

test("the guard runs again when a saved plan is applied", async () => {
  await server.sql(
    `CREATE ROLE spare; GRANT PROCESS ON *.* TO spare; GRANT spare TO admin; SET DEFAULT ROLE spare TO admin`,
  );
  const { tf, declare } = await open();
  const rights = (...privileges: string[]) => ({ rights: grant({ role: "spare", privileges }) });
  await declare(rights("PROCESS"));
  await tf.apply();
  await declare(rights());
  expect((await tf.plan("-out=saved")).warnings).toEqual([]);
  await server.sql("REVOKE PROCESS ON *.* FROM admin");
  expect((await tf.run("apply", "saved")).output).toContain("Access is kept for the operator");
  expect(await can(server, server.admin, "GRANT PROCESS ON *.* TO a")).toBe(true);
});

test("Ctrl-C ends a wait cleanly, and the next apply finishes", async () => {
  const { tf, declare } = await open();
  await declare({ reads, done: grant({ user: "a", database: "shop", privileges: ["SELECT"] }) });
  const { child, finished } = await tf.start("apply", "-auto-approve");
  await vi.waitFor(async () => expect(await shown(server, "a")).toHaveLength(1), {
    timeout: 60_000,
    interval: 100,
  });
  process.kill(-(child.pid ?? 0), "SIGINT");
  const { code, output } = await finished;
  expect(code).toBe(1);
  expect(output).toContain("The run was interrupted");
  expect((await tf.state()).resources.map(({ name }) => name)).toEqual(["done"]);
  await server.sql(`CREATE USER ${APP}`);
  expect((await tf.apply()).changes).toEqual([{ address: "mysql_grant.reads", action: "create" }]);
});
