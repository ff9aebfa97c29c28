import { groupBy } from "../../engine/collections.ts";
import { type Fact, pairOf, type Ref } from "../../engine/model.ts";
import { selectionOf } from "./model.ts";
import { isEverything, type Selection } from "./selection.ts";

export function nameOf({ kind, path }: Ref): string {
  if (kind === "principal") return path.join();
  const [, catalog, ...names] = path;
  const [first, ...rest] = names;
  const phrases: Record<string, string> = {
    "all-tables": `all tables of ${first}`,
    filter: `cell filter ${names.join(".")}`,
    tag: `LF-tag ${first}`,
    expression: `named expression ${first}`,
    policy: `${first} tag policy ${rest.join(" and ")}`,
    "named-policy": `${first} tag policy named ${rest.join()}`,
  };
  if (kind === "catalog") return `catalog ${catalog}`;
  return `${phrases[kind] ?? `${kind} ${names.join(".")}`} in ${catalog}`;
}

export function describeSelection(over: Selection): string {
  return isEverything(over) ? "" : ` (${over.except ? "all but " : ""}${over.names.join(", ")})`;
}

export function describe(facts: readonly Fact[]): string[] {
  const lines = [...groupBy(facts, pairOf).values()].map((pair) => {
    const [{ on, to }] = pair;
    const byLabel = groupBy(pair, ({ name, option }) => (option ? `the grant option for ${name}` : name));
    const held = [...byLabel].map(([label, pieces]) => label + describeSelection(selectionOf(pieces)));
    return `${nameOf(to)}: ${held.sort().join(", ")} on ${nameOf(on)}`;
  });
  return lines.sort();
}
