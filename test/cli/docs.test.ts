/** Runs what docs/policy.md, cli.md and ci.md show, with only the server's address and password changed. */
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { hermeticEnvironment, launch } from "../support/command.ts";
import { examplesIn } from "../support/doc-examples.ts";
import { useMysql } from "../support/mysql.ts";
import { program } from "../support/programs.ts";
import { built, tempFolder, workspace } from "../support/terraform.ts";

const server = useMysql("mysql-8.4");
const recipes = await examplesIn("ci.md", "sh");
let cwd: string;
let env: Record<string, string>;

const sh = (script: string, options = { cwd, env: hermeticEnvironment(cwd, env) }) =>
  launch("sh", ["-ec", script], options).finished;
const held = async (account: string) => (await server.grants(account)).slice(1).join();

beforeEach(async () => {
  await server.reset();
  await server.sql(`CREATE DATABASE billing; CREATE TABLE billing.orders (id INT); CREATE TABLE billing.order_lines (id INT);
    CREATE USER billing_bi, contractor; CREATE ROLE analyst; GRANT SELECT ON billing.* TO billing_bi, contractor`);
  cwd = await tempFolder();
  const bin = await tempFolder();
  await writeFile(join(bin, "grantwise"), `#!/bin/sh\nexec node "${(await built()).cli}" "$@"`, {
    mode: 0o755,
  });
  const { username, password } = server.admin;
  env = {
    PATH: `${bin}:${process.env.PATH}`,
    MYSQL_ENDPOINT: server.endpoint,
    MYSQL_USERNAME: username,
    MYSQL_PASSWORD: password,
    SHOP_PASSWORD: password,
  };
});

/** The page's first policy, with its logins and its team added to the target. */
async function writePolicy() {
  const [whole = "", ...parts] = await examplesIn("policy.md", "yaml");
  const policy = whole.replace("db:3306", server.endpoint) + parts.join("").replace(/^(?=.)/gm, "    ");
  await writeFile(join(cwd, "grantwise.yaml"), policy);
  await mkdir(join(cwd, "teams"));
  await writeFile(
    join(cwd, "teams/billing.yaml"),
    "version: 1\ngrants: [{ to: billing_reader, on: database:billing, profile: reader }]",
  );
}

test("the recipes for a policy review, apply, find drift and offboard", async () => {
  const [review = "", merge = "", nightly = "", offboard = ""] = recipes;
  await sh(
    "grantwise import --platform mysql --principals 'billing_*' --principals contractor > grantwise.yaml",
  );
  const commit = "git -c user.name=test -c user.email=test@example.com commit -qm base";
  await sh(`git init -q; git add .; ${commit}; git update-ref refs/remotes/origin/main HEAD`);
  await writePolicy();

  expect((await sh(review)).code).toBe(0);
  expect(await readFile(join(cwd, "plan.md"), "utf8")).toMatch(/3 to create.*released without.*contractor/s);
  expect((await sh(nightly)).code).toBe(2);
  expect((await sh(merge)).code).toBe(0);
  expect(await held("billing_api")).toContain("GRANT SELECT, INSERT ON `billing`.*");
  expect(await held("billing_reader")).toContain("GRANT SELECT, SHOW VIEW ON `billing`.*");
  expect((await sh(nightly)).code).toBe(0);

  expect((await sh(offboard)).stderr).toContain("contractor still has access");
  await server.sql("REVOKE SELECT ON billing.* FROM contractor");
  expect((await sh(offboard)).code).toBe(0);
});

test("the recipes for Terraform apply what import printed", async () => {
  const [, , , , setUp = "", review = "", merge = "", nightly = "", offboard = ""] = recipes;
  const tf = await workspace({ env });
  await symlink((await program("terraform")).path, join(env.PATH.split(":")[0], "terraform"));
  const inWorkspace = (script: string) => sh(script, { cwd: tf.dir, env: tf.env });
  const imported = await sh("grantwise import --platform mysql --principals contractor --format hcl");
  await tf.write(imported.stdout.replace('["SELECT"]', '["INSERT"]'));

  expect(await inWorkspace(setUp + review + merge + nightly)).toMatchObject({ code: 0 });
  expect(await readFile(join(tf.dir, "plan.md"), "utf8")).toContain(
    "    Plan: 2 to import, 0 to add, 1 to change",
  );
  expect(await held("contractor")).toBe("GRANT INSERT ON `billing`.* TO `contractor`@`%`");
  expect((await inWorkspace(offboard)).stderr).toContain("contractor still has access");
});

test("the commands of cli.md import, and answer questions", async () => {
  const [start = "", questions = ""] = await examplesIn("cli.md", "sh");
  env.EDITOR = "cat";
  expect((await sh(start.replace(/^export .*/, ""))).stdout).toMatch(/to: billing_bi@%.*No changes/s);
  expect(await sh(questions)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/billing_bi@% +database:billing/),
  });
  expect(await readFile(join(cwd, "review.csv"), "utf8")).toContain(
    "contractor@%,database:billing,SELECT,direct,unowned",
  );
});

test("the library's example applies a policy", async () => {
  const [example = ""] = await examplesIn("cli.md", "ts");
  await writePolicy();
  vi.stubEnv("SHOP_PASSWORD", env.SHOP_PASSWORD);
  const local = example
    .replace('"grantwise"', JSON.stringify(join(import.meta.dirname, "../../src/index.ts")))
    .replaceAll('"grantwise.yaml"', JSON.stringify(join(cwd, "grantwise.yaml")));
  await writeFile(join(cwd, "example.ts"), local);
  await import(join(cwd, "example.ts"));
  expect(await held("billing_api")).toContain("GRANT SELECT, INSERT ON `billing`.*");
});

test("an error follows a long plan whole, when both go down one slow pipe", async () => {
  const on = Array.from({ length: 4000 }, (_, index) => `database:${"d".repeat(50)}${index}`);
  const grants = [
    { to: "contractor@%", on, privileges: ["SELECT"] },
    { to: "contractor@%", on: "table:billing.typo*", privileges: ["SELECT"] },
  ];
  const target = { platform: "mysql", owns: { principals: ["contractor"] }, grants };
  await writeFile(join(cwd, "grantwise.yaml"), JSON.stringify({ version: 1, targets: { target } }));
  const { stdout } = await sh("grantwise plan 2>&1 | { read -r first; sleep 0.2; tail -n 6; }");
  expect(stdout).toMatch(/^grantwise.yaml:1: error: .* matches nothing$/m);
});
