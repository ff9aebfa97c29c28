import { posix } from "node:path";
import { groupBy } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import { nameOf } from "./describe.ts";
import { group, isBuiltIn, login, typeOf } from "./model.ts";
import { type ObjectType, OWNER, type Segment } from "./object-types.ts";

/** An object by its id, or by a path that is looked up unless the id is known too. */
export type Target = { readonly segment: Segment } & (
  | { readonly id: string; readonly path?: string }
  | { readonly id?: undefined; readonly path: string }
);

export interface Entry {
  readonly kind: "user" | "group" | "service-principal";
  readonly name: string;
  readonly level: string;
}

/** The direct permissions of one object. Make one with `declarePermissions`. */
export interface Declaration {
  readonly target: Target;
  /** One for each principal. */
  readonly entries: readonly Entry[];
  /** It owns every principal's entry, and not only the entries of those that it names. */
  readonly authoritative: boolean;
  readonly workspaceId?: string;
  /** It was last applied by a tool that gives its caller CAN_MANAGE without recording that. */
  readonly adopted?: boolean;
  /**
   * It is one of many that add up, and what is revoked is decided apart from them. So it owns nothing and
   * lowers no level, and it wants a level even for the owner, whom another may replace.
   */
  readonly joint?: boolean;
  /** It is refused where its level would replace one that it does not include. */
  readonly additive?: boolean;
  /** Being denied the list is reported as not having seen it, and is no error. */
  readonly optional?: boolean;
}

export const SHARED = "/Shared";

export function declarePermissions(given: Declaration): Declaration {
  const target = canonicalTarget(given.target);
  const type = typeOf(target);
  const spelt = given.entries.map((entry) => canonicalEntry(type, entry));
  const entries = [...groupBy(spelt, (entry) => principalOf(entry).key)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, own]) => {
      const levels = own.map(({ level }) => level);
      return { ...own[0], level: strongest(type, principalOf(own[0]), levels) };
    });

  if (entries.some((entry) => isBuiltIn({ id: "", ...target }, { to: principalOf(entry) }))) {
    throw invalid(
      "The permissions of admins cannot be declared",
      "They manage every object. Remove the entry.",
    );
  }
  const owners = entries.filter(({ level }) => level === OWNER);
  if (owners.length > 1 || owners[0]?.kind === "group") throw rivalOwnersFault(owners.map(principalOf));
  return { ...given, target, entries };
}

export function rivalOwnersFault(owners: readonly Ref[]): Fault {
  const named = owners.map(nameOf).join(" and ");
  return invalid("An owner is one user or service principal", `${OWNER} is given to ${named}.`);
}

export function principalOf({ kind, name }: Entry): Ref {
  return kind === "group" ? group(name) : login(name);
}

export function canonicalLevel({ aliases }: ObjectType, text: string): string {
  const level = text.trim().toUpperCase().replace(/\s+/g, "_");
  return aliases?.[level] ?? level;
}

/** For what is to be granted. What the server already holds may have a level that is newer than our table. */
export function levelFault(segment: Segment, text: string): Fault | undefined {
  const type = typeOf({ segment });
  if (type.levels.includes(canonicalLevel(type, text))) return undefined;
  return invalid(
    `${JSON.stringify(text)} is no permission level of ${segment}`,
    `Use one of: ${type.levels.join(", ")}.`,
  );
}

export function sharedFault(): Fault {
  return new Fault(
    `The permissions of ${SHARED} cannot be changed`,
    `Databricks lets every user manage it and all that is in it. Use a folder outside ${SHARED}.`,
    { at: ["subject"] },
  );
}

function canonicalTarget({ segment, id, path }: Target): Target {
  if (path === undefined) return { segment, id: canonicalId(segment, id ?? "") };
  if (!path.startsWith("/")) {
    throw new Fault(`${JSON.stringify(path)} is no workspace path`, "Start it with a slash.", {
      at: ["subject"],
    });
  }
  // `/Workspace/a` is another spelling of `/a`.
  const plain = posix.normalize(path).replace(/^\/Workspace(?=\/|$)|\/$/g, "") || "/";
  if (plain === SHARED) throw sharedFault();
  return { segment, id, path: plain };
}

function canonicalId(segment: Segment, text: string): string {
  const id = text.trim();
  const isLogin = segment === "authorization";
  if (isLogin ? id === "tokens" || id === "passwords" : /^(?!\.+$)[^/]+$/.test(id)) return id;
  const { noun, tree } = typeOf({ segment });
  const advice = `Give the ${noun}'s id${tree ? `, or its path as ${tree.argument}` : ""}.`;
  throw new Fault(
    `${JSON.stringify(text)} names nothing in ${segment}`,
    isLogin ? "Use tokens or passwords." : advice,
    { at: ["subject"] },
  );
}

function canonicalEntry(type: ObjectType, { kind, name, level }: Entry): Entry {
  return {
    kind,
    name: kind === "group" ? name : name.trim().toLowerCase(),
    level: canonicalLevel(type, level),
  };
}

/** The server stores one level for a principal: whichever comes last in the request. */
export function strongest({ levels, unordered = [] }: ObjectType, to: Ref, given: readonly string[]): string {
  const top = given.reduce((a, b) => (levels.indexOf(b) > levels.indexOf(a) ? b : a));
  const rival = given.find((level) => level !== top);
  if (!rival || !unordered.includes(top)) return top;
  throw invalid(
    `Two levels are given to ${nameOf(to)}`,
    `Databricks stores only one, and neither of ${rival} and ${top} surely includes the other. Keep one.`,
  );
}

function invalid(summary: string, detail: string): Fault {
  return new Fault(summary, detail, { at: ["grants"] });
}
