/** Makes the merged claims a complete ACL, which the service stores as it is sent. */
import type { Change } from "../../engine/change.ts";
import { bulleted, Fault } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import {
  type Acl,
  type AclScope,
  ALL,
  BITS,
  formatAcl,
  formatBits,
  GROUP,
  isEmpty,
  joined,
  MASK,
  OTHER,
  OWNER,
  only,
  part,
} from "./acl/entries.ts";
import { effective, hasNamed, PLAIN_DIRECTORY, unionOf, widened } from "./acl/rules.ts";
import { checkSize, type Declaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { type AdlsContext, aclFrom, aclIn, baseAsFound, factsOf, LISTED, pathRef, tagIn } from "./model.ts";
import { askedBy } from "./resolve.ts";
import { addTreeWork } from "./tree.ts";

/** One scope's entries. */
interface Draft {
  readonly live: Acl;
  readonly wanted: Acl;
  /** What the declarations spell out, and what the guard adds. */
  readonly asked: Acl;
}

export function complete(goal: Goal<AdlsContext>, changes: readonly Change<Declaration>[]): void {
  const { context } = goal.live;
  const {
    at,
    exists,
    hierarchical,
    protection: { acl: live },
  } = context;
  const on = pathRef(at);
  // An ACL goes with its path, so nothing is revoked first.
  const vanishes = exists ? goal.drops(on) : !goal.edits.has(on.key);
  if (vanishes || !hierarchical) {
    setAcl(goal, live);
    return;
  }

  const declared = changes.flatMap(({ after }) => after ?? []);
  const whole = declared.some((each) => each.whole);
  const named = declared.flatMap((each) => factsOf(on, askedBy(each, context)));
  const asked = aclFrom(
    [...named, ...goal.adds].filter((fact) => !tagIn(fact).endsWith(MASK) || named.includes(fact)),
  );
  const wanted = keepingOthersEntries(goal, changes);
  const draft = (scope: AclScope): Draft => ({
    live: part(live, scope),
    wanted: part(wanted, scope),
    asked: part(asked, scope),
  });

  const access = settleMask(
    { ...draft("access"), wanted: { ...baseOnceGivenUp(live), ...part(wanted, "access") } },
    whole,
  );
  const acl = joined(access, settleDefaults(draft("default"), access, whole));
  setAcl(goal, acl);
  addTreeWork(goal, changes);
  checkSize(acl);
  const gainers = whole ? [] : widened(live, acl, asked).filter((tag) => !(maskBeside(tag) in asked));
  if (gainers.length > 0)
    throw widening(gainers.map((tag) => `${tag}:${formatBits(effective(acl, tag))} on ${nameOf(on)}`));
}

function maskBeside(tag: string): string {
  return tag.replace(/(user|group):[^:]*$/, MASK);
}

function widening(gains: readonly string[]): Fault {
  return new Fault(
    "This change would widen entries that are not declared",
    `It needs a wider mask, which now holds back:${bulleted(gains)}\nNarrow or declare those entries, or declare the mask.`,
    { at: ["grants"] },
  );
}

function setAcl(goal: Goal<AdlsContext>, acl: Acl): void {
  const on = pathRef(goal.live.context.at);
  for (const fact of goal.within({ on })) goal.remove(fact);
  for (const fact of factsOf(on, acl)) goal.add(fact);
}

/** An ancestor's entry that gives more than `--x` is somebody else's, and stays whole when the passage is given up. */
function keepingOthersEntries(goal: Goal<AdlsContext>, changes: readonly Change<Declaration>[]): Acl {
  const { at, protection } = goal.live.context;
  const unlisted = goal.removes.within({ only: ({ name }) => name === LISTED }).map(tagIn);
  const wasNamed = (tag: string): boolean =>
    changes.some(({ before }) => before?.kind !== "traverse" && tag in (before?.entries ?? {}));
  const wanted = aclIn(goal, at);
  return {
    ...wanted,
    ...only(protection.acl, (tag) => unlisted.includes(tag) && tag in wanted && !wasNamed(tag)),
  };
}

/** A base entry cannot be removed. It goes back to no more than a new directory's. */
function baseOnceGivenUp(live: Acl): Acl {
  return { ...baseAsFound(live), [GROUP]: (live[GROUP] ?? 0) & (BITS.r | BITS.x) };
}

function settleDefaults(draft: Draft, access: Acl, whole: boolean): Acl {
  const { live, wanted, asked } = draft;
  if (isEmpty(wanted)) return {};
  // A first default entry must not open new paths to the owning group or to everybody, as copies of their entries would.
  const base = OWNER in live ? baseOnceGivenUp(live) : { ...baseOnceGivenUp(access), [OTHER]: 0 };
  const defaults = settleMask({ ...draft, wanted: { ...base, ...wanted } }, whole);
  // What the last named entry leaves behind gives new paths just what no default ACL would.
  const leftOver = hasNamed(live) && isEmpty(asked) && formatAcl(defaults) === formatAcl(PLAIN_DIRECTORY);
  return leftOver ? {} : defaults;
}

function settleMask({ live, wanted, asked }: Draft, whole: boolean): Acl {
  if (MASK in asked) return wanted;
  const withoutMask = (acl: Acl): Acl => only(acl, (tag) => tag !== MASK);
  const entries = withoutMask(wanted);
  const [union, held] = [unionOf(entries), live[MASK]];
  if (whole || held === undefined) return hasNamed(entries) ? { ...entries, [MASK]: union } : entries;

  // Somebody may have chosen this mask. It gains what is asked for, and loses only what no entry has any more.
  const freed = unionOf(live) & ~union;
  const mask = (held & ~freed) | unionOf(asked);
  const needless = hasNamed(live) && !hasNamed(entries) && (union & (ALL ^ mask)) === 0;
  return needless ? entries : { ...entries, [MASK]: mask };
}
