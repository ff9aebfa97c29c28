/** Switches a configuration to Grantwise and back, through files of our own beside the user's. */
import { access, constants } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Fault } from "../engine/fault.ts";
import { RESOURCES } from "../terraform/resources/index.ts";
import { earlierFiles, type Generated, removeFiles, writeFiles } from "./files.ts";
import { overridesFor } from "./overrides.ts";
import type { Resources } from "./stand-in.ts";
import { type Left, survey } from "./survey.ts";
import { loadHcl } from "./syntax/hcl.ts";
import { addressOf, readTree, type Tree } from "./tree.ts";

export interface Place {
  readonly folder: string;
  /** `TF_DATA_DIR`. */
  readonly dataFolder?: string;
}

export interface Adoption {
  /** The addresses of the resource blocks that now use Grantwise. */
  readonly switched: readonly string[];
  readonly left: readonly Left[];
  readonly written: readonly Generated[];
  readonly removed: readonly string[];
  /** Whether a file went into a module that Terraform may download again. */
  readonly touchesDownloads: boolean;
}

export async function adopt(place: Place, resources: Resources = RESOURCES): Promise<Adoption> {
  const { root, instances, missing, folders } = await treeAt(place);
  if (missing.length > 0) {
    throw new Fault(
      `Cannot find ${missing.join(", ")}`,
      'Run "terraform get" first. If files of an earlier adopt make that fail, run "grantwise adopt --undo" before it.',
    );
  }
  const earlier = await earlierFiles(folders);
  const { switched, left } = survey(instances, resources);
  const inUse = switched.length > 0 || earlier.length > 0;
  const written = inUse ? overridesFor(root.module, switched, resources) : [];
  const removed = earlier.filter((path) => !written.some((file) => file.path === path));
  await checkWritable([...written.map(({ path }) => path), ...removed]);
  await writeFiles(written);
  await removeFiles(removed);
  return {
    switched: switched.map(({ instance, resource }) => addressOf(instance.path, ...resource.labels)),
    left,
    written,
    removed,
    touchesDownloads: switched.some(({ instance }) => instance.downloaded),
  };
}

/** Gives the paths of the files that it removed. */
export async function undo(place: Place): Promise<string[]> {
  const earlier = await earlierFiles((await treeAt(place)).folders);
  await checkWritable(earlier);
  await removeFiles(earlier);
  return earlier;
}

async function treeAt({ folder, dataFolder }: Place): Promise<Tree> {
  const tree = await readTree(folder, resolve(folder, dataFolder || ".terraform"), await loadHcl());
  if (tree.root.module.isEmpty) {
    throw new Fault(`No configuration in ${folder}`, 'Run this where you run "terraform plan".');
  }
  return tree;
}

/** Modules that are half switched do not fit together, so nothing changes unless everything can. */
async function checkWritable(paths: readonly string[]): Promise<void> {
  for (const folder of new Set(paths.map((path) => dirname(path)))) {
    await access(folder, constants.W_OK).catch((cause: unknown) => {
      throw new Fault(`Cannot write in ${folder}`, "Nothing was changed. Make it writable.", { cause });
    });
  }
}
