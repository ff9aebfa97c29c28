/** A privilege may name columns or a tag's values: `SELECT(id, name)`, `SELECT EXCEPT(age)`, `ASSOCIATE(*)`. */
import { groupBy } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import { permissionName } from "../../../platforms/lakeformation/privileges.ts";
import {
  EVERYTHING,
  isEverything,
  type Selection,
  union,
} from "../../../platforms/lakeformation/selection.ts";
import { quoted, WORD, wordsIn } from "./quoting.ts";

export interface Privilege {
  readonly name: string;
  readonly over: Selection;
}

const PRIVILEGE = new RegExp(String.raw`([\w\s]+)(?:\((${WORD}(?:,${WORD})*)\)\s*)?(?:,|$)`, "gy");

/** They are read as one text, as YAML cuts `[SELECT(a, b)]` at its comma. */
export function parsePrivileges(typed: readonly string[]): Privilege[] {
  const text = typed.join(",");
  const found = [...text.matchAll(PRIVILEGE)];
  const rest = text.slice(found.reduce((length, [match]) => length + match.length, 0));
  if (rest !== "" || found.length === 0) {
    throw new Fault(
      `${JSON.stringify(rest)} is no privilege`,
      "Write SELECT, SELECT(id, name) or SELECT EXCEPT(age), or on a tag ASSOCIATE(value).",
      { at: ["grants"] },
    );
  }
  return found.map(([, words = "", list]) => {
    const name = permissionName(words);
    if (list === undefined) return { name, over: EVERYTHING };
    return {
      name: name.replace(/_EXCEPT$/, ""),
      over: { except: name.endsWith("_EXCEPT"), names: wordsIn(list) },
    };
  });
}

export function privilegeText({ name, over }: Privilege): string {
  return isEverything(over)
    ? name
    : `${name}${over.except ? " EXCEPT" : ""}(${over.names.map(quoted).join(", ")})`;
}

export function merged(privileges: readonly Privilege[]): Privilege[] {
  return [...groupBy(privileges, ({ name }) => name)].map(([name, alike]) => ({
    name,
    over: union(alike.map(({ over }) => over)),
  }));
}
