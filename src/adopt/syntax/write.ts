/** HCL to be written: an argument, or a block with what it holds. */
export type Item =
  | { readonly name: string; readonly value: string }
  | { readonly header: string; readonly items: readonly Item[] };

/** Lays items out as `terraform fmt` does, which many pipelines insist on. */
export function written(items: readonly Item[], indent = ""): string {
  const attributes = items.filter((item) => "name" in item);
  const short = attributes.filter(({ value }) => !value.includes("\n"));
  const long = attributes.filter(({ value }) => value.includes("\n"));
  const width = Math.max(0, ...short.map(({ name }) => name.length));
  const paragraphs = [
    short.map(({ name, value }) => `${indent}${name.padEnd(width)} = ${value}\n`).join(""),
    ...long.map(({ name, value }) => `${indent}${name} = ${indented(value, indent)}\n`),
    ...items
      .filter((item) => "header" in item)
      .map(({ header, items: inner }) =>
        inner.length === 0
          ? `${indent}${header} {}\n`
          : `${indent}${header} {\n${written(inner, `${indent}  `)}${indent}}\n`,
      ),
  ];
  return paragraphs.filter(Boolean).join("\n");
}

/** Moves an expression's lines so that the last is at `indent`. In a heredoc that would change the value. */
function indented(value: string, indent: string): string {
  if (value.includes("<<")) return value;
  const last = value.slice(value.lastIndexOf("\n"));
  return value.replaceAll(last.slice(0, last.search(/\S/)), `\n${indent}`);
}
