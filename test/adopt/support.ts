import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { tempFolder } from "../support/terraform.ts";

export type Files = Record<string, string | Uint8Array>;

export const VENDOR = `terraform {
  required_providers {
    mysql = { source = "registry.terraform.io/petoju/mysql" }
  }
}
`;

export async function writeTree(files: Files, into?: string): Promise<string> {
  const folder = into ?? (await tempFolder());
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  return folder;
}

export async function readTree(folder: string): Promise<Record<string, string>> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(
    await Promise.all(paths.map(async (path) => [relative(folder, path), await readFile(path, "utf8")])),
  );
}
