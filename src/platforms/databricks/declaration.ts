import { posix } from "node:path";
import { groupBy } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import { describeRef } from "./describe.ts";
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
}

export const SHARED = "/Shared";

export function declarePermissions(given: Declaration): Declaration {
  const target = canonicalTarget(given.target);
  const type = typeOf(target);
  const spelt = given.entries.map((entry) => canonicalEntry(type, entry));
  const entries = [...groupBy(spelt, (entry) => principalOf(entry).key)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, own]) => strongest(type, own));

  if (entries.some((entry) => isBuiltIn({ id: "", ...target }, { to: principalOf(entry) }))) {
    throw invalid(
      "The permissions of admins cannot be declared",
      "They manage every object. Remove the entry.",
    );
  }
  const owners = entries.filter(({ level }) => level === OWNER);
  if (owners.length > 1 || owners[0]?.kind === "group") {
    const named = owners.map((owner) => describeRef(principalOf(owner))).join(" and ");
    throw invalid("An owner is one user or service principal", `${OWNER} is given to ${named}.`);
  }
  return { ...given, target, entries };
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
function strongest({ levels, unordered = [] }: ObjectType, entries: readonly [Entry, ...Entry[]]): Entry {
  const top = entries.reduce((a, b) => (levels.indexOf(b.level) > levels.indexOf(a.level) ? b : a));
  const rival = entries.find(({ level }) => level !== top.level);
  if (!rival || !unordered.includes(top.level)) return top;
  throw invalid(
    `Two levels are given to ${describeRef(principalOf(top))}`,
    `Databricks stores only one, and neither of ${rival.level} and ${top.level} surely includes the other. Keep one.`,
  );
}

function invalid(summary: string, detail: string): Fault {
  return new Fault(summary, detail, { at: ["grants"] });
}
