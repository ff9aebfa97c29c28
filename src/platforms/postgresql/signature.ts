import { splitList, unquoteName } from "./names.ts";

/** The types that SQL's grammar spells in words of its own, by their names in `pg_type`. */
const KEYWORD_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^int(eger)?$/, "int4"],
  [/^smallint$/, "int2"],
  [/^bigint$/, "int8"],
  [/^real$/, "float4"],
  [/^(float|double precision)$/, "float8"],
  [/^dec(imal)?$/, "numeric"],
  [/^boolean$/, "bool"],
  [/^((national )?char(acter)?|nchar)$/, "bpchar"],
  [/^((national )?char(acter)?|nchar) varying$/, "varchar"],
  [/^bit varying$/, "varbit"],
  [/^(time|timestamp) without time zone$/, "$1"],
  [/^(time|timestamp) with time zone$/, "$1tz"],
  [/^interval( (year|month|day|hour|minute|second|to))+$/, "interval"],
];

interface Type {
  readonly schema: string | undefined;
  readonly name: string;
  readonly isArray: boolean;
}

export interface Signature {
  readonly name: string;
  /** Without the parentheses. Left out, any overload is meant. */
  readonly args?: string;
}

export function isRoutine(type: string): boolean {
  return type === "function" || type === "procedure" || type === "routine";
}

/** The arguments are in the last parentheses, as a name may have some too. Unbalanced ones match no overload. */
export function parseSignature(text: string): Signature {
  const [, name, args] =
    /^(.*?)\s*\(((?:"[^"]*"|\([^()]*\)|[^()"])*)\)\s*$/s.exec(text) ??
    /^(.*?)\s*\((.*)\)\s*$/s.exec(text) ??
    [];
  return name === undefined ? { name: text } : { name, args };
}

/** Whether arguments as a person writes them, with any aliases, modes and names, are the server's input types. */
export function sameArguments(written: string, stored: string): boolean {
  const inputs = splitList(written)
    .map(wordsOf)
    .filter((words) => !words.some((word) => word === "out"))
    .map((words) => words.filter((word) => !/^(in|inout|variadic)$/.test(word)));
  const types = splitList(stored).map((text) => typeOf(wordsOf(text)));
  // The first word may be the argument's name.
  const fits = (words: string[], index: number): boolean =>
    [words, words.slice(1)].some((candidate) => sameType(typeOf(candidate), types[index]));
  return inputs.length === types.length && inputs.every(fits);
}

/** A modifier such as `(99)` is no part of a routine's identity, but a small precision makes a float real. */
function wordsOf(text: string): string[] {
  const tokens = text
    .replace(/\bfloat\s*\(\s*(1?\d|2[0-4])\s*\)/i, "real")
    .matchAll(/(?:"[^"]*")+|\([^)]*\)|\[[^\]]*\]|\.|[^\s."([]+/g);
  return [...tokens]
    .map(([token]) => (token.startsWith('"') ? token : unquoteName(token)))
    .filter((token) => !token.startsWith("("));
}

function typeOf(words: readonly string[]): Type | undefined {
  const bare = words.filter((word) => word !== "array" && !word.startsWith("["));
  const isArray = bare.length < words.length;
  const text = bare.join(" ");
  const [pattern, alias = ""] = KEYWORD_TYPES.find(([keyword]) => keyword.test(text)) ?? [];
  if (pattern) return { schema: "pg_catalog", name: text.replace(pattern, alias), isArray };
  const [first = "", dot, last = ""] = bare.map(unquoteName);
  if (bare.length === 1) return { schema: undefined, name: first, isArray };
  return bare.length === 3 && dot === "." ? { schema: first, name: last, isArray } : undefined;
}

/** The server qualifies every type outside `pg_catalog`. A person need not. */
function sameType(written: Type | undefined, stored: Type | undefined): boolean {
  if (!written || !stored || written.name !== stored.name || written.isArray !== stored.isArray) return false;
  return written.schema === undefined || written.schema === (stored.schema ?? "pg_catalog");
}
