import pLimit from "p-limit";
import { inScope, MASK, scopeOf } from "./acl/entries.ts";
import { type Dfs, LIST_PAGE, type Listed } from "./client/dfs.ts";
import type { Descendant } from "./model.ts";
import { refuseWidening, type Walk } from "./tree.ts";

const AT_ONCE = 25;
const PER_BATCH = 1000;

/** A listing has no ACLs. A path that goes before its own is read is left out. */
export async function readEach(dfs: Dfs, paths: readonly Listed[]): Promise<Descendant[]> {
  const read = await pLimit(AT_ONCE).map(paths, async ({ path, kind }) => {
    const found = await dfs.on(path).accessControl();
    return typeof found === "object" ? [{ ...found, path, kind }] : [];
  });
  return read.flat();
}

/**
 * Refuses walks that would widen an entry anywhere in the tree. It reads only the ACLs that may hold something
 * back: a listed mode ends in `+` if there is a mask or a default ACL, and its middle third is the mask.
 */
export async function vetTree(
  dfs: Dfs,
  walks: readonly Walk[],
  vetted: readonly Descendant[],
): Promise<void> {
  const resets = new Set(
    walks.flatMap(({ mode, entries }) =>
      Object.keys(mode === "set" ? {} : entries)
        .map(scopeOf)
        .filter((scope) => !(inScope(scope, MASK) in entries)),
    ),
  );
  if (resets.size === 0) return;
  const mayHoldBack = ({ kind, permissions }: Listed): boolean => {
    if (permissions === undefined) return true;
    const isOpen = permissions.startsWith(kind === "file" ? "rw" : "rwx", 3);
    const byDefaults = resets.has("default") && kind === "directory";
    return permissions.endsWith("+") && (byDefaults || (resets.has("access") && !isOpen));
  };
  const known = new Set(vetted.map(({ path }) => path));
  const batch: Listed[] = [];
  const vetBatch = async (): Promise<void> => {
    const paths = await readEach(dfs, batch.splice(0));
    for (const walk of walks) refuseWidening(walk, paths);
  };
  for await (const below of dfs.descendants(LIST_PAGE)) {
    if (mayHoldBack(below) && !known.has(below.path) && batch.push(below) === PER_BATCH) await vetBatch();
  }
  await vetBatch();
}
