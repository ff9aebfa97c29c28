import { readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { load } from "js-yaml";
import { beforeAll, expect, test } from "vitest";
import * as z from "zod";
import { buildLibrary } from "../../scripts/build.ts";
import { launch, succeed } from "../support/command.ts";
import { tempFolder } from "../support/terraform.ts";

const ROOT = join(import.meta.dirname, "../..");
const EXAMPLE = join(ROOT, "examples/policy");
let cwd: string;

// A package may import itself by name, through its exports.
beforeAll(async () => {
  cwd = await tempFolder();
  await writeFile(join(cwd, "package.json"), await readFile(join(ROOT, "package.json")));
  await symlink(join(ROOT, "node_modules"), join(cwd, "node_modules"));
  await buildLibrary(join(cwd, "dist"));
});

test("the library runs, and its types catch a slip", async () => {
  const file = JSON.stringify(join(EXAMPLE, "grantwise.yaml"));
  const program = `import { plan } from "grantwise";\nconsole.log((await plan(${file}, { env: {} })).targets[0].name);`;
  await writeFile(join(cwd, "use.js"), program);
  expect((await succeed(process.execPath, ["use.js"], { cwd })).stdout).toBe("shop\n");

  await writeFile(join(cwd, "use.ts"), program.replace(".name", ".nmae"));
  const tsc = [
    "node_modules/typescript/bin/tsc",
    "use.ts",
    "--noEmit",
    "--skipLibCheck",
    "--module",
    "nodenext",
  ];
  const { stdout } = await launch(process.execPath, tsc, { cwd }).finished;
  expect(stdout).toContain("'nmae' does not exist on type 'TargetPlan'");
});

test("the JSON Schema takes the examples, and not a mistyped key, kind or flag", async () => {
  const schema = z.fromJSONSchema(JSON.parse(await readFile(join(cwd, "dist/policy.schema.json"), "utf8")));
  const fits = (text: string) => schema.safeParse(load(text)).success;
  const example = (name: string) => readFile(join(EXAMPLE, name), "utf8");
  for (const name of await readdir(EXAMPLE, { recursive: true })) {
    if (name.endsWith(".yaml")) expect(fits(await example(name)), name).toBe(true);
  }
  const root = await example("grantwise.yaml");
  const slips = [
    ["profile: writer", "profil: writer"],
    ["database: shop", "databse: shop"],
    ["default: true", "default: 3"],
  ];
  expect(slips.map(([right, wrong]) => fits(root.replace(right, wrong)))).toEqual([false, false, false]);
});
