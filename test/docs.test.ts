import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REFERENCE_FOLDER, referencePages } from "../scripts/reference.ts";

const ROOT = join(import.meta.dirname, "..");

test("the reference is what the schemas give; `npm run docs` rewrites it", async () => {
  const names = (await readdir(REFERENCE_FOLDER)).filter((name) => referencePages().has(name));
  const pages = await Promise.all(
    names.map(async (name) => [name, await readFile(join(REFERENCE_FOLDER, name), "utf8")]),
  );
  expect(Object.fromEntries(pages)).toEqual(Object.fromEntries(referencePages()));
});

test("every link in the docs leads to a file, and the README leads to every page", async () => {
  const pages = (await readdir(join(ROOT, "docs")))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join("docs", name));
  const links = new Map<string, string[]>();
  for (const page of ["README.md", ...pages]) {
    const found = (await readFile(join(ROOT, page), "utf8")).matchAll(/\]\((?!https?:|#)([^)#]+)/g);
    links.set(
      page,
      [...found].map(([, target = ""]) => join(dirname(page), target)),
    );
  }
  expect([...links.values()].flat().filter((target) => !existsSync(join(ROOT, target)))).toEqual([]);
  const reached = new Set(["README.md"]);
  for (const page of reached) for (const target of links.get(page) ?? []) reached.add(target);
  expect(pages.filter((page) => !reached.has(page))).toEqual([]);
});
