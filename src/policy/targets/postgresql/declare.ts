import { sortedUnique } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import type { Ref } from "../../../engine/model.ts";
import {
  type Declaration,
  type DefaultType,
  OBJECT_TYPES,
  type PrivilegesDeclaration,
} from "../../../platforms/postgresql/declaration.ts";
import {
  checkedName,
  checkedRole,
  PUBLIC,
  splitList,
  unquoteName,
} from "../../../platforms/postgresql/names.ts";
import { parsePrivileges } from "../../../platforms/postgresql/privileges.ts";
import { parseSignature } from "../../../platforms/postgresql/signature.ts";
import { type Account, type Grant, MEMBER } from "../../dialect.ts";
import { roleOf } from "./names.ts";

const FUTURES: readonly DefaultType[] = ["table", "sequence", "routine", "type", "schema"];

/** Reads `SELECT` or `SELECT (id, "a, b")`. As everywhere in a policy, a name keeps its letter case. */
export function splitColumns(text: string): { name: string; columns?: string[] } {
  const [, name, list] = /^([^(]*)\((.*\S.*)\)\s*$/s.exec(text) ?? [];
  if (name === undefined || list === undefined) return { name: text };
  const columns = splitList(list).map((column) => (/^".*"$/s.test(column) ? unquoteName(column) : column));
  return { name, columns: sortedUnique(columns) };
}

/** A declaration on one object that wants nothing. */
export function about({ kind, path }: Ref): PrivilegesDeclaration {
  const type = OBJECT_TYPES.find((known) => known === kind);
  if (!type) throw new Fault(`A ${kind} has no privileges to grant`, "Write roles: [NAME].");
  const [database = "", ...rest] = path;
  const [schema = "", ...objects] = kind.startsWith("foreign") ? ["", ...rest] : rest;
  const nothing = { grantee: PUBLIC, privileges: [], grantable: false, authoritative: false };
  return { kind: "privileges", type, database, schema, objects, columns: [], ...nothing };
}

export function declarationsOf(grant: Grant): Declaration[] {
  const { to, on, privileges, options, additive } = grant;
  const grantee = checkedName(roleOf(to), "to");
  const grantable = options.grantable === true;
  const future = futureOf(grant);
  if (on.kind === "role" && privileges.join() === MEMBER) {
    const role = checkedRole(on.path.join(), "roles");
    return [{ kind: "membership", member: checkedRole(grantee, "to"), role, admin: grantable }];
  }
  if (grantee === PUBLIC && grantable)
    throw new Fault("PUBLIC cannot hold a grant option", "Remove grantable, or name a role.", {
      at: ["grantable"],
    });
  for (const [index, part] of on.path.entries())
    checkedName(on.kind === "routine" && index === 2 ? parseSignature(part).name : part, "on");

  const base = { ...about(on), grantee, grantable, authoritative: !additive };
  if (future) {
    const { objects: _, columns: __, ...shared } = base;
    return [{ ...shared, kind: "defaults", ...future, privileges: parsePrivileges(privileges, future.type) }];
  }
  const items = privileges.map((text) => (on.kind === "table" ? splitColumns(text) : { name: text }));
  const whole = items.filter(({ columns }) => !columns).map(({ name }) => name);
  const onColumns = items.flatMap(({ name, columns }): Declaration[] => {
    if (!columns) return [];
    for (const column of columns) checkedName(column, "privileges");
    return [{ ...base, type: "column", columns, privileges: parsePrivileges([name], "column") }];
  });
  return [{ ...base, privileges: parsePrivileges(whole, base.type) }, ...onColumns];
}

function futureOf({
  on,
  options: { future, creator },
}: Grant): { type: DefaultType; owner: string } | undefined {
  const refusal = (at: string, summary: string, detail: string): Fault =>
    new Fault(summary, detail, { at: [at] });
  if (future === undefined) {
    if (creator === undefined) return undefined;
    throw refusal("creator", "creator goes with future", "Add future: tables, or remove creator.");
  }
  const typed = String(future)
    .trim()
    .toLowerCase()
    .replace(/s$/, "")
    .replace(/^function$/, "routine");
  const type = FUTURES.find((known) => known === typed);
  if (!type) {
    const detail = `Write one of: ${FUTURES.map((each) => `${each}s`).join(", ")}.`;
    throw refusal("future", `${JSON.stringify(future)} is not a kind of new object`, detail);
  }
  const places = type === "schema" ? ["database"] : ["schema", "database"];
  if (!places.includes(on.kind)) {
    const detail = `Give the ${places.join(" or the ")} as on. Those that exist need a line of their own.`;
    throw refusal("future", `New ${type}s are not created in a ${on.kind}`, detail);
  }
  if (typeof creator !== "string") {
    const detail =
      "PostgreSQL keeps defaults for each role that creates objects. Name that role, such as the one that runs migrations.";
    throw refusal("future", "future needs a creator", detail);
  }
  return { type, owner: checkedRole(roleOf(creator.trim()), "creator") };
}

/** A role without a password cannot log in with one, so a new login needs none to be safe. */
export function accountDeclaration({ kind, name, options }: Account): Declaration {
  const settings = { login: String(kind === "login" && !options.locked) };
  return {
    kind: "role",
    name: checkedRole(roleOf(name), "name"),
    settings,
    tenure: "adopted",
    reassigns: false,
  };
}
