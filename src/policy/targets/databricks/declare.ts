import { Fault } from "../../../engine/fault.ts";
import type { Fact, Ref } from "../../../engine/model.ts";
import {
  type Declaration,
  declarePermissions,
  levelFault,
  SHARED,
  type Target,
} from "../../../platforms/databricks/declaration.ts";
import type { Found } from "../../../platforms/databricks/inventory.ts";
import { isBuiltIn, login, spellingOf, typeOf } from "../../../platforms/databricks/model.ts";
import { MANAGE, OWNER } from "../../../platforms/databricks/object-types.ts";
import type { Entry, Grant } from "../../dialect.ts";
import { isInTree, type LiveRef, pathOf, segmentOf, singletonOf } from "./kinds.ts";
import { principalRef, principalText } from "./principals.ts";

function declarationOf({ to, privileges, additive }: Grant, target: Target): Declaration {
  const principal = principalRef(to);
  const kind = principal.kind === "group" ? "group" : "user";
  const entries = privileges.map((level) => ({ kind, name: spellingOf(principal), level }) as const);
  return declarePermissions({ target, entries, authoritative: false, joint: true, additive });
}

export function check(grant: Grant): void {
  const { on, privileges } = grant;
  const segment = segmentOf(on.kind);
  for (const level of privileges) {
    const fault = levelFault(segment, level);
    if (fault) throw fault;
  }
  const target = isInTree(on.kind) ? { path: pathOf(on) } : { id: singletonOf(on.kind)?.id ?? "any" };
  const { entries } = declarationOf(grant, { segment, ...target });
  if (entries[0]?.level === OWNER && on.path.some((part) => part.includes("*"))) {
    throw new Fault(
      `${OWNER} cannot be given with a *`,
      "A job runs as its owner, so whoever gave one a matching name could act as that owner. Name each object, or give its id.",
      { at: ["on"] },
    );
  }
}

export function declare(grant: Grant, found: Found): Declaration {
  return declarationOf(grant, targetOf(found));
}

export function probe(found: Found, optional: boolean): Declaration {
  return { target: targetOf(found), entries: [], authoritative: false, optional };
}

function targetOf({ segment, id, name }: Found): Target {
  return { segment, id, path: typeOf({ segment }).tree && name };
}

export function isShared({ segment, name }: Found): boolean {
  return segment === "directories" && name === SHARED;
}

/** Whose CAN_MANAGE the server may insist on: a cluster's creator, and the user or application of a home folder. */
function keeperOf(found: Found): Ref | undefined {
  const home = found.segment === "directories" ? /^\/Users\/([^/]+)$/.exec(found.name)?.[1] : undefined;
  const name = typeOf(found).staysWithCreator ? found.creator : home;
  return name ? login(name) : undefined;
}

export function spell(fact: Fact, on: LiveRef): Entry | undefined {
  const { found } = on;
  if (isBuiltIn(found, fact) || isShared(found)) return undefined;
  const isKept = fact.name === MANAGE && keeperOf(found)?.key === fact.to.key;
  if (isKept && found.segment === "directories") return undefined;
  return { to: principalText(fact.to), on, privilege: fact.name, passive: isKept || fact.name === OWNER };
}
