import { groupBy } from "../../engine/collections.ts";
import type { Fact, Ref } from "../../engine/model.ts";
import { entriesOf, formatBits } from "./acl/entries.ts";
import { aclFrom, LISTED, tagIn } from "./model.ts";

export function nameOf({ kind, path: [text = ""] }: Ref): string {
  if (kind === "entry") return text;
  const place = text.replace(/\/+$/, "");
  return kind === "path" ? place : `everything under ${place}`;
}

export function describe(facts: readonly Fact[]): string[] {
  return [...groupBy(facts, ({ on }) => on.key).values()].flatMap((group) => {
    const [{ on }] = group;
    const listed = new Set(group.filter(({ name }) => name === LISTED).map(tagIn));
    return entriesOf(aclFrom(group)).map(([tag, bits]) => {
      const letters = formatBits(bits);
      const what = listed.has(tag) ? `${tag}:${letters}` : `${letters.replaceAll("-", "")} of ${tag}`;
      return `${what} on ${nameOf(on)}`;
    });
  });
}
