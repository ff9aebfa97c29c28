/** Some of a table's columns or of a tag's values: the sorted `names`, or everything but them. */
export interface Selection {
  readonly mode: "only" | "except";
  readonly names: readonly string[];
}

export const EVERYTHING: Selection = { mode: "except", names: [] };

export function select(mode: Selection["mode"], names: readonly string[]): Selection {
  return { mode, names: [...new Set(names)].sort() };
}

export function isEverything({ mode, names }: Selection): boolean {
  return mode === "except" && names.length === 0;
}

export function isNothing({ mode, names }: Selection): boolean {
  return mode === "only" && names.length === 0;
}

export function includes({ mode, names }: Selection, name: string): boolean {
  return names.includes(name) === (mode === "only");
}

export function union(a: Selection, b: Selection): Selection {
  return combine(a, b, (inA, inB) => inA || inB);
}

export function minus(a: Selection, b: Selection): Selection {
  return combine(a, b, (inA, inB) => inA && !inB);
}

export function covers(a: Selection, b: Selection): boolean {
  return isNothing(minus(b, a));
}

export function overlaps(a: Selection, b: Selection): boolean {
  return !isNothing(combine(a, b, (inA, inB) => inA && inB));
}

function combine(a: Selection, b: Selection, keep: (inA: boolean, inB: boolean) => boolean): Selection {
  const keepsUnnamed = keep(a.mode === "except", b.mode === "except");
  const exceptions = [...a.names, ...b.names].filter(
    (name) => keep(includes(a, name), includes(b, name)) !== keepsUnnamed,
  );
  return select(keepsUnnamed ? "except" : "only", exceptions);
}
