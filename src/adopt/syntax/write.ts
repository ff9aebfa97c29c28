/** HCL to be written: an argument, or a block with what it holds. */
export type Item =
  | { readonly name: string; readonly value: string }
  | { readonly header: string; readonly items: readonly Item[] };

/** Lays items out as `terraform fmt` does. Expressions stay as they are, since a heredoc's indent is its value. */
export function written(items: readonly Item[], indent = ""): string {
  const attributes = items.filter((item) => "name" in item);
  const [long, short] = [true, false].map((spans) =>
    attributes.filter(({ value }) => value.includes("\n") === spans),
  );
  const width = Math.max(0, ...(short ?? []).map(({ name }) => name.length));
  const lines = [
    ...(short ?? []).map(({ name, value }) => `${indent}${name.padEnd(width)} = ${value}\n`),
    ...(long ?? []).map(({ name, value }) => `\n${indent}${name} = ${value}\n`),
  ];
  const blocks = items
    .filter((item) => "header" in item)
    .map(({ header, items: inner }) =>
      inner.length === 0
        ? `${indent}${header} {}\n`
        : `${indent}${header} {\n${written(inner, `${indent}  `)}${indent}}\n`,
    );
  return [lines.join("").replace(/^\n/, ""), ...blocks].filter(Boolean).join("\n");
}
