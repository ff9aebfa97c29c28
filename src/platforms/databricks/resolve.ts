import type { Facts } from "../../engine/fact-set.ts";
import type { Notice } from "../../engine/fault.ts";
import { type Fact, fact, type Scope } from "../../engine/model.ts";
import type { Claim, Snapshot } from "../../engine/platform.ts";
import { type Declaration, levelFault, principalOf, sharedFault } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { type AclContext, isAuthorization, isBuiltIn, objectRef } from "./model.ts";
import { MANAGE, OWNER } from "./object-types.ts";

export function isOwnership({ name }: Fact): boolean {
  return name === OWNER;
}

export function ownershipIn(facts: Facts): Fact | undefined {
  return facts.within({ only: isOwnership })[0];
}

export function resolve(declaration: Declaration, live: Snapshot<AclContext>): Claim {
  const { target, entries, authoritative, joint } = declaration;
  const { object, isShared } = live.context;
  const on = objectRef(object);
  const declared = entries.map((entry) => fact(on, principalOf(entry), entry.level));
  const namesOwner = declared.some(isOwnership);

  // An owner that is not replaced stays, and a principal holds one level, so it can be given no other.
  const ownership = namesOwner ? undefined : ownershipIn(live.facts);
  const isOwners = ({ to }: Fact): boolean => to.key === ownership?.to.key;
  const wants = declared.filter((each) => joint || !isOwners(each));
  if (ownership && authoritative) wants.push(ownership);

  const owns: Scope[] = authoritative
    ? [{ on, only: (each) => !isBuiltIn(object, each) }]
    : wants.map(({ to }) => ({ on, to }));
  if (namesOwner && !authoritative) owns.push({ on, only: isOwnership });

  const levelFaults = declared.flatMap((each) =>
    live.facts.has(each) ? [] : (levelFault(object.segment, each.name) ?? []),
  );
  return {
    subject: `the permissions of ${nameOf(objectRef({ ...object, id: target.path ?? object.id }))}`,
    owns: joint ? [] : owns,
    wants,
    harmOfGap: isAuthorization(object, "tokens") ? tokensLost : undefined,
    obstacle: isShared ? sharedFault() : levelFaults[0],
    notices: declared.filter((each) => isOwners(each) && each.name !== MANAGE).map(outranked),
  };
}

/** Who is in a group cannot be relied on here, so any group may stand in for anybody. */
function tokensLost(lost: Fact, gained: Fact): string | undefined {
  if (lost.to.key === gained.to.key || ![lost, gained].some(({ to }) => to.kind === "group"))
    return undefined;
  return (
    `One block takes the use of tokens from ${nameOf(lost.to)}, and another gives it to ` +
    `${nameOf(gained.to)}. Databricks deletes, for good, the tokens of whoever has neither for a moment.`
  );
}

function outranked({ on, to, name }: Fact): Notice {
  return {
    summary: "The owner keeps more than is declared",
    detail: `${nameOf(to)} is given ${name}, and owns ${nameOf(on)}. To end that, give another ${OWNER}.`,
    at: ["grants"],
  };
}
