/** The modules of a configuration, once for each call, with downloaded ones where `terraform init` put them. */
import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { getOrCreate } from "../engine/collections.ts";
import { Fault } from "../engine/fault.ts";
import { textIfThere } from "./files.ts";
import { type Declaration, type Module, readModule } from "./module.ts";
import type { Hcl } from "./syntax/hcl.ts";

export interface Instance {
  readonly module: Module;
  /** The names of the calls that lead to it. */
  readonly path: readonly string[];
  readonly caller?: { readonly instance: Instance; readonly call: Declaration };
  /** The same for all copies that one module block downloads, however often its own module is called. */
  readonly identity: string;
  readonly downloaded: boolean;
}

export interface Tree {
  readonly root: Instance;
  readonly instances: readonly Instance[];
  /** The addresses of the calls whose module is not on disk. */
  readonly missing: readonly string[];
  /** Where our files may be, which includes modules that are no longer called. */
  readonly folders: ReadonlySet<string>;
}

const manifestSchema = z.object({ Modules: z.array(z.object({ Key: z.string(), Dir: z.string() })) });
const LOCAL_SOURCE = /^\.\.?[/\\]/;

export function addressOf(path: readonly string[], ...rest: readonly string[]): string {
  return [...path.map((name) => `module.${name}`), ...rest].join(".");
}

export async function readTree(folder: string, dataFolder: string, hcl: Hcl): Promise<Tree> {
  const installed = await readManifest(folder, dataFolder);
  const modules = new Map<string, Promise<Module>>();
  const moduleAt = (path: string): Promise<Module> =>
    getOrCreate(modules, realpathSync(path), () => readModule(realpathSync(path), hcl));
  const instances: Instance[] = [];
  const missing: string[] = [];

  async function visit(instance: Instance, above: readonly Module[]): Promise<void> {
    if (above.includes(instance.module)) {
      throw new Fault(`${addressOf(instance.path)} calls itself`, "Correct its source.");
    }
    instances.push(instance);
    for (const call of instance.module.calls) {
      const path = [...instance.path, ...call.labels];
      const source = call.body.attribute("source")?.literal;
      const local = typeof source === "string" && LOCAL_SOURCE.test(source) && source.replaceAll("\\", "/");
      const place = local ? join(instance.module.folder, local) : installed.get(path.join("."));
      if (!place || !existsSync(place)) {
        missing.push(addressOf(path));
        continue;
      }
      const child = {
        module: await moduleAt(place),
        path,
        caller: { instance, call },
        identity: join(instance.identity, local || addressOf(call.labels)),
        downloaded: instance.downloaded || !local,
      };
      await visit(child, [...above, instance.module]);
    }
  }

  const module = await moduleAt(folder);
  const root = { module, path: [], identity: module.folder, downloaded: false };
  await visit(root, []);
  // A local module that is no longer called here may be another configuration's.
  const downloads = [...installed.values()].filter((path) => path.startsWith(dataFolder) && existsSync(path));
  return {
    root,
    instances,
    missing,
    folders: new Set([...modules.keys(), ...downloads.map((path) => realpathSync(path))]),
  };
}

/** Each installed module's folder, by the names of its calls joined with dots. */
async function readManifest(folder: string, dataFolder: string): Promise<Map<string, string>> {
  const path = join(dataFolder, "modules", "modules.json");
  const text = await textIfThere(path);
  try {
    const modules = text === undefined ? [] : manifestSchema.parse(JSON.parse(text)).Modules;
    return new Map(modules.map(({ Key, Dir }) => [Key, resolve(folder, Dir)]));
  } catch (cause) {
    throw new Fault(`Cannot read ${path}`, 'Delete it, and run "terraform init".', { cause });
  }
}
