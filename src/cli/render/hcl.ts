import { isDeepStrictEqual } from "node:util";
import { instancesOf } from "../../schema/complete.ts";
import { isBlock, type Schema } from "../../schema/schema.ts";
import { isList, isValues, type Value, type Values } from "../../schema/value.ts";
import { forHcl } from "./escape.ts";

export interface Imported {
  readonly type: string;
  readonly id: string;
  readonly schema: Schema;
  readonly state: Values;
}

/** Resources with their import blocks, laid out as `terraform fmt` would. */
export function resourcesHcl(resources: readonly Imported[]): string[] {
  const taken = new Map<string, number>();
  return resources.flatMap(({ type, id, schema, state }) => {
    const stem = id
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "_")
      .replace(/^_|_$/g, "")
      .replace(/^(?![a-z])/, "_");
    const count = (taken.get(type + stem) ?? 0) + 1;
    taken.set(type + stem, count);
    // A stem has no dash, so no other stem can come to the same label.
    const label = count === 1 ? stem : `${stem}-${count}`;
    return [
      ...block(
        "import",
        assignments([
          ["to", `${type}.${label}`],
          ["id", forHcl(id)],
        ]),
      ),
      "",
      ...block(`resource "${type}" "${label}"`, body(schema, state, [["provider", "grantwise"]])),
      "",
    ];
  });
}

type Pair = readonly [string, string];

function block(head: string, lines: readonly string[]): string[] {
  return [`${head} {`, ...lines.map((line) => `  ${line}`), "}"];
}

function assignments(pairs: readonly Pair[]): string[] {
  const width = Math.max(...pairs.map(([name]) => name.length));
  return pairs.map(([name, value]) => `${name.padEnd(width)} = ${value}`);
}

/** Secrets and defaults are left out. So is what the server chooses, unless it says which resource this is. */
function body(schema: Schema, values: Values, first: readonly Pair[] = []): string[] {
  const pairs = [...first];
  const blocks: string[] = [];
  for (const [name, member] of Object.entries(schema)) {
    const value = values[name] ?? null;
    if (isBlock(member)) {
      blocks.push(...instancesOf(value).flatMap((instance) => block(name, body(member.members, instance))));
    } else if (
      value !== null &&
      !isDeepStrictEqual(value, member.default) &&
      !member.sensitive &&
      (!member.computed || member.identifies)
    ) {
      pairs.push([name, expression(value)]);
    }
  }
  return [...assignments(pairs), ...blocks];
}

function expression(value: Value): string {
  if (typeof value === "string") return forHcl(value);
  if (isList(value)) return `[${value.map(expression).join(", ")}]`;
  if (!isValues(value)) return String(value);
  return `{ ${Object.entries(value)
    .map(([key, item]) => `${forHcl(key)} = ${expression(item)}`)
    .join(", ")} }`;
}
