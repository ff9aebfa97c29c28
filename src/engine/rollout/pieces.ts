import type { Part } from "../change.ts";
import { getOrCreate, groupBy } from "../collections.ts";
import { bucketOf, bucketsAround, FactSet } from "../fact-set.ts";
import type { Fact, Ref, WantedEntity } from "../model.ts";
import type { Platform } from "../platform.ts";
import { focusOn, type Mandate, type UnitPlan } from "./mandate.ts";

/** The least that is written on its own: an entity's edit, or a change to what one principal holds on one object. */
export interface Piece {
  readonly to: Ref;
  readonly on: Ref;
  readonly adds: readonly Fact[];
  readonly removes: readonly Fact[];
  readonly entity?: WantedEntity;
}

/** A unit's plan, cut so that the stages can be written in this order, and any piece can fail alone. */
export interface Pieces<D> {
  readonly entities: readonly Piece[];
  /** Nothing in these takes access away or lets more be passed on. */
  readonly grants: readonly Piece[];
  readonly rest: readonly Piece[];
  readonly isInGoal: (fact: Fact) => boolean;
  /** The share of the mandate that some pieces need to have read, so that a retry reads little. */
  mandateFor(pieces: readonly Piece[]): Mandate<D>;
}

export function piecesOf<D, X>(platform: Platform<D, X>, planned: UnitPlan<D, X>): Pieces<D> {
  const { goal, parts, kept } = planned;
  const claims = parts.flatMap(({ after }) => after ?? []);
  // What `complete` added is left out, for it to add again to each smaller goal.
  const wanted = new FactSet([...claims.flatMap(({ wants }) => wants), ...kept]);
  const changed = [...goal.adds.within({ only: (fact) => wanted.has(fact) }), ...goal.removes];
  const rest = [...groupBy(changed, bucketOf).values()].map(
    (facts): Piece => ({
      to: facts[0].to,
      on: facts[0].on,
      adds: facts.filter((fact) => goal.adds.has(fact)),
      removes: facts.filter((fact) => goal.removes.has(fact)),
    }),
  );
  return {
    entities: claims.flatMap(({ entity }) =>
      entity && goal.edits.has(entity.ref.key)
        ? [{ to: entity.ref, on: entity.ref, adds: [], removes: [], entity }]
        : [],
    ),
    grants: rest
      .map((piece) => ({
        ...piece,
        adds: piece.adds.filter(({ option }) => !option),
        removes: piece.removes.filter(({ option }) => option),
      }))
      .filter(({ adds }) => adds.length > 0),
    rest,
    isInGoal: (fact) => goal.has(fact),
    mandateFor: narrowing(platform, planned),
  };
}

/** The declarations claim nothing here. They are only there for the platform to consult. */
export function partsOf<D>(
  pieces: readonly Piece[],
  declared: readonly D[],
  allowLockout: boolean,
): Part<D>[] {
  return [
    ...pieces.map(({ adds, removes, entity }) => ({
      change: { allowLockout },
      before: { subject: "", owns: [], wants: removes },
      after: { subject: "", owns: [], wants: adds, entity },
    })),
    ...declared.map((after) => ({ change: { after, allowLockout }, before: undefined, after: undefined })),
  ];
}

function narrowing<D, X>(
  platform: Platform<D, X>,
  { mandate, goal }: UnitPlan<D, X>,
): (pieces: readonly Piece[]) => Mandate<D> {
  const index = new Map<string, D[]>();
  for (const declared of focusOn(mandate)) {
    const { owns, wants, entity } = platform.resolve(declared, goal.live);
    const scopes = [...owns, ...wants, ...(entity ? [{ to: entity.ref, on: entity.ref }] : [])];
    for (const bucket of new Set(scopes.map(bucketOf))) getOrCreate(index, bucket, () => []).push(declared);
  }
  const probes = new Set(mandate.probes);
  return (pieces) => {
    const buckets = pieces.map((piece) => bucketsAround(piece).filter((bucket) => index.has(bucket)));
    if (buckets.some((found) => found.length === 0)) return mandate;
    const needed = [...new Set([...new Set(buckets.flat())].flatMap((bucket) => index.get(bucket) ?? []))];
    return {
      unit: mandate.unit,
      declared: needed.filter((each) => !probes.has(each)),
      probes: needed.filter((each) => probes.has(each)),
    };
  };
}
