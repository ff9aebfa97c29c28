import type { Block, Body, Expression } from "./body.ts";
import { grammar, runtime } from "./grammar.ts";
import { Language, type Node, Parser } from "./tree-sitter.cjs";

export interface Hcl {
  /** Throws a SyntaxError that gives the line. */
  parse(text: string): Body;
  /** The HCL for a template as JSON holds it, where quotes and line breaks stand unescaped. */
  quote(template: string): string;
}

/** The parts of a template that are code, between `${` or `%{` and `}`. */
const CODE = [
  "template_interpolation",
  "template_for_start",
  "template_for_end",
  "template_if_intro",
  "template_else_intro",
  "template_if_end",
];

export async function loadHcl(): Promise<Hcl> {
  await Parser.init({ wasmBinary: runtime });
  const parser = new Parser().setLanguage(await Language.load(grammar));

  function read<T>(text: string, use: (root: Node) => T): T {
    const tree = parser.parse(text);
    if (!tree) throw new Error("The HCL parser gave up.");
    try {
      if (tree.rootNode.hasError) throw new SyntaxError(`Line ${errorLine(tree.rootNode)} is not valid HCL`);
      return use(tree.rootNode);
    } finally {
      tree.delete();
    }
  }

  return {
    parse(text) {
      // HCL ends a line at LF alone, so one comment would swallow all that follows it.
      if (text.trim().includes("\r") && !text.trim().includes("\n"))
        throw new SyntaxError("Its lines end in CR alone. Save it with LF or CRLF");
      return read(`${text}\n`, bodyOf);
    },
    quote(template) {
      if (!/[$%]\{/.test(template)) return `"${escaped(template)}"`;
      // A heredoc has no escapes either. Its marker must be one that the template does not hold.
      const marker = "E".repeat(template.length + 1);
      const opening = `x = <<${marker}\n`;
      return read(`${opening}${template}\n${marker}\n`, (root) => {
        let [quoted, done] = ["", 0];
        for (const { startIndex, endIndex } of root.descendantsOfType(CODE)) {
          const [start, end] = [startIndex - opening.length, endIndex - opening.length];
          if (start < done) continue;
          quoted += escaped(template.slice(done, start)) + template.slice(start, end);
          done = end;
        }
        return `"${quoted}${escaped(template.slice(done))}"`;
      });
    },
  };
}

function escaped(text: string): string {
  const named: Record<string, string> = { "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\" };
  return text.replace(
    /["\\\p{Cc}]/gu,
    (char) => named[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function errorLine(node: Node): number {
  const inner = node.children.find((child) => child.hasError);
  return inner ? errorLine(inner) : node.startPosition.row + 1;
}

function childrenOf(node: Node | undefined, ...types: readonly string[]): Node[] {
  return node?.namedChildren.filter(({ type }) => types.includes(type)) ?? [];
}

function bodyOf(parent: Node): Body {
  const names = new Set<string>();
  const attributes = new Map<string, Expression>();
  const blocks: (Block & { readonly type: string })[] = [];
  for (const member of childrenOf(childrenOf(parent, "body")[0], "attribute", "block")) {
    const [name = "", ...labels] = childrenOf(member, "identifier", "string_lit").map(({ text }) =>
      bare(text),
    );
    const [value] = childrenOf(member, "expression");
    names.add(name);
    if (value) attributes.set(name, expressionOf(value));
    else blocks.push({ type: name, labels, body: bodyOf(member) });
  }
  return {
    names: [...names],
    attribute: (name) => attributes.get(name),
    blocks: (type) => blocks.filter((block) => block.type === type),
  };
}

function expressionOf(node: Node): Expression {
  // A heredoc's line ends are part of its value. Anywhere else they are layout.
  const text = node.text.includes("<<") ? node.text : node.text.replaceAll("\r\n", "\n");
  const plain = { text, bare: bare(text), literal: literalOf(text) };
  const [collection] = childrenOf(childrenOf(node, "collection_value")[0], "tuple", "object");
  if (!collection) return plain;
  if (collection.type === "tuple") {
    return { ...plain, items: childrenOf(collection, "expression").map(expressionOf) };
  }
  const entries = childrenOf(collection, "object_elem").flatMap((element): [string, Expression][] => {
    const [key, value] = childrenOf(element, "expression");
    return key && value ? [[bare(key.text), expressionOf(value)]] : [];
  });
  return { ...plain, entries: new Map(entries) };
}

function bare(text: string): string {
  return String(literalOf(text) ?? text);
}

/** The literals that matter here (names, addresses, switches) are spelled as in JSON. */
function literalOf(text: string): Expression["literal"] {
  if (/^[[{]|[$%]\{/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
