import { sortedUnique } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";

export const ALL = "ALL_PRIVILEGES";
export const BROWSE = "BROWSE";
export const MANAGE = "MANAGE";
export const READ_METADATA = "READ_METADATA";
export const USE_CATALOG = "USE_CATALOG";
export const USE_SCHEMA = "USE_SCHEMA";

const BEYOND_ALL = new Set([MANAGE, READ_METADATA, "EXTERNAL_USE_SCHEMA", "EXTERNAL_USE_LOCATION"]);

/** ALL_PRIVILEGES is stored as one item. It gives these, and revoking it takes them even where they are named. */
export function isImpliedByAll(privilege: string): boolean {
  return !BEYOND_ALL.has(privilege);
}

/** As the server stores it. The SQL manual has spaces where the API has underscores. */
export function canonicalPrivilege(text: string): string {
  return text
    .trim()
    .toUpperCase()
    .replace(/[\s_]+/g, "_");
}

/** Any word passes, since the vendor adds privileges faster than its own SDKs learn of them. */
export function parsePrivileges(texts: readonly string[]): string[] {
  return sortedUnique(
    texts.map((text) => {
      const privilege = canonicalPrivilege(text);
      if (/^[A-Z][A-Z0-9_]*$/.test(privilege)) return privilege;
      throw new Fault(
        `${JSON.stringify(text)} is not the name of a privilege`,
        'List each privilege on its own, as in ["USE_CATALOG", "SELECT"].',
        { at: ["grants"] },
      );
    }),
  );
}
