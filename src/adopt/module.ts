/** One folder of configuration, as Terraform sees it once the user's override files are applied. */
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Fault } from "../engine/fault.ts";
import { OUR_FILES, OVERRIDE_FILE, textIfThere } from "./files.ts";
import { type Body, type Expression, overridden } from "./syntax/body.ts";
import type { Hcl } from "./syntax/hcl.ts";
import { parseJson } from "./syntax/json.ts";
import { shortSource } from "./vendors.ts";

export interface Declaration {
  readonly labels: readonly string[];
  readonly body: Body;
  readonly file: string;
  /** An override file of the user's that chooses its provider, and that Terraform applies after ours. */
  readonly lastWord?: string;
}

export interface Module {
  readonly folder: string;
  readonly isEmpty: boolean;
  /** The entries of `required_providers`, by local name. */
  readonly required: ReadonlyMap<string, Expression>;
  readonly providers: readonly Declaration[];
  readonly resources: readonly Declaration[];
  readonly calls: readonly Declaration[];
  /** The blocks that an `import` block names a provider for, which no override file can change. */
  readonly pinned: ReadonlySet<string>;
}

/** A provider configuration, as one module knows it. */
export interface Reference {
  readonly source: string;
  readonly alias: string | undefined;
  /** OpenTofu's choice among the instances of a provider block with `for_each`, such as `[each.key]`. */
  readonly index: string;
}

interface File {
  readonly name: string;
  readonly body: Body;
}

const EXTENSION = /\.(tf|tofu)(\.json)?$/;
const isOverride = (name: string): boolean => /(^|_)override$/.test(name.replace(EXTENSION, ""));

export async function readModule(folder: string, hcl: Hcl): Promise<Module> {
  const files = await readFiles(folder, hcl);
  const requirements = files
    .flatMap(({ body }) => body.blocks("terraform"))
    .flatMap(({ body }) => body.blocks("required_providers"));
  const required = new Map<string, Expression>();
  for (const { body } of requirements) {
    for (const name of body.names) {
      const entry = body.attribute(name);
      if (entry) required.set(name, entry);
    }
  }
  const pinned = files
    .flatMap(({ body }) => body.blocks("import"))
    .filter(({ body }) => body.names.includes("provider"))
    .map(({ body }) => body.attribute("to")?.bare.replace(/\[.*?\](?=\.|$)/gs, "") ?? "");
  return {
    folder,
    isEmpty: files.length === 0,
    required,
    providers: declarations(folder, files, "provider", 1),
    resources: declarations(folder, files, "resource", 2),
    calls: declarations(folder, files, "module", 1),
    pinned: new Set(pinned),
  };
}

export function sourceOf({ required }: Module, localName: string): string {
  return shortSource(required.get(localName)?.entries?.get("source")?.bare ?? localName);
}

/** Reads `mysql` or `mysql.replica`. */
export function referenceIn(module: Module, text: string): Reference {
  const [path = ""] = text.split("[", 1);
  const [name = "", alias] = path.split(".").map((part) => part.trim());
  return { source: sourceOf(module, name), alias, index: text.slice(path.length) };
}

export function referenceTo(module: Module, { labels: [name = ""], body }: Declaration): Reference {
  return { source: sourceOf(module, name), alias: body.attribute("alias")?.bare, index: "" };
}

/** Override files come last. */
async function readFiles(folder: string, hcl: Hcl): Promise<File[]> {
  const all = new Set(await readdir(folder));
  // OpenTofu reads main.tofu in place of main.tf.
  const isShadowed = (name: string): boolean =>
    /\.tf(\.json)?$/.test(name) && all.has(name.replace(EXTENSION, ".tofu$2"));
  const names = [...all]
    .filter((name) => EXTENSION.test(name) && !name.startsWith(".") && !isShadowed(name))
    .filter((name) => !OUR_FILES.includes(name))
    .sort()
    .sort((a, b) => Number(isOverride(a)) - Number(isOverride(b)));
  const files: File[] = [];
  for (const name of names) {
    const path = join(folder, name);
    const text = await textIfThere(path);
    if (text === undefined) continue;
    try {
      files.push({ name, body: name.endsWith(".json") ? parseJson(text, hcl) : hcl.parse(text) });
    } catch (cause) {
      if (!(cause instanceof SyntaxError)) throw cause;
      throw new Fault(`Cannot read ${path}`, `${cause.message}. "terraform validate" says more.`, { cause });
    }
  }
  return files;
}

function declarations(
  folder: string,
  files: readonly File[],
  type: string,
  labelCount: number,
): Declaration[] {
  const merged = new Map<string, Declaration>();
  for (const { name, body: fileBody } of files) {
    const file = join(folder, name);
    for (const { labels, body } of fileBody.blocks(type, labelCount)) {
      const key = [...labels, type === "provider" ? body.attribute("alias")?.bare : ""].join(".");
      const base = merged.get(key);
      if (!base) {
        merged.set(key, { labels, body, file });
        continue;
      }
      if (!isOverride(name)) {
        const title = [type, ...labels.map((label) => `"${label}"`)].join(" ");
        throw new Fault(`${title} is declared twice`, `It is in ${base.file} and in ${file}. Remove one.`);
      }
      const outranksUs = name > OVERRIDE_FILE && body.names.some((member) => /^providers?$/.test(member));
      merged.set(key, {
        ...base,
        body: overridden(base.body, body),
        lastWord: outranksUs ? file : base.lastWord,
      });
    }
  }
  return [...merged.values()];
}
