import { createHash } from "node:crypto";

/** The item that belongs to `seed`: the same on every machine and in every run. */
export function pick<Item>(items: readonly [Item, ...Item[]], seed: string | number): Item {
  const number = createHash("sha256").update(String(seed)).digest().readUInt32BE();
  return items[number % items.length] ?? items[0];
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
