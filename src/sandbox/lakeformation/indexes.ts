import type { Slot } from "./holdings.ts";
import { type Account, accountOf, isOutside } from "./identities.ts";
import { keyOf, ownerOf, type Target } from "./target.ts";

/** The names of the indexes that holdings are filed in. */
export const index = {
  on: (target: Target): string => `on ${keyOf(target)}`,
  heldOn: (principal: string, target: Target): string => `held ${principal} ${keyOf(target)}`,
  policiesOf: (principal: string, type: string): string => `policies ${principal} ${type}`,
  regrantsFrom: (owner: string): string => `regrants ${owner}`,
  listed: (account: string, section: Section): string => `listed ${account} ${section}`,
};

/** A listing reads one section after another. */
export type Section =
  | "catalog"
  | "database"
  | "table"
  | "filter"
  | "location"
  | "tag"
  | "expression"
  | "DATABASE policy"
  | "TABLE policy"
  | "shared tag";

export function indexesOf(accounts: ReadonlyMap<string, Account>, slot: Slot): string[] {
  const { principal, target, grantedIn } = slot;
  const owner = ownerOf(target.catalog);
  const recipients = isOutside(grantedIn, principal)
    ? [...accounts.values()].filter((account) => account.id !== grantedIn && reaches(principal, account))
    : [];
  return [
    index.on(target),
    index.heldOn(principal, target),
    index.listed(grantedIn, sectionOf(target)),
    ...recipients.map(({ id }) => index.listed(id, target.kind === "tag" ? "shared tag" : sectionOf(target))),
    ...(target.kind === "policy" ? [index.policiesOf(principal, target.type)] : []),
    ...(owner === grantedIn ? [] : [index.regrantsFrom(owner)]),
  ];
}

function reaches(principal: string, account: Account): boolean {
  return accountOf(principal) === account.id || account.memberOf.includes(principal);
}

function sectionOf(target: Target): Section {
  if (target.kind === "policy") return `${target.type} policy`;
  return target.kind === "all-tables" ? "table" : target.kind;
}
