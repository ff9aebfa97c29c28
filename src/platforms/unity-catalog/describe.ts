import { groupBy, sortedUnique } from "../../engine/collections.ts";
import { type Fact, pairOf, type Ref } from "../../engine/model.ts";
import { securableRef, spellingOf } from "./model.ts";
import { type Securable, typeName } from "./securables.ts";

export function nameOf({ kind, path }: Ref): string {
  return `${typeName(kind)} ${path[0]}`;
}

export function securableName(securable: Securable): string {
  return nameOf(securableRef(securable));
}

export function describe(facts: readonly Fact[]): string[] {
  const lines = [...groupBy(facts, pairOf).values()].map((group) => {
    const [{ on, to }] = group;
    return `${spellingOf(to)}: ${sortedUnique(group.map(({ name }) => name)).join(", ")} on ${nameOf(on)}`;
  });
  return lines.sort();
}
