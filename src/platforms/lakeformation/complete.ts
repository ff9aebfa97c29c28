import type { Change } from "../../engine/change.ts";
import { groupBy } from "../../engine/collections.ts";
import { FactSet } from "../../engine/fact-set.ts";
import { bulleted, Fault } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import { type Fact, fact, pairOf } from "../../engine/model.ts";
import { type Declaration, type Grant, isSharedPolicy } from "./declaration.ts";
import { describe } from "./describe.ts";
import {
  factsOf,
  type Holding,
  isCreator,
  type LakeContext,
  piecesOf,
  refsOf,
  selectionOf,
} from "./model.ts";
import { ALL, validPermissions } from "./privileges.ts";

export interface Touched extends Pick<Fact, "on" | "to"> {
  readonly holding: Holding;
}

/** Each principal and target whose facts a goal changes. */
export function touchedBy({ adds, removes, live }: Goal<LakeContext>): Touched[] {
  return [...groupBy([...adds, ...removes], pairOf)].map(([pair, [{ on, to }]]) => {
    const holding = live.context.holdings.get(pair);
    if (!holding) throw new Error(`A goal changes ${pair}, which was not read`);
    return { on, to, holding };
  });
}

export function isOnSomeColumns({ on, column }: Fact): boolean {
  return on.kind === "table" && column !== undefined;
}

export function complete(goal: Goal<LakeContext>, changes: readonly Change<Declaration>[]): void {
  const { region } = goal.live.context;
  const wanted = groupBy(
    changes.flatMap(({ after }) => after ?? []),
    (after) => pairOf(refsOf(region, after)),
  );
  for (const { before, spares } of changes) {
    if (!before || !isUnlisted(before, goal)) continue;
    const refs = refsOf(region, before);
    if (wanted.has(pairOf(refs))) continue;
    for (const each of factsOf(refs, [mostThatMayRemain(before)]))
      if (!spares?.(each)) goal.removes.add(each);
  }
  for (const change of changes) for (const each of newUnderAll(change, goal)) goal.adds.add(each);
  for (const { on, to, holding } of touchedBy(goal)) {
    // A goal that is cut into pieces lacks the declared columns that were merged into an exclusion.
    const declared = factsOf({ on, to }, wanted.get(pairOf({ on, to })) ?? []);
    if (goal.removes.within({ on, to }).length > 0)
      for (const each of declared.filter(isOnSomeColumns)) goal.add(each);
    if (isCreator(holding) && goal.has(fact(on, to, ALL, { option: true }))) {
      for (const each of goal.removes.within({ on, to })) goal.add(each);
    }
    const held = goal.within({ on, to });
    const partial = held.filter(isOnSomeColumns);
    if (partial.length > 0 && partial.length < held.length && held.some((each) => goal.adds.has(each))) {
      throw new Fault(
        "A grant on some columns cannot stand beside one on the whole table",
        `Lake Formation would refuse this. Keep one kind only:${bulleted(describe(held))}`,
        { at: ["grants"] },
      );
    }
    mergeColumns(goal, partial);
  }
}

/** What is newly declared is granted though ALL makes it seem held, so that it stays when ALL goes. */
function newUnderAll(
  { before, after, creating }: Change<Declaration>,
  { live: { context } }: Goal<LakeContext>,
): Fact[] {
  if (!after || !(creating || before)) return [];
  const wantsOf = (declared: Declaration): Fact[] => factsOf(refsOf(context.region, declared), [declared]);
  const holding = context.holdings.get(pairOf(refsOf(context.region, after)));
  if (!holding?.expanded || isCreator(holding)) return [];
  const earlier = new FactSet(before ? wantsOf(before) : []);
  return wantsOf(after).filter((each) => each.name !== ALL && !earlier.has(each));
}

/** A policy on shared tags that is in no listing may be there all the same, as the vendor's provider leaves it. */
function isUnlisted(declared: Declaration, { live: { context } }: Goal<LakeContext>): boolean {
  const holding = context.holdings.get(pairOf(refsOf(context.region, declared)));
  return holding?.rows.length === 0 && isSharedPolicy(declared.target, context.account);
}

/** A refresh that finds nothing empties the state, which then no longer says what was granted. */
function mostThatMayRemain(declared: Declaration): Grant {
  if (declared.permissions.length > 0 || !declared.authoritative) return declared;
  const all = validPermissions(declared.target, declared.over);
  return { ...declared, permissions: all, options: all };
}

/** The service keeps one set of columns for a principal and a table. */
function mergeColumns(goal: Goal<LakeContext>, partial: readonly Fact[]): void {
  for (const pieces of groupBy(partial, ({ name, option }) => name + option).values()) {
    const [{ on, to, name, option }] = pieces;
    for (const piece of pieces) goal.remove(piece);
    for (const column of piecesOf(selectionOf(pieces))) goal.add(fact(on, to, name, { option, column }));
  }
}
