import { granteeOf, type Identity, routeOf } from "../../../platforms/adls/access.ts";
import {
  ALL,
  BITS,
  formatBits,
  GROUP,
  OTHER,
  OWNER,
  part,
  scopeOf,
} from "../../../platforms/adls/acl/entries.ts";
import { effective } from "../../../platforms/adls/acl/rules.ts";
import { SUPERUSER } from "../../../platforms/adls/declaration.ts";
import type { AdlsContext } from "../../../platforms/adls/model.ts";
import type { Route } from "../../dialect.ts";
import { EVERYBODY, lettersOf, NOTHING, objectAt, principalIn } from "./names.ts";

export const NOT_SEEN = [
  "Azure roles, account keys and SAS tokens are not seen. Each gives access whatever the ACLs say.",
  "The members of a group are not seen, but for the login itself where its token lists the group.",
];

/** From a filesystem's root down to one path. */
export type Chain = readonly AdlsContext[];

/** Somebody whom one entry is about. */
interface Bearer {
  readonly principal: string;
  readonly identity: Identity;
  readonly tag: string;
  readonly via: readonly string[];
}

function bearersOf(
  { protection: { owner, group, acl } }: AdlsContext,
  caller: Identity | undefined,
): Bearer[] {
  const bearer = (principal: string, tag: string, ...via: string[]): Bearer => {
    const identity = principal === EVERYBODY ? { id: "", groups: [] } : granteeOf(principal);
    return { principal, identity: identity.id === caller?.id ? caller : identity, tag, via };
  };
  const direct = [
    ...(owner === SUPERUSER ? [] : [bearer(OWNER + owner, OWNER, "owner")]),
    ...(group === SUPERUSER ? [] : [bearer(GROUP + group, GROUP, "owning group")]),
    ...Object.keys(acl).flatMap((tag) => {
      const principal = principalIn(tag);
      return principal ? bearer(principal, tag) : [];
    }),
  ];
  if (!caller?.id) return direct;
  // An owner's entry and a user's own are final, so no group adds to them.
  const isFinal = caller.id === owner || OWNER + caller.id in acl;
  const asMember = direct
    .filter(({ principal }) => caller.groups.some((id) => principal === GROUP + id))
    .filter(({ tag }) => !isFinal || scopeOf(tag) === "default")
    .map(({ principal, tag, via }) => bearer(OWNER + caller.id, tag, principal.replace(":", " "), ...via));
  return [...direct, ...asMember];
}

function obstacles(identity: Identity, above: Chain): string[] {
  const shut = above.filter(({ protection }) => !routeOf(identity, BITS.x, protection));
  const barred = shut.filter(
    ({ protection: { owner, acl } }) => identity.id && (identity.id === owner || OWNER + identity.id in acl),
  );
  const names = (some: Chain): string => some.map(({ at }) => `/${at.path}`).join(", ");
  if (barred.length > 0) return [`cannot reach it, as its own entry has no x on ${names(barred)}`];
  return shut.length > 0 ? [`only if another entry gives x on ${names(shut)}`] : [];
}

/** What the ACL of the chain's last path gives. A named entry that gives nothing has the privilege `---`. */
export function routesAt(chain: Chain, caller: Identity | undefined): Route[] {
  const here = chain.at(-1);
  if (!here) return [];
  const { acl, owner } = here.protection;
  const on = objectAt(here.at);
  return bearersOf(here, caller).flatMap(({ principal, identity, tag, via }) => {
    const holder = principalIn(tag);
    const routes = (privileges: readonly string[], ...limits: (string | false)[]): Route[] => {
      const all = [...limits.filter(Boolean), ...obstacles(identity, chain.slice(0, -1))];
      const condition = all.join("; ") || undefined;
      return privileges.map((privilege) => ({ principal, privilege, on, via, condition, holder }));
    };
    const isOverridden = tag === OWNER + owner;
    const bits = isOverridden ? 0 : effective(acl, tag);
    const withheld = (acl[tag] ?? 0) & ~effective(acl, tag);
    return [
      ...routes(
        bits === 0 && holder && !tag.endsWith(OTHER) ? [NOTHING] : lettersOf(bits),
        scopeOf(tag) === "default" && "on new paths below it",
        isOverridden && "the owner's entry counts in its place",
        withheld !== 0 && `the mask holds back ${formatBits(withheld)}`,
      ),
      ...routes(tag === OWNER ? lettersOf(ALL & ~bits) : [], "after changing the ACL"),
    ];
  });
}

/** Deleting or replacing a path takes nothing on the path itself, only `-wx` on its parent. */
export function routesByParent(chain: Chain, caller: Identity | undefined): Route[] {
  const routes = routesAt(chain.slice(0, -1).map(withoutDefaults), caller);
  const passes = ({ principal, via }: Route): boolean =>
    routes.some(
      (other) => other.privilege === "x" && other.principal === principal && other.via.join() === via.join(),
    );
  return routes
    .filter((route) => route.privilege === "w" && passes(route))
    .map((route) => ({
      ...route,
      via: [...route.via, "parent directory"],
      condition: ["to delete or replace it", route.condition].filter(Boolean).join("; "),
    }));
}

function withoutDefaults(context: AdlsContext): AdlsContext {
  return { ...context, protection: { ...context.protection, acl: part(context.protection.acl, "access") } };
}
