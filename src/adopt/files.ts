/** The files that `adopt` writes. It reads none of them as configuration, and changes no others. */
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Fault } from "../engine/fault.ts";

/** Terraform applies override files in the order of their names, and this one has to come last. */
export const OVERRIDE_FILE = "zz_grantwise_override.tf";
/** Terraform takes no new provider alias from an override file. */
export const PROVIDERS_FILE = "zz_grantwise_providers.tf";
export const OUR_FILES: readonly string[] = [OVERRIDE_FILE, PROVIDERS_FILE];

const MARK = '# Written by "grantwise adopt"';
const HEADER = `${MARK}. Run it again after a change, or with --undo to go back.\n\n`;

export interface Generated {
  readonly path: string;
  readonly text: string;
  readonly holdsSecret: boolean;
}

/** The paths of what an earlier run wrote in these folders. */
export async function earlierFiles(folders: Iterable<string>): Promise<string[]> {
  const found: string[] = [];
  for (const path of [...folders].flatMap((folder) => OUR_FILES.map((name) => join(folder, name)))) {
    const text = await textIfThere(path);
    if (text === undefined) continue;
    if (!text.startsWith(MARK)) {
      throw new Fault(`${path} is in the way`, "It lacks the first line that adopt writes. Rename it.");
    }
    found.push(path);
  }
  return found;
}

export async function writeFiles(files: readonly Generated[]): Promise<void> {
  for (const { path, text, holdsSecret } of files) {
    // A mode holds only for a new file.
    await rm(path, { force: true });
    await writeFile(path, HEADER + text, { mode: holdsSecret ? 0o600 : 0o666 });
  }
}

export async function removeFiles(paths: readonly string[]): Promise<void> {
  for (const path of paths) await rm(path);
}

/** A file's text, without any byte order mark. */
export async function textIfThere(path: string): Promise<string | undefined> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "EISDIR") return undefined;
    if (code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw cause;
    throw new Fault(`Cannot read ${path}`, "It is not UTF-8, which Terraform requires. Save it as UTF-8.");
  }
}
