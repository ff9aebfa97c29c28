import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { lock } from "proper-lockfile";

/** A place in the user's cache folder, which outlives test runs and is shared by every clone. */
export function cachePath(...parts: string[]): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "grantwise", ...parts);
}

const markerOf = (folder: string): string => `${folder}.complete`;

export function isFilled(folder: string): boolean {
  return existsSync(markerOf(folder)) && existsSync(folder);
}

/**
 * Fills a folder once, however many processes ask. What an interrupted attempt left is thrown away.
 * The folder is filled in place, not renamed into place, because conda writes its path into the files.
 */
export async function fillOnce(folder: string, fill: () => Promise<unknown>): Promise<void> {
  if (isFilled(folder)) return;
  await mkdir(dirname(folder), { recursive: true });
  const unlock = await lock(folder, {
    realpath: false,
    stale: 30_000,
    retries: { retries: 9000, factor: 1, minTimeout: 100 },
  });
  try {
    if (isFilled(folder)) return;
    await rm(markerOf(folder), { force: true });
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    await fill();
    await writeFile(markerOf(folder), "");
  } finally {
    await unlock();
  }
}
