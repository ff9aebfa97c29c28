import { groupBy } from "../../engine/collections.ts";
import { fact, type Ref } from "../../engine/model.ts";
import { Powers, rolesOf } from "./access.ts";
import type { Live } from "./context.ts";
import { MEMBER } from "./model.ts";
import { matchesPattern } from "./patterns.ts";

/** How an account comes to use the grants of a holder. */
export interface Way {
  readonly holder: Ref;
  /** The roles on the way, the holder last. None for the account's own grants. */
  readonly roles: readonly Ref[];
  /** Whether it is in force in a new session, without SET ROLE. */
  readonly active: boolean;
  /** It starts at a role that everybody has. */
  readonly everybody: boolean;
}

export function isRole(account: Ref, live: Live): boolean {
  return live.entities?.get(account.key)?.settings.role === "yes";
}

export function isLocked(account: Ref, live: Live): boolean {
  return live.entities?.get(account.key)?.settings.locked === "yes";
}

/** The account itself, and for each role that it has, the shortest way to every role inside that. */
export function waysOf(account: Ref, live: Live): Way[] {
  const { facts, context } = live;
  const logsIn = !isRole(account, live);
  const active = new Set(new Powers(account, facts, context).holders.map(({ key }) => key));
  const common = logsIn && !isLocked(account, live) ? context.server.mandatoryRoles : [];
  const ways = [...rolesOf(account, facts), ...common].flatMap((first) => {
    const found = new Map([[first.key, { holder: first, roles: [first] }]]);
    for (const { holder, roles } of found.values()) {
      for (const role of rolesOf(holder, facts)) {
        if (!found.has(role.key)) found.set(role.key, { holder: role, roles: [...roles, role] });
      }
    }
    const everybody = !facts.has(fact(first, account, MEMBER));
    return [...found.values()].map((way) => ({
      ...way,
      everybody,
      active: !logsIn || active.has(first.key),
    }));
  });
  return [{ holder: account, roles: [], active: true, everybody: false }, ...ways];
}

/**
 * The server finds a session's grants below the global level by its name and its client's host, and not by
 * its account. So it may use those of a namesake at another host, and the anonymous user's database rows.
 */
export function namesakes(accounts: readonly Ref[]): (account: Ref) => Ref[] {
  const byName = groupBy(
    accounts.filter(({ kind }) => kind === "account"),
    ({ path }) => path[0] ?? "",
  );
  return ({ kind, key, path: [user = "", host = ""] }) =>
    (kind === "account" ? [...new Set([user, ""])] : [])
      .flatMap((name) => byName.get(name) ?? [])
      .filter((other) => {
        const [, otherHost = ""] = other.path;
        return other.key !== key && (matchesPattern(otherHost, host) || matchesPattern(host, otherHost));
      });
}
