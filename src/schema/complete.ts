import { Fault } from "../engine/fault.ts";
import { type Attribute, type Block, isBlock, type Schema, type ValuesOf } from "./schema.ts";
import { isList, isValues, type Value, type Values } from "./value.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * Gives every member a value: the given one, else the environment's, else its default. A value that is given
 * never falls back, even if it is empty. Names that the schema lacks are dropped.
 */
export function complete(schema: Schema, given: Values, env: Environment = {}): Values {
  return mapMembers(schema, (member, name) => {
    const value = given[name] ?? null;
    if (isBlock(member)) return mapBlock(member, value, (values) => complete(member.members, values, env));
    return value ?? fromEnvironment(member, name, env) ?? member.default ?? null;
  });
}

/** The one place where values take their schema's type. They must be known, and valid. */
export function typed<S extends Schema>(schema: S, values: Values, env?: Environment): ValuesOf<S> {
  return complete(schema, values, env) as ValuesOf<S>;
}

export function mapMembers(schema: Schema, map: (member: Attribute | Block, name: string) => Value): Values {
  const values: Record<string, Value> = {};
  for (const [name, member] of Object.entries(schema)) values[name] = map(member, name);
  return values;
}

/** Maps each instance of a block, whatever its nesting. What is unknown stays so. */
export function mapBlock(block: Block, value: Value, map: (values: Values, index: number) => Values): Value {
  if (isList(value)) return value.map((item, index) => (isValues(item) ? map(item, index) : item));
  if (isValues(value)) return map(value, 0);
  return value ?? (block.nesting === "single" ? null : []);
}

export function instancesOf(value: Value | undefined): Values[] {
  if (isList(value)) return value.filter(isValues);
  return isValues(value) ? [value] : [];
}

function fromEnvironment({ type, env: names = [] }: Attribute, name: string, env: Environment): Value {
  const variable = names.find((candidate) => env[candidate]);
  const text = variable && env[variable];
  if (!text) return null;
  const invalid = (expected: string): Fault =>
    new Fault(`${variable} is not ${expected}`, `It stands in for ${name}. Correct it, or unset it.`, {
      at: [name],
    });
  switch (type) {
    case "number":
      if (text.trim() === "" || Number.isNaN(Number(text))) throw invalid("a number");
      return Number(text);
    case "bool":
      if (!/^\s*(1|t|true|0|f|false)\s*$/i.test(text)) throw invalid("true or false");
      return /^\s*[1t]/i.test(text);
    case "set(string)":
    case "list(string)":
      return text.split(/[;,]/).map((item) => item.trim());
    default:
      return text;
  }
}
