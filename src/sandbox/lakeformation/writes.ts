import { type Actor, accountPrincipals, allows, mayGrant } from "./authority.ts";
import {
  absentOrForbidden,
  accessDenied,
  invalidInput,
  invalidModification,
  limitExceeded,
} from "./errors.ts";
import type { Right, Slot } from "./holdings.ts";
import { accountOf, IAM_ALLOWED_PRINCIPALS, isOutside } from "./identities.ts";
import { index } from "./indexes.ts";
import type { Lake } from "./lake.ts";
import { KNOWN_PERMISSIONS, validPermissions } from "./permissions.ts";
import { resolve } from "./resolve.ts";
import { covers, isEverything, isNothing, minus, overlaps, type Selection, union } from "./selection.ts";
import { ownerOf, type Scope, type TargetOf } from "./target.ts";
import type { Change } from "./wire.ts";

const MAX_POLICIES_PER_TYPE = 50;

/** A grant or a revoke that is well formed, and that the actor may make. */
export interface Write extends Slot, Scope {
  readonly actor: Actor;
  readonly permissions: readonly string[];
  readonly options: readonly string[];
}

export function prepare(lake: Lake, actor: Actor, change: Change): Write {
  const { Permissions: permissions, PermissionsWithGrantOption: options = [] } = change;
  const named = [...new Set([...permissions, ...options])];
  const unknown = named.filter((permission) => !KNOWN_PERMISSIONS.has(permission));
  if (unknown.length > 0) {
    throw invalidInput(
      ` Please grant only valid Lake Formation permissions. [${unknown.join(", ")}] are not all valid permissions.`,
    );
  }
  const scope = resolve(lake, actor.account, change.Resource);
  const valid = validPermissions(lake.objects, scope);
  if (named.length === 0 || named.some((permission) => !valid.includes(permission))) {
    throw invalidModification();
  }
  if (!named.every((permission) => mayGrant(lake, actor, scope, permission))) throw absentOrForbidden();
  const principal = change.Principal.DataLakePrincipalIdentifier;
  const condition = change.Condition?.Expression;
  return { ...scope, principal, grantedIn: actor.account, condition, actor, permissions, options };
}

export function grant(lake: Lake, write: Write): void {
  const { principal, target, over, permissions, options } = write;
  lake.identities.checkPrincipal(principal, lake.now());
  if (options.some((option) => !permissions.includes(option))) {
    throw invalidInput("Grantable permissions must be a subset of permissions.");
  }
  if (options.includes("SUPER_USER")) throw invalidModification();
  checkCrossAccount(lake, write);

  let rights = lake.holdings.get(write)?.rights ?? [];
  if (target.kind === "table") checkColumns(lake, write, rights);
  if (target.kind === "policy" && rights.length === 0) checkPolicyQuota(lake, write, target.type);
  if (permissions.includes("CREATE_DATABASE")) lake.databaseCreators.add(index.heldOn(principal, target));

  const merge = lake.switches.get(target.kind === "tag" ? "tagValues" : "columnSets") === "merged";
  for (const permission of permissions) rights = add(rights, { permission, option: false, over }, merge);
  for (const permission of options) rights = add(rights, { permission, option: true, over }, merge);
  store(lake, write, rights, write.actor);
}

function add(rights: readonly Right[], added: Right, merge: boolean): Right[] {
  const twin = rights.find(
    ({ permission, option, over }) =>
      permission === added.permission &&
      option === added.option &&
      (merge || (covers(over, added.over) && covers(added.over, over))),
  );
  if (!twin) return [...rights, added];
  return rights.map((right) => (right === twin ? { ...twin, over: union(twin.over, added.over) } : right));
}

function checkCrossAccount(lake: Lake, { principal, target, grantedIn, permissions }: Write): void {
  const outside = isOutside(grantedIn, principal);
  if (ownerOf(target.catalog) !== grantedIn && (outside || principal === IAM_ALLOWED_PRINCIPALS)) {
    throw absentOrForbidden();
  }
  if (!outside) return;
  const onDatabase = target.kind === "database" || (target.kind === "policy" && target.type === "DATABASE");
  if (onDatabase && permissions.some((permission) => permission === "DROP" || permission === "ALL")) {
    throw invalidModification();
  }
  const version = lake.identities.accounts.get(grantedIn)?.crossAccountVersion ?? 1;
  if (principal.startsWith("arn:") && accountOf(principal) && version < 3) {
    throw invalidInput("Cross account requests to IAM principals need CROSS_ACCOUNT_VERSION 3 or later.");
  }
  if (
    lake.holdings.in(index.heldOn(IAM_ALLOWED_PRINCIPALS, target)).some(({ rights }) => rights.length > 0)
  ) {
    throw accessDenied("Insufficient Lake Formation permission(s): Illegal combination");
  }
}

