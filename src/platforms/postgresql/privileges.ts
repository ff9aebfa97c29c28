import { sortedUnique } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import type { DefaultType, ObjectType } from "./declaration.ts";

export const ALL = "ALL";

/** How an ACL spells each privilege. */
export const LETTERS: Readonly<Record<string, string>> = {
  SELECT: "r",
  INSERT: "a",
  UPDATE: "w",
  DELETE: "d",
  TRUNCATE: "D",
  REFERENCES: "x",
  TRIGGER: "t",
  MAINTAIN: "m",
  EXECUTE: "X",
  USAGE: "U",
  CREATE: "C",
  CONNECT: "c",
  TEMPORARY: "T",
};

const BY_TYPE: Readonly<Record<string, readonly string[]>> = {
  database: ["CONNECT", "CREATE", "TEMPORARY"],
  schema: ["CREATE", "USAGE"],
  table: ["SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "MAINTAIN"],
  column: ["SELECT", "INSERT", "UPDATE", "REFERENCES"],
  sequence: ["SELECT", "UPDATE", "USAGE"],
  function: ["EXECUTE"],
  procedure: ["EXECUTE"],
  routine: ["EXECUTE"],
  type: ["USAGE"],
  foreign_data_wrapper: ["USAGE"],
  foreign_server: ["USAGE"],
} satisfies Record<ObjectType | DefaultType, readonly string[]>;

/** What PUBLIC holds on an object whose ACL was never written. */
export const PUBLIC_BY_DEFAULT: Readonly<Record<string, readonly string[]>> = {
  database: ["CONNECT", "TEMPORARY"],
  routine: ["EXECUTE"],
  type: ["USAGE"],
};

/** The major version that introduced a privilege. */
export const SINCE: Readonly<Record<string, number>> = { MAINTAIN: 17 };

const ALIASES: Readonly<Record<string, string>> = { TEMP: "TEMPORARY", "ALL PRIVILEGES": ALL };

/** What ALL stands for. */
export function allPrivileges(type: string, version: number): string[] {
  return (BY_TYPE[type] ?? []).filter((name) => version >= (SINCE[name] ?? 0));
}

export function canonicalPrivilege(text: string): string {
  const spelt = text.trim().toUpperCase().replace(/\s+/g, " ");
  return ALIASES[spelt] ?? spelt;
}

export function parsePrivileges(texts: readonly string[], type: ObjectType | DefaultType): string[] {
  const known = [...(BY_TYPE[type] ?? []), ALL];
  return sortedUnique(
    texts.map((text) => {
      const name = canonicalPrivilege(text);
      if (known.includes(name)) return name;
      throw new Fault(
        `${JSON.stringify(text)} is no privilege of a ${type.replaceAll("_", " ")}`,
        `List any of these, one to an item: ${known.join(", ")}.`,
        { at: ["privileges"] },
      );
    }),
  );
}
