/** Terraform's JSON syntax, in which a string is a template and the key `//` is a comment. */
import { isLosslessNumber, parse } from "lossless-json";
import type { Block, Body, Expression } from "./body.ts";
import type { Hcl } from "./hcl.ts";

export function parseJson(text: string, hcl: Hcl): Body {
  // Terraform adds up repeated keys, as it does the elements of an array.
  const onDuplicateKey = ({ oldValue, newValue }: { oldValue: unknown; newValue: unknown }): unknown =>
    [oldValue, newValue].flat();
  return bodyOf(parse(text, null, { onDuplicateKey }), hcl);
}

function entriesOf(value: unknown): [string, unknown][] {
  if (Array.isArray(value)) return value.flatMap(entriesOf);
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

function bodyOf(value: unknown, hcl: Hcl): Body {
  const entries = entriesOf(value).filter(([name]) => name !== "//");
  const named = (name: string): unknown[] => entries.filter(([key]) => key === name).map(([, held]) => held);

  function blocksOf(held: unknown, labels: readonly string[], labelCount: number): Block[] {
    if (labels.length < labelCount) {
      return entriesOf(held).flatMap(([label, inner]) => blocksOf(inner, [...labels, label], labelCount));
    }
    return [held ?? []].flat().map((one) => ({ labels, body: bodyOf(one, hcl) }));
  }

  return {
    names: [...new Set(entries.map(([name]) => name))],
    attribute: (name) => named(name).map((held) => expressionOf(held, hcl))[0],
    blocks: (type, labelCount = 0) => named(type).flatMap((held) => blocksOf(held, [], labelCount)),
  };
}

function expressionOf(value: unknown, hcl: Hcl): Expression {
  const written = (text: string): Expression => ({ text, bare: text });
  if (typeof value === "string") {
    return { text: hcl.quote(value), bare: value, literal: /[$%]\{/.test(value) ? undefined : value };
  }
  if (value === null || typeof value === "boolean") return { ...written(String(value)), literal: value };
  if (isLosslessNumber(value)) return { ...written(value.value), literal: Number(value.value) };
  if (Array.isArray(value)) {
    const items = value.map((item) => expressionOf(item, hcl));
    return { ...written(`[${items.map(({ text }) => text).join(", ")}]`), items };
  }
  const entries = new Map(entriesOf(value).map(([key, held]) => [key, expressionOf(held, hcl)]));
  const pairs = [...entries].map(([key, { text }]) => `${hcl.quote(key)} = ${text}`);
  return { ...written(`{ ${pairs.join(", ")} }`), entries };
}
