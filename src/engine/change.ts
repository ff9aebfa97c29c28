import type { Facts } from "./fact-set.ts";
import { Overlay } from "./fact-set.ts";
import { bulleted, Fault } from "./fault.ts";
import { covers, type Fact, type Ref } from "./model.ts";
import type { Claim, Platform, Snapshot } from "./platform.ts";

/** One declaration's move from `before` to `after`. What only `before` owned is revoked. */
export interface Change<D> {
  readonly before?: D;
  readonly after?: D;
  /** It is new: it takes over no entity, and it leaves nothing behind if it fails. */
  readonly creating?: boolean;
  /** Facts that stay though it owns them, as another declaration wants them. */
  readonly spares?: (fact: Fact) => boolean;
  /** If given, finding anything else to revoke refuses the change. */
  readonly mayRevoke?: (fact: Fact) => boolean;
  /** What the guard kept earlier, perhaps for another operator. */
  readonly kept?: readonly Fact[];
  /** What the server insisted on in reply to an earlier write. */
  readonly pinned?: readonly Fact[];
  /** Granted earlier, and never seen in a listing. */
  readonly unverified?: readonly Fact[];
  /** When `before` was last written, where the read of a later command may lag behind that. */
  readonly writtenAt?: number;
  readonly allowLockout?: boolean;
  readonly forceDestroy?: boolean;
  /** Aborted when its time is up, with the fault to report. */
  readonly deadline?: AbortSignal;
}

/** A change within one unit, resolved against a read of it. */
export interface Part<D> {
  readonly change: Change<D>;
  readonly before: Claim | undefined;
  readonly after: Claim | undefined;
}

export function focusOf<D>({ before, after }: Change<D>): D[] {
  return [...new Set([before, after])].filter((declared) => declared !== undefined);
}

export function resolvePart<D, X>(platform: Platform<D, X>, change: Change<D>, live: Snapshot<X>): Part<D> {
  const resolve = (declared: D | undefined): Claim | undefined =>
    declared === undefined ? undefined : platform.resolve(declared, live);
  const after = resolve(change.after);
  return { change, before: change.before === change.after ? after : resolve(change.before), after };
}

/** What cannot be seen is taken to be held: it is no drift, and it is still revoked. */
export async function withUnseen<D, X>(read: Snapshot<X>, parts: readonly Part<D>[]): Promise<Snapshot<X>> {
  const check = checkFor(read, parts);
  const live = check ? { ...read, partial: await check() } : read;
  const unseen = parts.flatMap(({ change, before }) =>
    (change.unverified ?? []).concat(live.partial || before?.partial ? (before?.wants ?? []) : []),
  );
  if (unseen.length === 0 || live.absent) return live;
  const facts = new Overlay(live.facts);
  for (const fact of unseen) facts.add(fact);
  return { ...live, facts };
}

function checkFor<D, X>(read: Snapshot<X>, parts: readonly Part<D>[]): Snapshot<X>["doubt"] {
  if (read.doubt && parts.some((part) => restsOnAbsence(part, read.facts))) return read.doubt;
  return parts.some(({ before, after }) => !before && after?.owns.length) ? read.suspicion : undefined;
}

/** A grant that was made is not listed, nothing is declared, or a newcomer will revoke everybody else's grants. */
function restsOnAbsence<D>({ before, after }: Part<D>, facts: Facts): boolean {
  if (before) return before.wants.some((fact) => !facts.has(fact));
  return after !== undefined && (after.wants.length === 0 || after.owns.some(({ to }) => !to));
}

/** A kept entry is let go with its declaration, or once that says for itself what the principal holds there. */
export function stillKept<D>({ change, after }: Part<D>): Fact[] {
  if (!after || change.allowLockout) return [];
  return unspoken(change.kept, after);
}

export function stillPinned<D>({ change, after }: Part<D>): Fact[] {
  return unspoken(change.pinned, after);
}

function unspoken(facts: readonly Fact[] = [], claim?: Claim): Fact[] {
  return facts.filter(({ on, to }) => !claim?.wants.some((fact) => covers({ on, to }, fact)));
}

/** The entity that comes and goes with a claim, if any. */
export function ownEntityOf(claim: Claim | undefined): Ref | undefined {
  return claim?.entity?.tenure === "borrowed" ? undefined : claim?.entity?.ref;
}

/** Those of `facts` that a claim owns. One may be listed twice. */
export function ownedBy(claim: Claim | undefined, facts: Facts): Fact[] {
  if (!claim) return [];
  return claim.owns.flatMap((scope) => facts.within(scope)).concat(claim.wants.filter((f) => facts.has(f)));
}

/**
 * Why a part must not be applied, whatever else is in its batch. `first` is the read on which it was first
 * tried: an entity that has appeared since then is its own work.
 */
export function objectionTo<D, X>(
  platform: Platform<D, X>,
  { change, before, after }: Part<D>,
  live: Snapshot<X>,
  first: Snapshot<X> = live,
): Fault | undefined {
  if (after) {
    const taken = change.creating && after.entity?.tenure === "owned" && after.entity.ref;
    if (taken && first.entities?.has(taken.key) && live.entities?.has(taken.key)) {
      return new Fault(
        `${platform.name(taken)} already exists`,
        "Grantwise never takes over what it did not create.",
        {
          kind: "exists",
          at: ["subject"],
        },
      );
    }
    // An edit lacks the secrets that have not changed, so it must never stand in for a create.
    const edited = before?.entity?.tenure === "owned" && before.entity.ref;
    if (edited && !live.entities?.has(edited.key)) {
      const advice = "It was removed after the state was last refreshed. Plan again, with a refresh.";
      return new Fault(`${platform.name(edited)} no longer exists`, advice, { at: ["subject"] });
    }
    return live.absent ?? after.obstacle;
  }
  const dropped = ownEntityOf(before);
  const contents = dropped && live.entities?.get(dropped.key)?.contents;
  if (!dropped || !contents || change.forceDestroy) return undefined;
  return notEmptyFault(platform.name(dropped), contents);
}

export function notEmptyFault(name: string, contents: string): Fault {
  return new Fault(`${name} is not empty`, `It holds ${contents}, which would be lost.`, {
    kind: "holds-data",
    at: ["subject"],
  });
}

export function extrasFault<D, X>(platform: Platform<D, X>, claim: Claim, extras: readonly Fact[]): Fault {
  return new Fault(
    "More is granted here than is declared",
    `Declaring ${claim.subject} would revoke:${bulleted(platform.describe(extras))}`,
    { kind: "extras", at: ["grants"] },
  );
}
