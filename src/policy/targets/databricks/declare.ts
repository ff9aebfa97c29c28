import { Fault } from "../../../engine/fault.ts";
import {
  type Declaration,
  declarePermissions,
  levelFault,
  type Target,
} from "../../../platforms/databricks/declaration.ts";
import type { Found } from "../../../platforms/databricks/inventory.ts";
import { spellingOf, typeOf } from "../../../platforms/databricks/model.ts";
import { OWNER } from "../../../platforms/databricks/object-types.ts";
import type { Grant } from "../../dialect.ts";
import { isInTree, pathOf, segmentOf, singletonOf } from "./names.ts";
import { principalRef } from "./principals.ts";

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
