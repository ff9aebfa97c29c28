/** Holds what a user wrote for the vendor against our schema for it. */
import { type Attribute, isBlock, type Schema } from "../schema/schema.ts";
import type { Body, Expression } from "./syntax/body.ts";
import type { Item } from "./syntax/write.ts";

export interface Translation {
  readonly items: readonly Item[];
  /** What we do not support. With any, the block stays with the vendor: leaving it out would change the meaning. */
  readonly problems: readonly string[];
  /** The sensitive arguments whose value is written out, and so would be copied. */
  readonly secrets: readonly string[];
}

export interface Rules {
  readonly schema: Schema;
  /** Whether to leave out, without a word, an argument that the schema lacks. It is given the dotted path. */
  ignores(path: string): boolean;
}

const NOTHING: Translation = { items: [], problems: [], secrets: [] };

export function translate(body: Body, rules: Rules, prefix = ""): Translation {
  const statics = body.names.filter((name) => name !== "dynamic");
  return joined([
    ...statics.map((name) => translateMember(name, body, rules, prefix)),
    ...body.blocks("dynamic", 1).map(({ labels: [name = ""], body: inner }) => {
      const member = rules.schema[name];
      if (!member || !isBlock(member)) return unknown(prefix + name, rules);
      const within = { ...rules, schema: member.members };
      const content = inner
        .blocks("content")
        .map((block) => wrapped("content", translate(block.body, within, `${prefix}${name}.`)));
      const loop = {
        ...NOTHING,
        items: [...copied(inner, "for_each"), ...copied(inner, "iterator", "bare")],
      };
      return wrapped(`dynamic "${name}"`, joined([loop, ...content]));
    }),
  ]);
}

/** The argument, if it is there. */
export function copied(body: Body, name: string, form: "text" | "bare" = "text"): Item[] {
  const expression = body.attribute(name);
  return expression ? [{ name, value: expression[form] }] : [];
}

function translateMember(name: string, body: Body, rules: Rules, prefix: string): Translation {
  const path = prefix + name;
  const member = Object.hasOwn(rules.schema, name) ? rules.schema[name] : undefined;
  if (!member) return body.attribute(name)?.literal === null ? NOTHING : unknown(path, rules);
  const refusal = { ...NOTHING, problems: [`${path} is not supported. ${member.unsupported}`] };
  if (isBlock(member)) {
    if (member.unsupported) return refusal;
    const within = { ...rules, schema: member.members };
    return joined(body.blocks(name).map((block) => wrapped(name, translate(block.body, within, `${path}.`))));
  }
  const expression = body.attribute(name);
  if (!expression) return NOTHING;
  if (member.unsupported && isSurelySet(expression, member)) return refusal;
  const secrets = member.sensitive && expression.literal ? [path] : [];
  return { ...NOTHING, items: copied(body, name), secrets };
}

/** What a variable holds is for the provider to judge, when it plans. */
function isSurelySet({ literal }: Expression, member: Attribute): boolean {
  return literal !== undefined && literal !== null && String(literal) !== String(member.default);
}

function unknown(path: string, rules: Rules): Translation {
  return rules.ignores(path) ? NOTHING : { ...NOTHING, problems: [`Grantwise has no argument ${path}.`] };
}

function wrapped(header: string, inner: Translation): Translation {
  return { ...inner, items: [{ header, items: inner.items }] };
}

function joined(parts: readonly Translation[]): Translation {
  return {
    items: parts.flatMap(({ items }) => items),
    problems: parts.flatMap(({ problems }) => problems),
    secrets: parts.flatMap(({ secrets }) => secrets),
  };
}
