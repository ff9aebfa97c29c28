import { sortedUnique } from "../../engine/collections.ts";
import { FactSet } from "../../engine/fact-set.ts";
import type { Notice } from "../../engine/fault.ts";
import { type Fact, fact } from "../../engine/model.ts";
import type { Claim } from "../../engine/platform.ts";
import type { Declaration } from "./declaration.ts";
import { securableName } from "./describe.ts";
import { workspaceLocalGroup } from "./errors.ts";
import { type CatalogSnapshot, principalRef, securableRef } from "./model.ts";
import { SECURABLE_TYPES, type Securable } from "./securables.ts";

/** Every workspace has these two of its own. */
const WORKSPACE_GROUPS = ["admins", "users"].map((name) => principalRef(name).key);

export function resolve(declared: Declaration, live: CatalogSnapshot): Claim {
  const { securable, grants, about, authoritative } = declared;
  const on = securableRef(securable);
  const entries = grants.map((grant) => ({ ...grant, to: principalRef(grant.principal, securable.type) }));
  const wants = new FactSet(
    entries.flatMap(({ to, privileges }) => privileges.map((name) => fact(on, to, name))),
  );
  const scopes = about === "securable" ? [{ on }] : entries.map(({ to }) => ({ on, to }));
  const fresh = wants.within({ only: (wanted) => !live.facts.has(wanted) });
  const local = fresh.find(({ to }) => WORKSPACE_GROUPS.includes(to.key));
  const holders = sortedUnique(entries.flatMap(({ to }) => to.path)).join(", ");
  return {
    subject: `the grants ${about === "principals" ? `of ${holders} ` : ""}on ${securableName(securable)}`,
    owns: authoritative ? scopes : [],
    wants: [...wants],
    obstacle: local && workspaceLocalGroup(local.to, securable),
    notices: unknownPrivileges(securable, fresh),
  };
}

function unknownPrivileges(securable: Securable, facts: readonly Fact[]): Notice[] {
  const known = SECURABLE_TYPES[securable.type].privileges;
  if (!known) return [];
  return sortedUnique(facts.map(({ name }) => name))
    .filter((name) => !known.includes(name))
    .map((name) => ({
      summary: `${name} is not a known privilege`,
      detail:
        `It is sent as it is, and the server decides whether ${securableName(securable)} has it. ` +
        `The known ones are ${known.toSorted().join(", ")}.`,
      at: ["grants"],
    }));
}
