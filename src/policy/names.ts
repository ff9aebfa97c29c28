/** Names are literal but for `*`. A backslash escapes `*`, a separator, a space or itself, and is otherwise plain. */
import { Fault } from "../engine/fault.ts";
import { type Ref, ref } from "../engine/model.ts";
import type { Dialect, Kind } from "./dialect.ts";
import { suggestion } from "./suggest.ts";

/** The literal texts around each `*`. A plain name has one. */
export type Pattern = readonly [string, ...string[]];

export interface Selector {
  readonly kind: string;
  readonly path: readonly Pattern[];
}

type Naming = Pick<Dialect, "kinds" | "normalize">;

export function literalOf(pattern: Pattern): string | undefined {
  return pattern.length === 1 ? pattern[0] : undefined;
}

export function matches(pattern: Pattern, name: string): boolean {
  const [head] = pattern;
  if (pattern.length === 1) return head === name;
  const tail = pattern.at(-1) ?? "";
  let from = head.length;
  for (const middle of pattern.slice(1, -1)) {
    const found = name.indexOf(middle, from);
    if (found < 0) return false;
    from = found + middle.length;
  }
  return from <= name.length - tail.length && name.startsWith(head) && name.endsWith(tail);
}

/** Whether some name matches both. */
export function intersect(a: Pattern, b: Pattern): boolean {
  if (a.length === 1) return matches(b, a[0]);
  if (b.length === 1) return matches(a, b[0]);
  const [endA = "", endB = ""] = [a.at(-1), b.at(-1)];
  return (a[0].startsWith(b[0]) || b[0].startsWith(a[0])) && (endA.endsWith(endB) || endB.endsWith(endA));
}

export function selects({ kind, path }: Selector, object: Ref): boolean {
  return (
    kind === object.kind &&
    path.length === object.path.length &&
    path.every((pattern, index) => matches(pattern, object.path[index] ?? ""))
  );
}

export function isLiteral({ path }: Selector): boolean {
  return path.every((pattern) => pattern.length === 1);
}

/** The object that a literal selector names. Any `*` stays in it, as a character. */
export function objectOf({ kind, path }: Selector): Ref {
  return ref(kind, ...path.map((pattern) => pattern.join("*")));
}

export function inLowerCase([head, ...rest]: Pattern): Pattern {
  return [head.toLowerCase(), ...rest.map((piece) => piece.toLowerCase())];
}

export function lowerCased({ kind, path }: Selector): Selector {
  return { kind, path: path.map(inLowerCase) };
}

/** Splits at the separators that are not escaped, and leaves the escapes in. */
function split(text: string, separator: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let at = 0; at < text.length; at += 1) {
    if (text[at] === "\\") at += 1;
    else if (text[at] === separator) {
      parts.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...parts, text.slice(start)];
}

function trimmed(text: string): string {
  const bare = text.trim();
  const escapesNext = (/\\*$/.exec(bare)?.[0].length ?? 0) % 2 === 1;
  return escapesNext ? text.trimStart().slice(0, bare.length + 1) : bare;
}

function isSpecial(character: string, separator: string): boolean {
  return character === separator || /[*\\\s]/.test(character);
}

function patternOf(text: string, separator: string): Pattern {
  if (!/[*\\]/.test(text)) return [text];
  const [head = "", ...rest] = split(text, "*").map((piece) =>
    piece.replace(/\\(.)/gs, (pair, next: string) => (isSpecial(next, separator) ? next : pair)),
  );
  return [head, ...rest];
}

export function escaped(name: string, separator: string = ""): string {
  if (!/[*\\]|^\s|\s$/.test(name) && !(separator && name.includes(separator))) return name;
  const characters = [...name];
  const needsEscape = (character: string, at: number): boolean => {
    if (character === "\\") return isSpecial(characters[at + 1] ?? " ", separator);
    const isAtEnd = at === 0 || at === characters.length - 1;
    return isSpecial(character, separator) && (isAtEnd || /\S/.test(character));
  };
  return characters
    .map((character, at) => (needsEscape(character, at) ? `\\${character}` : character))
    .join("");
}

export function parsePrincipal(text: string, dialect: Pick<Dialect, "principal">): Pattern {
  const typed = trimmed(text);
  const name = typed && dialect.principal(typed);
  if (name === "") throw new Fault("A principal's name is empty", "Name it, or remove the item.");
  return patternOf(name, "");
}

function separatorOf({ parts, separator = ".", nests }: Kind): string {
  return parts.length > 1 || nests ? separator : "";
}

/** Reads `{ KIND: NAME }` or `KIND:NAME`. */
export function parseSelector(given: string | Readonly<Record<string, string>>, dialect: Naming): Selector {
  const pairs =
    typeof given === "string" ? [/^([^:]*):?(.*)$/s.exec(given)?.slice(1) ?? []] : Object.entries(given);
  const [[typed = "", name = ""] = []] = pairs;
  if (pairs.length !== 1) {
    throw new Fault(
      pairs.length === 0 ? "The selector is empty" : "The selector names several kinds",
      `Give one kind and its name. The kinds are: ${Object.keys(dialect.kinds).join(", ")}.`,
    );
  }
  const kind = typed.trim().toLowerCase();
  const shape = Object.hasOwn(dialect.kinds, kind) ? dialect.kinds[kind] : undefined;
  if (!shape) {
    const form = typeof given === "string" && !given.includes(":") ? "An object is KIND:NAME. " : "";
    throw new Fault(
      `${JSON.stringify(typed)} is not a kind of object`,
      form + suggestion(kind, Object.keys(dialect.kinds)),
    );
  }
  const separator = separatorOf(shape);
  const parts = split(name, separator).map(trimmed);
  if (shape.parts.length === 0 && /^\*?$/.test(name.trim())) return { kind, path: [] };
  if (shape.nests && parts.length > 1 && parts.at(-1) === "") parts.pop();
  const lacksRoot = shape.rooted && (parts.shift() !== "" || name.trim() === "");
  const fits = shape.nests ? parts.length >= shape.parts.length - 1 : parts.length === shape.parts.length;
  const path = dialect.normalize?.(kind, parts) ?? parts;
  if (lacksRoot || !fits || path.includes("")) {
    const form = (shape.rooted ? separator : "") + shape.parts.join(separator).toUpperCase();
    const escaping = separator && ` A ${separator} within a part is written \\${separator}`;
    throw new Fault(
      `${JSON.stringify(name)} is not the name of a ${kind}`,
      form ? `Write ${kind}: ${form}.${escaping}` : `It has no name. Write just ${kind}.`,
    );
  }
  return { kind, path: path.map((part) => patternOf(part, separator)) };
}

/** The inverse of `parseSelector`, without the kind. */
export function selectorName({ kind, path }: Selector, { kinds }: Naming): string {
  const separator = kinds[kind] ? separatorOf(kinds[kind]) : ".";
  const parts = path.map((pattern) => pattern.map((piece) => escaped(piece, separator)).join("*"));
  return (kinds[kind]?.rooted ? separator : "") + parts.join(separator);
}

export function selectorOf({ kind, path }: Ref): Selector {
  return { kind, path: path.map((part) => [part]) };
}

/** `KIND:NAME`, as commands print it and take it. */
export function selectorText(selector: Selector, dialect: Naming): string {
  const name = selectorName(selector, dialect);
  return name === "" ? selector.kind : `${selector.kind}:${name}`;
}

export function objectText(object: Ref, dialect: Naming): string {
  return selectorText(selectorOf(object), dialect);
}
