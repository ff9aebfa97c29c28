/** A policy's words for paths, entries and permissions. */
import { Fault } from "../../../engine/fault.ts";
import { type Ref, ref } from "../../../engine/model.ts";
import { BITS, formatBits, inScope, OTHER, whoOf } from "../../../platforms/adls/acl/entries.ts";
import { isObjectId } from "../../../platforms/adls/declaration.ts";
import { ancestorsOf, type Location } from "../../../platforms/adls/location.ts";
import type { Options } from "../../dialect.ts";

export const EVERYBODY = "other";
/** An entry's being there at all. By itself it denies, as a user's own entry is final. */
export const NOTHING = formatBits(0);

const WORDS = new Map(Object.entries({ read: "r", write: "w", execute: "x" }));

export function locate({ path: [account = "", filesystem = "", ...names] }: Ref): Location {
  return { account, filesystem, path: names.join("/") };
}

export function objectAt({ account, filesystem, path }: Location): Ref {
  return ref("path", account, filesystem, ...path.split("/").filter(Boolean));
}

export function parentsOf(object: Ref): Ref[] {
  return ancestorsOf(locate(object)).map(objectAt);
}

export function isGrantee(principal: string): boolean {
  return isObjectId(/^(?:user|group):(.*)$/.exec(principal)?.[1] ?? "");
}

export function tagFor(principal: string, { future }: Options): string {
  if (principal === EVERYBODY || isGrantee(principal))
    return inScope(future ? "default" : "access", principal === EVERYBODY ? OTHER : principal);
  throw new Fault(
    `${JSON.stringify(principal)} is not a principal of Data Lake Storage`,
    "Write user:OBJECT_ID, group:OBJECT_ID or other. A service principal is a user, and its object id is not its client id.",
    { at: ["to"] },
  );
}

/** Undefined for the mask, and for the entries of the owner and the owning group. */
export function principalIn(tag: string): string | undefined {
  const { type, id } = whoOf(tag);
  if (type === "other") return EVERYBODY;
  return id ? `${type}:${id}` : undefined;
}

export function bitsOf(privileges: readonly string[]): number {
  const letters = privileges.map((typed) => {
    const word = typed.trim().toLowerCase();
    const text = WORDS.get(word) ?? word;
    if (/^([r-][w-][x-]|(?=.)r?w?x?)$/.test(text)) return text;
    throw new Fault(
      `${JSON.stringify(typed)} is not a permission`,
      "Write read, write or execute, or their letters, as in r-x.",
      { at: ["privileges"] },
    );
  });
  return Object.entries(BITS).reduce(
    (bits, [letter, bit]) => (letters.some((text) => text.includes(letter)) ? bits | bit : bits),
    0,
  );
}

export function lettersOf(bits: number): string[] {
  return [...formatBits(bits).replaceAll("-", "")];
}