/** A grant on some columns cannot stand beside any grant on the whole table, in either order. */
function checkColumns(lake: Lake, { principal, over, options }: Write, held: readonly Right[]): void {
  if (held.some((right) => isEverything(right.over) !== isEverything(over))) throw invalidModification();
  if (isEverything(over)) return;
  if (lake.identities.byArn(principal)?.access === "admin") throw invalidModification();
  if (options.length > 0 && !lake.switches.get("columnGrantOption")) throw invalidModification();
}

function checkPolicyQuota(lake: Lake, { principal, grantedIn }: Write, type: string): void {
  const policies = lake.holdings
    .in(index.policiesOf(principal, type))
    .filter((policy) => policy.grantedIn === grantedIn && policy.rights.length > 0);
  if (policies.length >= MAX_POLICIES_PER_TYPE) {
    throw limitExceeded(`A principal can have at most ${MAX_POLICIES_PER_TYPE} ${type} LF-Tag policies.`);
  }
}

export function revoke(lake: Lake, write: Write): void {
  const held = lake.holdings.get(write)?.rights ?? [];
  if (held.length === 0) {
    lake.identities.checkPrincipal(write.principal, lake.now());
    throw invalidInput(
      "No permissions revoked. Grantee has no permissions and no grantable permissions on resource.",
    );
  }
  checkHeld(lake, write, held);

  const optionOnly = write.permissions.length === 0 ? lake.switches.get("optionOnlyRevoke") : undefined;
  if (optionOnly === "refused") throw invalidModification();
  const permissions = optionOnly === "drops-both" ? write.options : write.permissions;
  const options = lake.switches.get("revokeKeepsOption") ? write.options : [...write.options, ...permissions];
  const left = held
    .map((right) =>
      (right.option ? options : permissions).includes(right.permission) && isReached(right, write.over)
        ? { ...right, over: minus(right.over, write.over) }
        : right,
    )
    .filter(({ over }) => !isNothing(over));
  store(lake, write, left, write.actor);
  if (isOutside(write.grantedIn, write.principal)) dropRegrants(lake, write);
}

/** A grant on a whole table, or on `*`, is not revoked piece by piece. */
function isReached(right: Right, revoked: Selection): boolean {
  return isEverything(right.over) ? isEverything(revoked) : overlaps(right.over, revoked);
}

function checkHeld(lake: Lake, write: Write, held: readonly Right[]): void {
  const reached = held.filter((right) => isReached(right, write.over));
  // Where ALL lists expanded, the listed permissions can be named along with it.
  const takesExpansion =
    lake.switches.get("expandAll") &&
    write.permissions.includes("ALL") &&
    reached.some(({ permission }) => permission === "ALL");
  const unheld = [
    ...write.permissions.filter((name) => !reached.some(({ permission }) => permission === name)),
    ...write.options.filter((name) => !reached.some((right) => right.option && right.permission === name)),
  ];
  const holdsSome = unheld.length < write.permissions.length + write.options.length;
  if (unheld.length === 0 || takesExpansion) return;
  if (holdsSome && lake.switches.get("mixedRevoke") === "takes-held") return;
  throw invalidInput(
    write.target.kind === "tag"
      ? "No permissions revoked. Revoking Tag permissions on Tags that grantee does not have permissions on."
      : `No permissions revoked. Grantee does not does not have:[${[...new Set(unheld)].join(", ")}]`,
  );
}

/** What a consumer passed on goes when the share that it rested on does. */
function dropRegrants(lake: Lake, { grantedIn: owner, target: withdrawn, actor }: Write): void {
  if (lake.switches.get("regrantsOutliveShare")) return;
  for (const regrant of [...lake.holdings.in(index.regrantsFrom(owner))]) {
    const { target, grantedIn: account } = regrant;
    const admin: Actor = { account, access: "admin", arn: lake.identities.byArn(regrant.updated.by)?.arn };
    const byPolicy =
      target.kind === "policy" && withdrawn.kind === "policy" && target.type === withdrawn.type;
    const shared = byPolicy ? sharedByPolicy(lake, account, target) : undefined;
    const left = regrant.rights.filter(
      ({ permission, over }) =>
        mayGrant(lake, admin, { target, over }, permission) &&
        (!shared || allows(shared, [permission, "ALL"], over)),
    );
    if (left.length < regrant.rights.length) store(lake, regrant, left, actor);
  }
}

/** What an account holds through any policy of this type on this owner's tags. */
function sharedByPolicy(lake: Lake, account: string, { catalog, type }: TargetOf<"policy">): Right[] {
  return accountPrincipals(lake, account)
    .flatMap((principal) => lake.holdings.in(index.policiesOf(principal, type)))
    .filter(({ target }) => target.catalog === catalog)
    .flatMap(({ rights }) => rights);
}

export function store(lake: Lake, slot: Slot, rights: readonly Right[], actor: Actor): void {
  // What is done in process has no ARN, and is listed at once.
  const lag = actor.arn ? lake.switches.get("listingLagMs") : 0;
  const stamp = { at: lake.now(), by: actor.arn ?? `arn:aws:iam::${actor.account}:root` };
  lake.holdings.write(slot, rights, stamp, lag);
}
