import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launch } from "./command.ts";
import { tempFolder } from "./terraform.ts";

const ROOT = join(import.meta.dirname, "..", "..");

/** From the top down. A folder may import from those in later rows. */
const LAYERS = [
  ["cli"],
  ["adopt"],
  ["policy", "terraform"],
  ["platforms/mysql"],
  ["connect"],
  ["schema"],
  ["engine"],
  ["support"],
];
const FOLDERS = [...LAYERS.flat(), "sandbox"];

function allowed(from: string, to: string): boolean {
  if (from === to) return true;
  if (from === "sandbox") return to === "support";
  if (to === "sandbox") return from === "cli";
  const row = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));
  return row(from) < row(to);
}

const FORMS = {
  static: (path: string) => `import { x } from "${path}";\nexport const y = x;\n`,
  type: (path: string) => `import type { X } from "${path}";\nexport type Y = X;\n`,
  effect: (path: string) => `import "${path}";\n`,
  reexport: (path: string) => `export * from "${path}";\n`,
  dynamic: (path: string) => `export const load = () => import("${path}");\n`,
};

test("the linter refuses every import that does not point downward, and no other", async () => {
  const project = await tempFolder();
  await copyFile(join(ROOT, "biome.json"), join(project, "biome.json"));
  const wrong: string[] = [];
  for (const from of FOLDERS) {
    await mkdir(join(project, "src", from), { recursive: true });
    const up = "../".repeat(from.split("/").length);
    for (const to of FOLDERS) {
      for (const [form, source] of Object.entries(FORMS)) {
        const file = `src/${from}/${form}-${to.replace("/", "-")}.ts`;
        await writeFile(join(project, file), source(`${from === to ? "./" : `${up}${to}/`}x.ts`));
        if (!allowed(from, to)) wrong.push(file);
      }
    }
  }

  const args = ["lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { code, stdout } = await launch(join(ROOT, "node_modules/.bin/biome"), args, { cwd: project })
    .finished;

  const refused = stdout.matchAll(/^::error title=lint\/style\/noRestrictedImports,file=.*?(src\/[^,]+)/gm);
  expect([...refused].map(([, file]) => file).sort()).toEqual(wrong.sort());
  expect(code).toBe(1);
});
