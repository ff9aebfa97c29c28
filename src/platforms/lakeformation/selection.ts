import { sortedUnique } from "../../engine/collections.ts";

/** Some columns of a table or some values of a tag: the names, or all but them. Case does not count. */
export interface Selection {
  readonly except: boolean;
  readonly names: readonly string[];
}

export const EVERYTHING: Selection = { except: true, names: [] };

export function isEverything({ except, names }: Selection): boolean {
  return except && names.length === 0;
}

export function isNothing({ except, names }: Selection): boolean {
  return !except && names.length === 0;
}

export function folded({ except, names }: Selection): Selection {
  return { except, names: sortedUnique(names.map((name) => name.toLowerCase())) };
}

export function union(selections: readonly Selection[]): Selection {
  const listed = { except: false, names: selections.flatMap(({ except, names }) => (except ? [] : names)) };
  return selections
    .filter(({ except }) => except)
    .reduce((all, next) => combine(all, next, (inAll, inNext) => inAll || inNext), folded(listed));
}

export function minus(a: Selection, b: Selection): Selection {
  return combine(a, b, (inA, inB) => inA && !inB);
}

function intersection(a: Selection, b: Selection): Selection {
  return combine(a, b, (inA, inB) => inA && inB);
}

export function overlaps(a: Selection, b: Selection): boolean {
  return !isNothing(intersection(a, b));
}

function combine(a: Selection, b: Selection, keep: (inA: boolean, inB: boolean) => boolean): Selection {
  const [first, second] = [new Set(folded(a).names), new Set(folded(b).names)];
  const except = keep(a.except, b.except);
  const names = [...first, ...second].filter(
    (name) => keep(first.has(name) !== a.except, second.has(name) !== b.except) !== except,
  );
  return folded({ except, names });
}
