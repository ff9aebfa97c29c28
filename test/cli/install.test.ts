import { readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { cli, tempFolder } from "../support/terraform.ts";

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

test("a folder that cannot be made gets one line with the way on", async () => {
  const file = join(await tempFolder(), "file");
  await writeFile(file, "");
  expect(await cli(["install", "--dir", file])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: Cannot install into .*ENOTDIR.*--dir\.\n$/),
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
