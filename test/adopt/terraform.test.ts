import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { bundle } from "../../scripts/build.ts";
import { install } from "../../src/terraform/install/index.ts";
import { hermeticEnvironment, succeed } from "../support/command.ts";
import { useMysql } from "../support/mysql.ts";
import { cli, TOOLS, tempFolder, workspace } from "../support/terraform.ts";
import { readTree, VENDOR, writeTree } from "./support.ts";

/** A filesystem mirror that holds the real petoju/mysql, to use in place of the imitation. */
const REAL_VENDOR = process.env.GRANTWISE_VENDOR_MIRROR;

const server = useMysql("mysql-8.4");
beforeEach(() => server.reset());

let vendorMirror: string;
beforeAll(async () => {
  vendorMirror = REAL_VENDOR ?? (await tempFolder());
  if (REAL_VENDOR) return;
  const built = join(await tempFolder(), "vendor");
  await bundle(join(import.meta.dirname, "vendor-main.ts"), built);
  const { folder } = await install(built, vendorMirror);
  await rename(
    join(folder, `terraform-provider-grantwise_v${folder.split("/").at(-2)}`),
    join(folder, "terraform-provider-mysql"),
  );
  await rename(
    join(vendorMirror, "localhost/grantwise/grantwise"),
    join(vendorMirror, "localhost/grantwise/mysql"),
  );
  await rename(join(vendorMirror, "localhost/grantwise"), join(vendorMirror, "localhost/petoju"));
  await rename(join(vendorMirror, "localhost"), join(vendorMirror, "registry.terraform.io"));
});

/** A repository with a module that calls another, and has its own name for the vendor. */
async function pinnedModule(): Promise<string> {
  const folder = await writeTree({
    "main.tf": `terraform {
      required_providers {
        db = { source = "registry.terraform.io/petoju/mysql", configuration_aliases = [db.owner] }
      }
    }
    variable "name" {}
    resource "mysql_role" "this" {
      provider = db.owner
      name     = var.name
    }
    module "grants" {
      source = "./grants"
      role   = mysql_role.this.name
    }`,
    "grants/main.tf": `${VENDOR}
    variable "role" {}
    resource "mysql_grant" "this" {
      count      = 2
      role       = var.role
      database   = "shop\${count.index}"
      privileges = ["SELECT"]
    }`,
  });
  const commit = "git init -q && git add . && git -c user.name=ci -c user.email=ci@example.com commit -qm v1";
  await succeed("sh", ["-c", commit], { cwd: folder, env: hermeticEnvironment(await tempFolder()) });
  return `git::file://${folder}`;
}

test.each(TOOLS)("under %s the plan is empty both ways, and the state follows", async (tool) => {
  const tf = await workspace({ tool, mirrors: [vendorMirror] });
  const login = ({ username, password }: typeof server.root) => `
    endpoint = local.endpoint
    username = "${username}"
    password = "${password}"`;
  await tf.write(`${VENDOR}
    locals { endpoint = "${server.endpoint}" }
    provider "mysql" { ${login(server.root)}
    }
    provider "mysql" {
      alias = "admin" ${login(server.admin)}
    }
    module "team" {
      source    = "${await pinnedModule()}"
      for_each  = toset(["sales", "billing"])
      name      = each.key
      providers = { db = mysql, db.owner = mysql.admin }
    }
    module "outer" { source = "./outer" }`);
  await tf.writeFile("outer/main.tf", 'module "inner" { source = "../inner" }');
  await tf.writeFile("inner/main.tf", `${VENDOR}\nresource "mysql_role" "inherited" { name = "inherited" }`);
  // It stays with the vendor, whose configuration has to be inherited as before.
  await tf.writeFile("outer/stays.tf", `${VENDOR}\nresource "mysql_role" "stays" { name = "stays" }`);
  await tf.writeFile("outer/zzz_override.tf", 'resource "mysql_role" "stays" { provider = mysql }');
  // On meeting a new source the workspace runs `init -upgrade`, which downloads modules again.
  await tf.writeFile("seen.tf", '# source = "localhost/grantwise/grantwise"');
  await tf.apply();

  async function providersAfter(...args: string[]) {
    expect(await cli(args, { cwd: tf.dir })).toMatchObject({ code: 0, stderr: "" });
    const init = await tf.run("init");
    expect(init).toMatchObject({ code: 0, stdout: expect.not.stringContaining("Warning: Missing") });
    expect(await tf.apply()).toMatchObject({ changes: [], diagnostics: [] });
    const { resources } = await tf.state();
    return [...new Set(resources.map(({ type, name, provider }) => `${type}.${name} ${provider}`))].sort();
  }

  const theirs = 'provider["registry.terraform.io/petoju/mysql"]';
  const ours = 'provider["localhost/grantwise/grantwise"]';
  expect(await providersAfter("adopt")).toEqual([
    `mysql_grant.this ${ours}.mysql`,
    `mysql_role.inherited ${ours}.mysql`,
    `mysql_role.stays ${theirs}`,
    `mysql_role.this ${ours}.mysql_admin`,
  ]);

  const generated = Object.keys(await readTree(tf.dir)).filter((path) => path.includes("zz_grantwise"));
  expect(await tf.run("fmt", "-check", ...generated)).toMatchObject({ code: 0, output: "" });

  // A fresh download lacks our files. That must not hand the module back to the vendor unnoticed.
  await rm(join(tf.dir, ".terraform/modules"), { recursive: true });
  expect((await tf.run("init")).code).toBe(1);
  expect((await cli(["adopt"], { cwd: tf.dir })).code).toBe(0);
  expect((await tf.run("init")).code).toBe(0);

  expect(await providersAfter("adopt", "--undo")).toEqual([
    `mysql_grant.this ${theirs}`,
    `mysql_role.inherited ${theirs}`,
    `mysql_role.stays ${theirs}`,
    `mysql_role.this ${theirs}.admin`,
  ]);
  expect(await server.grants("sales")).toContain("GRANT SELECT ON `shop1`.* TO `sales`@`%`");
});
