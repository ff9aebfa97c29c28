import { Fault } from "../../engine/fault.ts";
import { type Acl, entriesOf, parseBits, tagOf, type Who } from "./acl/entries.ts";
import { completed, MOST_ENTRIES, overflowOf } from "./acl/rules.ts";
import type { Location } from "./location.ts";

export interface Declaration {
  /** `acl` borrows a path that exists. `traverse` is an ancestor's share of another declaration. */
  readonly kind: "filesystem" | "directory" | "acl" | "traverse";
  readonly at: Location;
  /** The account's Resource Manager id. Without it, the account is looked for by name. */
  readonly accountId?: string;
  /** Without it, the ACL is left alone. */
  readonly entries?: Acl;
  /** It owns the whole ACL, and not only the entries that it names. */
  readonly whole?: boolean;
  /** Its entries may give more than it names. */
  readonly atLeast?: boolean;
  /** It repeats what is declared for a directory above, which answers for the way there. */
  readonly inTree?: boolean;
  /** What the access base entries are where `entries` leaves them out. Without it, they are as found. */
  readonly base?: Acl;
  readonly owner?: string;
  readonly group?: string;
  /** A filesystem's, as `formatProperties` gives them. */
  readonly properties?: string;
  readonly encryptionScope?: string;
  /** How the entries reach what is below: beside those that are there, or in their place. */
  readonly recursive?: "modify" | "set";
  /** What is below may differ, whatever a sample of it shows. */
  readonly unfinished?: boolean;
  readonly traverse?: boolean;
}

export interface WrittenEntry extends Omit<Who, "id"> {
  readonly id: string | null;
  readonly permissions: string;
}

export const SUPERUSER = "$superuser";
/** What the service reports where no encryption scope was chosen. */
export const ACCOUNT_KEY_SCOPE = "$account-encryption-key";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export function canonicalId(text: string | null): string {
  return (text ?? "").trim().toLowerCase();
}

export function isObjectId(id: string): boolean {
  return UUID.test(id);
}

/** The service takes any UUID, and replies with object ids, so a name could never be seen to have taken. */
export function checkObjectId(text: string | null, argument: string): void {
  const id = canonicalId(text);
  if (id === "" || isObjectId(id) || (id === SUPERUSER && argument !== "ace")) return;
  throw new Fault(
    `${JSON.stringify(text)} is not an object id`,
    "Give the UUID of the user, group or service principal. For an application, that is not its client id.",
    { at: [argument] },
  );
}

function invalid(summary: string, detail: string): Fault {
  return new Fault(summary, detail, { at: ["grants"] });
}

/** Refuses whatever the service would, since a refused write may have been stored in part. */
export function aclOf(written: readonly WrittenEntry[]): Acl {
  const acl: Record<string, number> = {};
  for (const { scope, type, id: givenId, permissions } of written) {
    const id = canonicalId(givenId);
    const tag = tagOf({ scope, type, id });
    const bits = permissions.trim().toLowerCase();
    if (id && (type === "mask" || type === "other")) {
      throw invalid(
        `An entry of type ${type} cannot have an id`,
        `Remove ${id}, or make it a user or a group.`,
      );
    }
    if (!/^[r-][w-][x-]$/.test(bits)) {
      throw invalid(
        `${JSON.stringify(permissions)} is not a permission`,
        `Give ${tag} three characters, such as rwx, r-x or ---.`,
      );
    }
    if (tag in acl)
      throw invalid(`The entry ${tag} is declared twice`, "Keep one, with all of its permissions.");
    acl[tag] = parseBits(bits);
  }
  checkSize(completed(acl, {}));
  return Object.fromEntries(entriesOf(acl));
}

export function checkSize(complete: Acl): void {
  const overflow = overflowOf(complete);
  if (!overflow) return;
  throw invalid(
    `The ${overflow.scope} ACL would have ${overflow.count} entries`,
    `The limit is ${MOST_ENTRIES}. It counts user::, group::, other:: and the mask, which leaves ${MOST_ENTRIES - 4} named entries. Grant to groups.`,
  );
}

/** As in `x-ms-properties`, in a fixed order. */
export function formatProperties(properties: Readonly<Record<string, string>>): string {
  return Object.entries(properties)
    .map(([name, value]) => `${name}=${value}`)
    .sort()
    .join(",");
}

export function parseProperties(text: string): Record<string, string> {
  const pairs = text.split(",").map((pair) => /^([^=]+)=(.*)$/.exec(pair.trim()));
  return Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1], pair[2]]] : [])));
}

export function checkProperties(properties: Readonly<Record<string, string>>): void {
  for (const [name, value] of Object.entries(properties)) {
    if (/^[a-z_][a-z0-9_]*$/.test(name) && /^[A-Za-z0-9+/]*={0,2}$/.test(value) && value.length % 4 === 0)
      continue;
    throw new Fault(
      `The property ${JSON.stringify(name)} is not valid`,
      "Name it with lower-case letters, digits and underscores, and give its value through base64encode().",
      { at: ["properties"] },
    );
  }
}
