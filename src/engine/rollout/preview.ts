import pLimit from "p-limit";
import { chunks, getOrCreate } from "../collections.ts";
import { type Fault, isFault } from "../fault.ts";
import type { Platform, Snapshot } from "../platform.ts";
import { focusOn, type Mandate, planUnit, type Rollout, type UnitPlan } from "./mandate.ts";

export const UNITS_AT_ONCE = 16;
const LOOK_UPS_AT_ONCE = 500;

export interface Placement<D> {
  readonly mandates: readonly Mandate<D>[];
  /** By a unit's share of a declaration, the declaration as it was given. */
  readonly origins: ReadonlyMap<D, D>;
  /** The declarations whose units could not be found. */
  readonly objections: ReadonlyMap<D, Fault>;
}

export async function placeAll<D, X>(
  platform: Platform<D, X>,
  declared: readonly D[],
  probes: readonly D[],
): Promise<Placement<D>> {
  const mandates = new Map<string, { unit: string; declared: D[]; probes: D[] }>();
  const origins = new Map<D, D>();
  const objections = new Map<D, Fault>();
  const place = async (all: readonly D[], list: "declared" | "probes"): Promise<void> => {
    for (const some of chunks(all, LOOK_UPS_AT_ONCE)) {
      const found = await Promise.all(
        some.map((origin) =>
          platform.place(origin).then(
            (placed) => ({ origin, placed }),
            (error: unknown) => {
              if (list === "probes" || !isFault(error) || error.kind === "unreachable") throw error;
              objections.set(origin, error);
              return { origin, placed: [] };
            },
          ),
        ),
      );
      for (const { origin, placed } of found) {
        for (const { unit, declared: share } of placed) {
          getOrCreate(mandates, unit, () => ({ unit, declared: [], probes: [] }))[list].push(share);
          origins.set(share, origin);
        }
      }
    }
  };
  await place(declared, "declared");
  await place(probes, "probes");
  return { mandates: [...mandates.values()].sort((a, b) => (a.unit < b.unit ? -1 : 1)), origins, objections };
}

interface Reading<D, X> {
  readonly mandate: Mandate<D>;
  readonly live: Snapshot<X>;
}

function readAll<D, X>(platform: Platform<D, X>, mandates: readonly Mandate<D>[]): Promise<Reading<D, X>[]> {
  return pLimit(UNITS_AT_ONCE).map(mandates, async (mandate) => {
    const live = await platform.read(mandate.unit, focusOn(mandate));
    // Even an empty plan rests on having seen all that is there.
    return { mandate, live: live.doubt ? { ...live, partial: await live.doubt() } : live };
  });
}

/** What some probes show, unit by unit. */
export async function readProbes<D, X>(
  platform: Platform<D, X>,
  probes: readonly D[],
): Promise<Snapshot<X>[]> {
  const { mandates } = await placeAll(platform, [], probes);
  return (await readAll(platform, mandates)).map(({ live }) => live);
}

/** Reads each unit once, and plans one goal for it. It needs no right to write. */
export async function previewRollout<D, X>(
  rollout: Rollout<D, X>,
  mandates: readonly Mandate<D>[],
): Promise<UnitPlan<D, X>[]> {
  const { platform } = rollout;
  const others = new Map<string, Promise<Snapshot<X>>>();
  const read = (unit: string): Promise<Snapshot<X>> => getOrCreate(others, unit, () => platform.read(unit));
  const first = await pLimit(UNITS_AT_ONCE).map(await readAll(platform, mandates), ({ mandate, live }) =>
    planUnit(rollout, mandate, live, read),
  );

  const coming = first.flatMap(({ goal }) => goal.edited("create"));
  const plans: UnitPlan<D, X>[] = [];
  let routesChanged = false;
  for (let planned of first) {
    const { mandate, goal, objections, touchesOperator } = planned;
    if ((touchesOperator && routesChanged) || (objections.size > 0 && coming.length > 0)) {
      planned = await planUnit(rollout, mandate, goal.live, read, coming);
    }
    // These units are written in this order, so each is guarded as the earlier ones will leave things.
    if (planned.touchesOperator) {
      others.set(mandate.unit, Promise.resolve({ ...goal.live, facts: planned.goal }));
      routesChanged = true;
    }
    plans.push(planned);
  }
  return plans;
}
