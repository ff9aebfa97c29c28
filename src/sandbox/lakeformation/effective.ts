import {
  type Actor,
  actorFor,
  DESCRIBE,
  effectiveRights,
  isNarrower,
  mayGrantAnything,
  mayList,
} from "./authority.ts";
import { absentOrForbidden } from "./errors.ts";
import type { Right } from "./holdings.ts";
import type { Identity } from "./identities.ts";
import { index } from "./indexes.ts";
import type { Lake } from "./lake.ts";
import { validPermissions } from "./permissions.ts";
import { listedRows } from "./rows.ts";
import { EVERYTHING, overlaps } from "./selection.ts";
import { ownerOf, type Scope, type Target } from "./target.ts";
import type { Row } from "./wire.ts";

/** The listing by Principal + Resource. It shows rights that nobody granted, and hides some that were. */
export function effectiveRows(lake: Lake, caller: Identity, principal: string, scope: Scope): Row[] {
  const { target, over } = scope;
  lake.identities.checkPrincipal(principal, lake.now());
  if (caller.access === "ordinary" && principal !== caller.arn && !mayGrantAnything(lake, caller, target)) {
    throw absentOrForbidden();
  }
  const actor = actorFor(lake, principal, caller.account);
  // Identity Center principals and other accounts' roles never run a query in this account.
  if (!actor && /^arn:[\w-]+:(?!organizations:)/.test(principal)) return [];

  const evaluated = actor && target.kind !== "policy";
  const rights = evaluated
    ? [...effectiveRights(lake, actor, target, "listed"), ...implicitRights(lake, actor, target)]
    : lake.holdings
        .in(index.heldOn(principal, target))
        .filter((holding) => mayList(lake, caller, holding) && !isNarrower(lake, holding))
        .flatMap(({ listed }) => listed);
  if (
    lake.switches.get("catalogGrantLingers") &&
    lake.databaseCreators.has(index.heldOn(principal, target))
  ) {
    rights.push({ ...DESCRIBE, permission: "CREATE_DATABASE" });
  }
  const relevant = rights.filter((right) => overlaps(right.over, over));
  return listedRows(lake, { principal, target, grantedIn: caller.account }, relevant);
}

/** An admin may grant anything but holds little, so these options are no subset of these permissions. */
function implicitRights(lake: Lake, { access, account }: Actor, target: Target): Right[] {
  if (access !== "admin" || ownerOf(target.catalog) !== account) return [];
  return validPermissions(lake.objects, { target, over: EVERYTHING }).flatMap((permission) => [
    { permission, option: true, over: EVERYTHING },
    ...(ADMINS_HOLD.includes(permission) ? [{ permission, option: false, over: EVERYTHING }] : []),
  ]);
}

const ADMINS_HOLD = ["DESCRIBE", "CREATE_DATABASE", "DATA_LOCATION_ACCESS"];
