/** The vendor's import id has its parts between `@` signs. A name that could be taken for more is in backticks. */
import type { AccountName, Target } from "./declaration.ts";
import { quoteName } from "./names.ts";

const MISLEADING = /[@`.]|^\*$|;r$|^(function|procedure|proxy)\s/i;

function part(name: string): string {
  return MISLEADING.test(name) ? quoteName(name) : name;
}

/** A user's name is often an e-mail address, so it is the one part that may have a bare `@`. */
function account({ user, host }: AccountName): string {
  return `${user.includes("`") ? quoteName(user) : user}@${host ?? ""}`;
}

export function grantImportId(grantee: AccountName, target: Target | "roles"): string {
  return `${account(grantee)}@${target === "roles" ? "*@*;r" : targetParts(target)}`;
}

function targetParts(target: Target): string {
  switch (target.level) {
    case "global":
      return "*@*";
    case "database":
      return `${part(target.database)}@*`;
    case "table":
      return `${part(target.database)}@${part(target.name)}`;
    case "proxy":
      return `PROXY ${part(target.account.user)}@${target.account.host}`;
    default:
      return `${target.level.toUpperCase()} ${part(target.database)}@${part(target.name)}`;
  }
}
