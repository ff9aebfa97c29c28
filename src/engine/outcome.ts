import { ownedBy, type Part, stillKept, stillPinned } from "./change.ts";
import { FactSet } from "./fact-set.ts";
import { bulleted, type Fault, type Notice } from "./fault.ts";
import type { Fact, LiveEntity } from "./model.ts";
import type { Plan } from "./plan.ts";
import type { Claim, Platform, Snapshot, Step } from "./platform.ts";

/** What a change would do, or did. */
export interface Outcome<X> {
  /** The claim that is declared, or else the one that is given up. */
  readonly claim: Claim;
  readonly adds: readonly Fact[];
  readonly removes: readonly Fact[];
  /** What stays for the operator's sake, from this change and from earlier ones. */
  readonly kept: readonly Fact[];
  readonly steps: readonly Step[];
  readonly notices: readonly Notice[];
  /** As the server has them: before a preview, and after an apply. */
  readonly entity: LiveEntity | undefined;
  readonly context: X;
}

export interface Preview<X> extends Outcome<X> {
  /** What the claim is about does not exist. */
  readonly gone: boolean;
  /** Whether the server differs from what is declared. */
  readonly pending: boolean;
  /** All that the server has in the claim's scope. */
  readonly owned: readonly Fact[];
  /** Those of `removes` that the change does not own, and that the server takes along with the others. */
  readonly swept: readonly Fact[];
  /** What is held in the claim's scope, less what the server or the guard put there. */
  readonly held: readonly Fact[];
  /** Why the operator is shown only a part of the facts. */
  readonly partial: string | undefined;
  readonly refusal: Fault | undefined;
}

export interface Applied<X> extends Outcome<X> {
  readonly unverified: readonly Fact[];
  /** What the server insists on, from this change and from earlier ones. */
  readonly pinned: readonly Fact[];
}

export function claimOf<D>({ before, after }: Part<D>): Claim {
  const claim = after ?? before;
  if (!claim) throw new Error("A change has a declaration before or after it");
  return claim;
}

function keptBy<D, X>(part: Part<D>, { goal, kept }: Plan<X>): Fact[] {
  return [...new FactSet([...stillKept(part).filter((fact) => goal.has(fact)), ...kept])];
}

export function previewOf<D, X>(part: Part<D>, plan: Plan<X>, objection: Fault | undefined): Preview<X> {
  const { goal, steps } = plan;
  const { live } = goal;
  const claim = claimOf(part);
  const entity = claim.entity && live.entities?.get(claim.entity.ref.key);
  const direct = new FactSet([part.before, part.after].flatMap((each) => ownedBy(each, goal.removes)));
  const extras = claim.owns.flatMap((scope) => goal.removes.within(scope));
  return {
    claim,
    adds: [...goal.adds],
    removes: [...goal.removes],
    kept: keptBy(part, plan),
    steps,
    notices: plan.notices,
    partial: live.partial ?? claim.partial,
    entity,
    context: live.context,
    gone: Boolean(live.absent || claim.orphaned || (claim.entity && !entity)),
    pending: !goal.isEmpty,
    owned: ownedBy(claim, live.facts),
    swept: goal.removes.within({ only: (fact) => !direct.has(fact) }),
    held: [...new FactSet([...claim.wants.filter((fact) => !goal.adds.has(fact)), ...extras])],
    refusal: objection ?? plan.refusal,
  };
}

/** One part's share of a batch that was written and read back. */
export function appliedOf<D, X>(
  platform: Platform<D, X>,
  part: Part<D>,
  plan: Plan<X>,
  stored: Snapshot<X>,
  alone: boolean,
): Applied<X> {
  const { before, after } = part;
  const { goal } = plan;
  const unverified = (after?.wants ?? []).filter((fact) => goal.has(fact) && !stored.facts.has(fact));
  const fresh = unverified.filter((fact) => goal.adds.has(fact));
  const notices = alone ? [...plan.notices] : [...(after?.notices ?? [])];
  if (fresh.length > 0) {
    notices.push({
      summary: "A grant was accepted but cannot be read back",
      detail: `No listing shows it. It is left out of drift, and still revoked when it is no longer declared:${bulleted(platform.describe(fresh))}`,
      at: ["grants"],
    });
  }
  const { pinned = [] } = stored;
  if (pinned.length > 0) {
    notices.push({
      summary: "The server keeps access that is not declared",
      detail: `It cannot be removed, so from now on it is no drift:${bulleted(platform.describe(pinned))}`,
      at: ["grants"],
    });
  }
  const claim = claimOf(part);
  return {
    claim,
    adds: alone ? [...goal.adds] : ownedBy(after, goal.adds),
    removes: alone
      ? [...goal.removes]
      : [...new FactSet([before, after].flatMap((c) => ownedBy(c, goal.removes)))],
    kept: keptBy(part, plan),
    steps: plan.steps,
    notices,
    entity: claim.entity && stored.entities?.get(claim.entity.ref.key),
    context: stored.context,
    unverified,
    pinned: [...pinned, ...stillPinned(part).filter((fact) => stored.facts.has(fact))],
  };
}

/** Joins what a change does in each of its units. The first unit is the one that the declaration names. */
export function joinOutcomes<X, T extends Outcome<X>>(all: readonly T[]): T {
  const [first] = all;
  if (!first) throw new Error("A declaration has at least one unit");
  return {
    ...first,
    claim: {
      ...first.claim,
      owns: all.flatMap(({ claim }) => claim.owns),
      wants: all.flatMap(({ claim }) => claim.wants),
    },
    adds: all.flatMap(({ adds }) => adds),
    removes: all.flatMap(({ removes }) => removes),
    kept: all.flatMap(({ kept }) => kept),
    steps: all.flatMap(({ steps }) => steps),
    notices: all.flatMap(({ notices }) => notices),
  };
}
