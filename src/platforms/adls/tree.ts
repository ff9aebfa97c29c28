/**
 * The recursive part of a change. What a tree holds cannot be read in a plan, so its facts are the entries
 * that are yet to be pushed down or withdrawn, and only a finished walk shows them as stored.
 */
import type { Change } from "../../engine/change.ts";
import { firstBulleted } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import { type Fact, ref } from "../../engine/model.ts";
import { type Acl, ALL, BITS, formatAcl, inScope, isEmpty, isNamed, only } from "./acl/entries.ts";
import { effective, fitting } from "./acl/rules.ts";
import type { Declaration } from "./declaration.ts";
import { textOf } from "./location.ts";
import { type AdlsContext, aclFrom, aclIn, type Descendant, factsOf } from "./model.ts";

const MODES = ["set", "modify", "remove"] as const;

export interface Walk {
  readonly mode: (typeof MODES)[number];
  readonly entries: Acl;
}

export function addTreeWork(goal: Goal<AdlsContext>, changes: readonly Change<Declaration>[]): void {
  const { at, sample = [] } = goal.live.context;
  const top = aclIn(goal, at);
  const add = ({ mode, entries }: Walk): void => {
    for (const fact of factsOf(ref(mode, textOf(at)), entries)) goal.add(fact);
  };
  for (const { before, after } of changes) {
    if (after?.recursive) {
      const walk = {
        mode: after.recursive,
        entries: after.recursive === "set" ? top : (after.entries ?? {}),
      };
      const same =
        before?.recursive === after.recursive &&
        formatAcl(before.entries ?? {}) === formatAcl(after.entries ?? {});
      if (!same || before.unfinished || strays(walk, sample).length > 0) add(walk);
    }
    // The service refuses to remove base entries. What stays on the path itself is another's, or the operator's.
    if (before?.recursive && after?.recursive !== "set") {
      add({ mode: "remove", entries: only(before.entries ?? {}, (tag) => isNamed(tag) && !(tag in top)) });
    }
  }
}

/** Grants before revokes. */
export function walksIn(facts: readonly Fact[]): Walk[] {
  return MODES.map((mode) => ({ mode, entries: aclFrom(facts.filter(({ on }) => on.kind === mode)) })).filter(
    ({ entries }) => !isEmpty(entries),
  );
}

/** Execute means nothing on a file, and a new file inherits without it. */
export function bitsThatCount({ kind }: Descendant): number {
  return kind === "file" ? BITS.r | BITS.w : ALL;
}

/** The entries that a `set` would take from a path. A new path has its parent's default entries by right. */
function extrasOn({ acl }: Descendant, entries: Acl): Acl {
  return only(acl, (tag) => isNamed(tag) && !(tag in entries) && !(inScope("default", tag) in entries));
}

/** The sampled paths that are not as the walk would leave them. */
export function strays({ mode, entries }: Walk, sample: readonly Descendant[]): Descendant[] {
  return sample.filter((below) => {
    const { acl, kind } = below;
    if (mode === "remove") return Object.keys(entries).some((tag) => tag in acl);
    const differs = (tag: string): boolean => {
      const gap = ((acl[tag] ?? 0) ^ (entries[tag] ?? 0)) | (effective(acl, tag) ^ effective(entries, tag));
      return !(tag in acl) || (gap & bitsThatCount(below)) !== 0;
    };
    return (
      Object.keys(fitting(entries, kind)).some(differs) ||
      (mode === "set" && !isEmpty(extrasOn(below, entries)))
    );
  });
}

export function cautionAbout({ mode, entries }: Walk, sample: readonly Descendant[]): string | undefined {
  if (mode !== "set") return undefined;
  const losses = sample.flatMap((below) => {
    const lost = only(below.acl, (tag) => isNamed(tag) && !(tag in entries));
    return isEmpty(lost) ? [] : `${formatAcl(lost)} on /${below.path}`;
  });
  const seen =
    losses.length > 0 ? ` Among the first ${sample.length}, that removes:${firstBulleted(losses)}` : "";
  return `With authoritative = true, the whole ACL of every path below is replaced.${seen}`;
}
