import { sortedUnique } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";

const LONGEST_BYTES = 63;

/** No role can have this name, and even in quotes the server takes it for PUBLIC. */
export const PUBLIC = "public";

/** Refuses a name that the server would cut short, as a grant would then be for something else. */
export function checkedName(name: string, argument: string): string {
  const bytes = Buffer.byteLength(name);
  const problems: [boolean, string][] = [
    [name === "", "It is empty."],
    [
      bytes > LONGEST_BYTES,
      `It has ${bytes} bytes, and the server would cut it to ${LONGEST_BYTES}. Shorten it.`,
    ],
    [name.includes("\0"), "The server cannot store a NUL."],
  ];
  const [, problem] = problems.find(([found]) => found) ?? [];
  if (problem) throw new Fault(`${JSON.stringify(name)} is not a valid name`, problem, { at: [argument] });
  return name;
}

export function checkedNames(names: readonly string[], argument: string): string[] {
  return sortedUnique(names.map((name) => checkedName(name, argument)));
}

/** For where PUBLIC cannot stand: it is not created, has no members, and is a member of nothing. */
export function checkedRole(name: string, argument: string): string {
  if (name !== PUBLIC) return checkedName(name, argument);
  throw new Fault("PUBLIC is not a role", "It can only be granted privileges. Name a role.", {
    at: [argument],
  });
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** An identifier as SQL reads it: exactly what is in quotes, and otherwise in lower case. */
export function unquoteName(text: string): string {
  if (text.startsWith('"')) return text.slice(1, -1).replaceAll('""', '"');
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** Any other kind of space is, to the server, part of a name. */
const AROUND = /^[ \t\r\n]+|(?<![ \t\r\n])[ \t\r\n]+$/g;

/** Splits at the commas that are outside quotes and parentheses. */
export function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/"[^"]*"|./gs)) {
    depth += Number(token === "(") - Number(token === ")");
    if (token === "," && depth === 0) items.push("");
    else items[items.length - 1] += token;
  }
  return text.replace(AROUND, "") === "" ? [] : items.map((item) => item.replace(AROUND, ""));
}

/** A sentence on the names that differ from `name` only in letter case or spaces, if there are any. */
export function nearMisses(name: string, known: Iterable<string>): string {
  const folded = (text: string): string => text.trim().toLowerCase();
  const near = [...known].filter((other) => other !== name && folded(other) === folded(name));
  return near.length > 0
    ? ` Letter case and spaces count, and the server has ${near.map(quoteName).join(", ")}.`
    : "";
}
