import { readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTree } from "../adopt/support.ts";
import { succeed } from "../support/command.ts";
import { orSkip } from "../support/skip.ts";
import { cli, tempFolder, Workspace } from "../support/terraform.ts";

test("installing again replaces the earlier copy whole, and says what that means for lock files", async () => {
  const mirror = await tempFolder();
  const first = await cli(["install", "--dir", mirror]);
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining("terraform init") });
  expect(first.stdout).not.toContain(".terraform.lock.hcl");
  const folder = String(/provider in (.*)/.exec(first.stdout)?.[1]);
  const files = await readdir(folder);

  await writeFile(join(folder, "left-over.js"), "");
  expect((await cli(["install", "--dir", mirror])).stdout).toContain(".terraform.lock.hcl");
  expect(await readdir(folder)).toEqual(files);
  expect(await readdir(dirname(folder))).toHaveLength(1);
});

test("a folder that cannot be made gets one error with the way on", async () => {
  const file = join(await tempFolder(), "file");
  await writeFile(file, "");
  expect(await cli(["install", "--dir", file])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: Cannot install into .*\n {2}ENOTDIR.*--dir\.\n$/),
  });
});

test("an empty --dir, as from an unset variable, installs nowhere", async () => {
  const cwd = await tempFolder();
  expect(await cli(["install", "--dir", ""], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Name a folder"),
  });
  expect(await readdir(cwd)).toEqual([]);
});

describe("a standalone provider", () => {
  const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

  /** A file with an executable's header, given in hex, and then some of Node's strings. */
  async function imitation(header: string, strings = FUSE): Promise<string> {
    const path = join(await tempFolder(), "node");
    await writeFile(path, Buffer.concat([Buffer.from(header, "hex"), Buffer.from(strings)]));
    return path;
  }
  const LINUX_ARM = `7f454c46${"00".repeat(14)}b700`;

  test("serves Terraform, and runs adopt, where PATH has no Node", async ({ skip }) => {
    const folder = await tempFolder();
    const tf = await orSkip(Workspace.create(join(folder, "with space"), { env: { PATH: "/nowhere" } }));
    const mirror = join(tf.dir, "terraform.d/plugins");
    const { stdout, stderr } = await cli(["install", "--standalone", "--dir", mirror]);
    skip(stderr.includes("libraries of its own"), "This Node cannot be shipped.");

    delete tf.env.TF_CLI_CONFIG_FILE;
    await tf.write('provider "grantwise" {}');
    expect((await tf.run("providers", "schema", "-json")).stdout).toContain('"mysql_grant"');
    const command = join(String(/provider in (.*)/.exec(stdout)?.[1]), "grantwise");
    expect((await succeed(command, ["adopt"], { cwd: tf.dir, env: tf.env })).stdout).toContain("No resource");
  });

  test.each([
    ["linux_arm64", LINUX_ARM],
    ["darwin_arm64", "cffaedfe0c000001"],
    ["darwin_amd64", "cffaedfe07000001"],
  ])("goes under %s, the system that its Node is for", async (target, header) => {
    const { stdout } = await cli(["install", "--node", await imitation(header)]);
    expect(stdout).toContain(`/${target}\n`);
  });

  test.each([
    ["It is not a program", "23212f62696e2f7368", FUSE],
    ["It is not a program", "4d5a", ""],
    ["without libraries of its own", LINUX_ARM, "libnode.so.115"],
    ["without libraries of its own", LINUX_ARM, `${FUSE} "node_shared_openssl": true`],
    ["It is Node 20.9", LINUX_ARM, `${FUSE} https://nodejs.org/download/release/v20.9.0/`],
    ["Make a provider for Windows on Windows", `4d5a${"00".repeat(58)}40000000504500006486`, FUSE],
  ])("refuses a Node that would not run there: %s", async (reason, header, strings) => {
    const mirror = await tempFolder();
    const { code, stderr } = await cli([
      "install",
      "--dir",
      mirror,
      "--node",
      await imitation(header, strings),
    ]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(reason) });
    expect(await readTree(mirror)).toEqual({});
  });
});
