import { groupBy } from "../../engine/collections.ts";
import { bulleted, Fault } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import { type Fact, fact } from "../../engine/model.ts";
import { describe } from "./describe.ts";
import { type Holding, isCreator, type LakeContext, pairOf, piecesOf, selectionOf } from "./model.ts";
import { ALL } from "./permissions.ts";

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

export function complete(goal: Goal<LakeContext>): void {
  for (const { on, to, holding } of touchedBy(goal)) {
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

/** The service keeps one set of columns for a principal and a table. */
function mergeColumns(goal: Goal<LakeContext>, partial: readonly Fact[]): void {
  for (const pieces of groupBy(partial, ({ name, option }) => name + option).values()) {
    const [{ on, to, name, option }] = pieces;
    for (const piece of pieces) goal.remove(piece);
    for (const column of piecesOf(selectionOf(pieces))) goal.add(fact(on, to, name, { option, column }));
  }
}
