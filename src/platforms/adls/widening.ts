import { Fault, firstBulleted } from "../../engine/fault.ts";
import { inScope, MASK, scopeOf } from "./acl/entries.ts";
import { fitting, modified, removed, widened } from "./acl/rules.ts";
import { type Dfs, LIST_PAGE, type Listed } from "./client/dfs.ts";
import type { Descendant } from "./model.ts";
import { readEach } from "./read.ts";
import { bitsThatCount, type Walk } from "./tree.ts";

const PER_BATCH = 1000;

/**
 * Refuses walks that would widen an entry anywhere in the tree. It reads only the ACLs that may hold something
 * back: a listed mode ends in `+` if there is a mask or a default ACL, and its middle third is the mask.
 */
export async function refuseWideningBelow(
  dfs: Dfs,
  walks: readonly Walk[],
  checked: readonly Descendant[],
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
  const known = new Set(checked.map(({ path }) => path));
  const batch: Listed[] = [];
  const checkBatch = async (): Promise<void> => {
    const paths = await readEach(dfs, batch.splice(0));
    for (const walk of walks) refuseWidening(walk, paths);
  };
  for await (const below of dfs.descendants(LIST_PAGE)) {
    if (mayHoldBack(below) && !known.has(below.path) && batch.push(below) === PER_BATCH) await checkBatch();
  }
  await checkBatch();
}

/** The service works out each path's mask afresh, which frees whatever a narrower one held back. */
export function refuseWidening({ mode, entries }: Walk, paths: readonly Descendant[]): void {
  if (mode === "set") return;
  const gains = paths.flatMap((below) => {
    const sent = mode === "modify" ? fitting(entries, below.kind) : {};
    const after = mode === "modify" ? modified(below.acl, sent) : removed(below.acl, Object.keys(entries));
    return widened(below.acl, after, sent, bitsThatCount(below))
      .filter((tag) => !(inScope(scopeOf(tag), MASK) in sent))
      .map((tag) => `${tag} on /${below.path}`);
  });
  if (gains.length === 0) return;
  throw new Fault(
    "This change would widen entries that are not declared",
    `A recursive change resets each path's mask, which now holds back:${firstBulleted(gains)}\nNarrow those entries, declare the mask, or apply recursive = false.`,
    { at: ["recursive"] },
  );
}
