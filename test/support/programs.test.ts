import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { fillOnce } from "./cache.ts";
import { program } from "./programs.ts";
import { tempFolder } from "./terraform.ts";

afterEach(() => void vi.unstubAllEnvs());

test("a program that is neither on PATH nor installable says how to get it", async () => {
  const empty = await tempFolder();
  vi.stubEnv("PATH", empty).stubEnv("XDG_CACHE_HOME", empty);
  await expect(program("opentofu")).rejects.toThrow(/Put its `tofu` on PATH, or install micromamba/);
});

test("an interrupted install is thrown away, and then done once however many ask", async () => {
  const folder = join(await tempFolder(), "program");
  const interrupted = fillOnce(folder, async () => {
    await writeFile(join(folder, "half"), "");
    throw new Error("interrupted");
  });
  await expect(interrupted).rejects.toThrow("interrupted");

  const install = vi.fn(() => writeFile(join(folder, "whole"), ""));
  await Promise.all([1, 2, 3].map(() => fillOnce(folder, install)));

  expect(install).toHaveBeenCalledOnce();
  expect(await readdir(folder)).toEqual(["whole"]);
});
