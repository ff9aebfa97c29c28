import { objectionTo, type Part } from "../change.ts";
import { FactSet, Overlay } from "../fact-set.ts";
import { type Fault, isFault } from "../fault.ts";
import type { Fact, LiveEntity } from "../model.ts";
import { type Plan, plan } from "../plan.ts";
import type { Claim, Inquiry, Platform, Snapshot } from "../platform.ts";

/** A `passive` fact is revoked only where a declaration's own claim covers it. */
export type Ownership = "owned" | "passive" | "foreign";

/**
 * A rollout moves many units to all that is declared for them, with no memory of an earlier declaration.
 * So what may be revoked is said apart, by `ownership`, whatever the declarations' claims would own.
 */
export interface Rollout<D, X> {
  readonly platform: Platform<D, X>;
  readonly ownership: (fact: Fact, live: Snapshot<X>) => Ownership;
  readonly allowLockout: boolean;
  readonly signal: AbortSignal;
}

/** A rollout's share of one unit. */
export interface Mandate<D> {
  readonly unit: string;
  readonly declared: readonly D[];
  /** They are never applied. They widen the read to what is owned and no longer declared. */
  readonly probes: readonly D[];
}

export interface UnitPlan<D, X> extends Plan<X> {
  readonly mandate: Mandate<D>;
  readonly parts: readonly Part<D>[];
  /** What is held now, of all that may be revoked. */
  readonly owned: FactSet;
  /** The declarations that cannot be applied as things stand. */
  readonly objections: ReadonlyMap<D, Fault>;
}

export function focusOn<D>({ declared, probes }: Mandate<D>): D[] {
  return declared.concat(probes);
}

/** `coming` are the entities that other units will have made by the time that this one is written. */
export async function planUnit<D, X>(
  { platform, ownership, allowLockout }: Rollout<D, X>,
  mandate: Mandate<D>,
  live: Snapshot<X>,
  read: Inquiry<D, X>["read"],
  coming: readonly LiveEntity[] = [],
): Promise<UnitPlan<D, X>> {
  const held = { owned: new FactSet(), passive: new FactSet(), foreign: undefined };
  for (const fact of live.facts.within({})) held[ownership(fact, live)]?.add(fact);

  const objections = new Map<D, Fault>();
  const sweep: Claim = { subject: "what is owned", owns: [], wants: [...held.owned] };
  const parts: Part<D>[] = [{ change: { allowLockout }, before: sweep, after: undefined }];
  for (const [after, claim] of resolveAll(platform, mandate.declared, live, coming, objections)) {
    const part = { change: { after, allowLockout }, before: undefined, after: confined(claim, held.passive) };
    const objection = objectionTo(platform, part, live);
    if (objection) objections.set(after, objection);
    parts.push(part);
  }
  return { ...(await plan(platform, parts, live, read)), mandate, parts, owned: held.owned, objections };
}

function confined(claim: Claim, passive: FactSet): Claim {
  const owns = passive.size === 0 ? [] : claim.owns;
  return {
    ...claim,
    owns: owns.map((scope) => ({
      ...scope,
      only: (fact) => passive.has(fact) && (scope.only?.(fact) ?? true),
    })),
  };
}

/** A declaration that lacks a grantee is resolved again, as if the other declarations had been applied. */
function resolveAll<D, X>(
  platform: Platform<D, X>,
  declarations: readonly D[],
  live: Snapshot<X>,
  coming: readonly LiveEntity[],
  objections: Map<D, Fault>,
): Map<D, Claim> {
  const claims = new Map<D, Claim>();
  for (const declared of declarations) {
    try {
      claims.set(declared, platform.resolve(declared, live));
    } catch (error) {
      if (!isFault(error)) throw error;
      objections.set(declared, error);
    }
  }
  const waiting = [...claims].filter(([, { obstacle }]) => isFault(obstacle, "missing-grantee"));
  if (waiting.length === 0) return claims;

  const facts = new Overlay(live.facts);
  const entities = new Map(coming.map((entity) => [entity.ref.key, entity]));
  for (const { wants, entity } of claims.values()) {
    for (const fact of wants) facts.add(fact);
    if (entity && entity.tenure !== "borrowed") entities.set(entity.ref.key, entity);
  }
  const foreseen = { ...live, facts, entities: new Map([...entities, ...(live.entities ?? [])]) };
  for (const [declared] of waiting) claims.set(declared, platform.resolve(declared, foreseen));
  return claims;
}
