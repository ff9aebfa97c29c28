import { getOrCreate } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import type { Fact, Ref } from "../../../engine/model.ts";
import { grantsReaching } from "../../../platforms/mysql/access.ts";
import type { Live } from "../../../platforms/mysql/context.ts";
import { DEFAULT_ROLE, isAboutRole, roleText, targetRef } from "../../../platforms/mysql/model.ts";
import {
  ALL,
  canonicalPrivilege,
  GRANT_OPTION,
  notAtLevel,
  PROXY,
  parsePrivileges,
  STATIC_PRIVILEGES,
} from "../../../platforms/mysql/privileges.ts";
import { isLocked, isRole, namesakes, waysOf } from "../../../platforms/mysql/routes.ts";
import { type Answer, MEMBER, type Route } from "../../dialect.ts";
import { objectOf, principalOf, targetOf } from "./names.ts";
import { privilegeOf } from "./spell.ts";

const NOT_FOLLOWED =
  "Views, routines and triggers that run as their definer are not followed, and nor is PROXY.";

function notesOn({ context }: Live): string[] {
  const hidden = "The operator cannot read default roles, so a route after SET ROLE may be open from login.";
  return context.seesDefaultRoles ? [NOT_FOLLOWED] : [NOT_FOLLOWED, hidden];
}

function accountsOf({ entities }: Live): Ref[] {
  return [...(entities?.values() ?? [])].map(({ ref }) => ref).filter(({ kind }) => kind !== "database");
}

/** Every way in which some accounts come by the grants that `heldBy` picks. */
function routesOf(accounts: readonly Ref[], live: Live, heldBy: (holder: Ref) => readonly Fact[]): Route[] {
  const { server, restrictions } = live.context;
  const known = new Map<string, readonly Fact[]>();
  const held = (holder: Ref): readonly Fact[] =>
    getOrCreate(known, holder.key, () =>
      heldBy(holder).filter(
        ({ name, option }) => name !== DEFAULT_ROLE && (!option || name === GRANT_OPTION),
      ),
    );
  const namesakesOf = namesakes(accountsOf(live).filter((account) => !isRole(account, live)));

  return accounts.flatMap((account) => {
    const locked = isLocked(account, live) && !isRole(account, live);
    const route = (grant: Fact, via: readonly string[], limit?: string): Route => {
      const barred =
        grant.on.kind === "global"
          ? restrictions.get(grant.to.key)?.filter(({ privilege }) => privilege === grant.name)
          : [];
      const limits = [
        locked && "the account is locked",
        limit,
        barred?.length && `not in ${barred.map(({ database }) => database).join(", ")}`,
      ];
      return {
        principal: principalOf(account),
        privilege: privilegeOf(grant),
        on: objectOf(grant.on, server),
        via,
        condition: limits.filter(Boolean).join("; ") || undefined,
        holder: principalOf(grant.to),
      };
    };
    const own = waysOf(account, live).flatMap(({ holder, roles, active, everybody }) => {
      const via = roles.map(
        (role, index) => `${everybody && index === 0 ? "everybody's " : ""}role ${roleText(role)}`,
      );
      return held(holder).map((grant) => route(grant, via, active ? undefined : "after SET ROLE"));
    });
    const borrowed = (isLocked(account, live) ? [] : namesakesOf(account)).flatMap((other) => {
      const isShared = ({ on }: Fact): boolean =>
        on.kind === "database" || (on.path.length === 2 && other.path[0] === account.path[0]);
      return held(other)
        .filter((grant) => isShared(grant) && !isAboutRole(grant) && grant.name !== PROXY)
        .map((grant) => route(grant, [`account ${principalOf(other)}`], "from a host that matches both"));
    });
    return [...own, ...borrowed];
  });
}

export function access(live: Live, matches: (principal: string) => boolean): Answer {
  const accounts = accountsOf(live).filter((account) => matches(principalOf(account)));
  const routes = routesOf(accounts, live, (to) => live.facts.within({ to }));
  const reaching = new Set(routes.map(({ principal }) => principal));
  const bare = accounts.filter(
    (account) => !isRole(account, live) && !isLocked(account, live) && !reaching.has(principalOf(account)),
  );
  const notes = [
    ...(accounts.length === 0 ? ["No account or role has that name."] : notesOn(live)),
    ...bare.map((account) => `${principalOf(account)} holds nothing, and is not locked.`),
  ];
  return { routes, unseen: [], notes };
}

export function whoCan(live: Live, object: Ref, privilege: string | undefined): Answer {
  const { facts, context } = live;
  const { server } = context;
  const isAsked = privilegeFilter(object, privilege, live);
  const heldBy = (to: Ref): Fact[] => {
    if (["role", "proxy", "database_pattern"].includes(object.kind)) {
      return facts.within({ to, only: ({ on }) => objectOf(on, server).key === object.key });
    }
    const on = targetRef(server, targetOf(object, { ...server, partialRevokes: true }));
    const isInside = (grant: Fact): boolean =>
      on.kind === "database" &&
      ["table", "procedure", "function"].includes(grant.on.kind) &&
      grant.on.path[0] === on.path[0];
    return [...grantsReaching(on, to, facts, context), ...facts.within({ to, only: isInside })];
  };
  const accounts = accountsOf(live);
  const isMissing =
    object.kind === "role" && !accounts.some((each) => objectOf(each, server).key === object.key);
  if (isMissing)
    throw new Fault(
      `There is no role ${object.path.join()}`,
      "Check its spelling, and leave out a host of %.",
    );
  return {
    routes: routesOf(accounts, live, (to) => heldBy(to).filter(isAsked)),
    unseen: [],
    notes: notesOn(live),
  };
}

/** A slip in the privilege must not read as "nobody can". */
function privilegeFilter(
  object: Ref,
  privilege: string | undefined,
  { context: { server } }: Live,
): (grant: Fact) => boolean {
  if (object.kind === "role") {
    if ((privilege?.trim().toUpperCase() ?? MEMBER) === MEMBER) return () => true;
    throw new Fault("A role has members, and no privileges", "Leave --privilege out.");
  }
  const { level } = targetOf(object, { ...server, partialRevokes: true });
  const valid = [
    ...STATIC_PRIVILEGES[server.flavor][level],
    ...(level === "global" ? server.dynamicPrivileges : []),
    GRANT_OPTION,
  ];
  const asked = parsePrivileges([privilege ?? (level === "proxy" ? PROXY : ALL)], level).flatMap(
    ({ name, column }) =>
      (name === ALL ? valid : [canonicalPrivilege(name, server.flavor)]).map((each) => ({
        name: each,
        column,
      })),
  );
  if (asked.length === 0) throw new Fault("USAGE is no privilege", "Name one, or leave --privilege out.");
  const unknown = asked.find(({ name }) => !valid.includes(name));
  if (unknown) throw notAtLevel(unknown.name, level, valid);
  return (grant) =>
    asked.some(({ name, column }) => name === grant.name && (!column || (grant.column ?? column) === column));
}
