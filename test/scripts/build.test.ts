import { createHmac } from "node:crypto";
import { cp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { bundle } from "../../scripts/build.ts";
import { hermeticEnvironment, succeed } from "../support/command.ts";
import { orSkip } from "../support/skip.ts";
import { built, tempFolder, Workspace } from "../support/terraform.ts";

const ROOT = resolve(import.meta.dirname, "../..");

describe("a bundle, far from any node_modules", () => {
  let folder: string;

  beforeAll(async () => {
    folder = await tempFolder();
    await bundle(join(import.meta.dirname, "lazy-libraries.ts"), join(folder, "bundle"));
    await writeFile(
      join(folder, "credentials"),
      "[etl]\naws_access_key_id=AKIAETL\naws_secret_access_key=x\n",
    );
  });

  async function use(...libraries: string[]) {
    const options = { cwd: folder, env: hermeticEnvironment(folder) };
    return JSON.parse((await succeed(process.execPath, ["bundle/main.js", ...libraries], options)).stdout);
  }

  test("runs the platforms' libraries", async () => {
    expect((await use("mysql", "aws", "azure")).results).toEqual([
      ["'it\\'s'", true],
      ["etl", "AKIAETL"],
      ["function", createHmac("sha256", "key").update("x").digest("base64")],
    ]);
  });

  test("reads none of them until it is used", async () => {
    expect((await use()).bytesLoaded).toBeLessThan(20_000);
    expect((await use("mysql")).bytesLoaded).toBeGreaterThan(300_000);
  });

  test("reads a library's large tables only on demand", async () => {
    const { results, bytesLoaded } = await use("mysql", "tables");
    expect(results[1]).toBe("-----BEGIN CERTIFICATE-----");
    expect(bytesLoaded - (await use("mysql")).bytesLoaded).toBeGreaterThan(100_000);
  });

  test("keeps their licences", async () => {
    const licences = await readFile(join(folder, "bundle/LICENSES.txt"), "utf8");
    expect(licences).toContain(await readFile(join(ROOT, "node_modules/mysql2/License"), "utf8"));
    expect(licences).toMatch(/^@azure\/identity \S+ \(MIT\)$/m);
  });
});

// One `import { z } from "zod"` anywhere would bring them all in, and slow the start of every command.
test("the command holds none of zod's translations", async () => {
  const folder = dirname((await built()).cli);
  const texts = await Promise.all(
    (await readdir(folder)).map((file) => readFile(join(folder, file), "utf8")),
  );
  expect(texts.some((text) => text.includes("Invalid input"))).toBe(true);
  expect(texts.some((text) => text.includes("Ongeldige invoer"))).toBe(false);
});

describe("a package made in another folder and unpacked in a third", () => {
  let unpacked: string;

  beforeAll(async () => {
    const checkout = await tempFolder();
    for (const name of ["src", "scripts", "package.json", "tsconfig.json", "LICENSE", ".gitignore"]) {
      await cp(join(ROOT, name), join(checkout, name), { recursive: true });
    }
    await symlink(join(ROOT, "node_modules"), join(checkout, "node_modules"));
    const env = hermeticEnvironment(checkout, { npm_config_update_notifier: "false" });
    await succeed("npm", ["pack", "--offline"], { cwd: checkout, env });
    const tarball = (await readdir(checkout)).find((name) => name.endsWith(".tgz"));
    const elsewhere = await tempFolder();
    await succeed("tar", ["-xzf", join(checkout, String(tarball))], { cwd: elsewhere });
    unpacked = join(elsewhere, "package");
  });

  test("installs a provider that passes the lock file made for this one", async () => {
    const folder = await tempFolder();
    const tf = await orSkip(Workspace.create(folder, { mirrors: [(await built()).mirror] }));
    await tf.write('provider "grantwise" {}');
    expect((await tf.run("init")).code).toBe(0);

    // With no CLI configuration Terraform looks in the user's plugin folder, here below an ES module package.
    delete tf.env.TF_CLI_CONFIG_FILE;
    await writeFile(join(folder, "package.json"), '{ "type": "module" }');
    const { bin } = JSON.parse(await readFile(join(unpacked, "package.json"), "utf8"));
    await succeed(join(unpacked, bin.grantwise), ["install"], { env: tf.env });
    await rm(join(tf.dir, ".terraform"), { recursive: true });
    expect(await tf.run("init", "-lockfile=readonly")).toMatchObject({ code: 0, stderr: "" });
    expect((await tf.run("providers", "schema", "-json")).stdout).toContain(
      '"localhost/grantwise/grantwise"',
    );
  });
});
