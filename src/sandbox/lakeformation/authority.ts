import type { Tags } from "./catalog.ts";
import type { Holding, Right } from "./holdings.ts";
import { accountOf, IAM_ALLOWED_PRINCIPALS, type Identity } from "./identities.ts";
import { index } from "./indexes.ts";
import type { Lake } from "./lake.ts";
import { selectValues } from "./resolve.ts";
import { covers, EVERYTHING, isEverything, select, union } from "./selection.ts";
import { type Expression, ownerOf, type Scope, type Target, type TargetOf, widerThan } from "./target.ts";

/** Whom a decision is about: an identity, or with no `arn` any administrator of the account. */
export type Actor = Pick<Identity, "account" | "access"> & { readonly arn?: string };

/** Decisions go by `rights`, and the effective listing by `listed`. */
type View = "rights" | "listed";

/** The grantees that stand for a whole account. */
export function accountPrincipals(lake: Lake, account: string): string[] {
  return [account, ...(lake.identities.accounts.get(account)?.memberOf ?? [])];
}

/** The grantees whose grants an actor can use. What is shared with an account reaches only its admins. */
export function principalsOf(lake: Lake, { arn, account, access }: Actor): string[] {
  return [
    ...(arn ? [arn, `${account}:IAMPrincipals`] : []),
    ...(access === "ordinary" ? [] : accountPrincipals(lake, account)),
  ];
}

/** What these grantees hold on a target: by name, through a wider object, or through its tags. */
export function rightsOn(lake: Lake, principals: readonly string[], target: Target, view: View): Right[] {
  const targets = [target, ...widerThan(target)];
  return principals.flatMap((principal) => {
    const held = (on: Target): Right[] =>
      lake.holdings.in(index.heldOn(principal, on)).flatMap((holding) => usable(holding, view));
    const implied =
      target.kind === "database" && held({ ...target, kind: "all-tables" }).length > 0 ? [DESCRIBE] : [];
    const tagged =
      target.kind === "database" || target.kind === "table" ? byTags(lake, principal, target, view) : [];
    return [...targets.flatMap(held), ...implied, ...tagged];
  });
}

export const DESCRIBE: Right = { permission: "DESCRIBE", option: false, over: EVERYTHING };

/** Conditions are stored and listed but never evaluated, so a conditional grant gives nothing here. */
function usable(holding: Holding, view: View): readonly Right[] {
  return holding.condition === undefined ? holding[view] : [];
}

function byTags(lake: Lake, principal: string, on: TargetOf<"database" | "table">, view: View): Right[] {
  const { objects, holdings } = lake;
  return holdings.in(index.policiesOf(principal, on.kind.toUpperCase())).flatMap((holding) => {
    const { target } = holding;
    if (target.kind !== "policy" || ownerOf(target.catalog) !== ownerOf(on.catalog)) return [];
    const expression = objects.expressionOf(target.catalog, target.match);
    if (!expression?.every(({ key }) => objects.tags.get([ownerOf(on.catalog)], key))) return [];
    const columns = (on.kind === "table" && objects.table(on)?.columns) || [];
    const matching = columns.filter((column) => matches(expression, objects.tagsOn(on, column)));
    if (matching.length === columns.length && matches(expression, objects.tagsOn(on))) {
      return usable(holding, view);
    }
    // Where only some columns carry the tags, only SELECT on those is given.
    return usable(holding, view)
      .filter(({ permission }) => matching.length > 0 && ["SELECT", "ALL"].includes(permission))
      .map(({ option }) => ({ permission: "SELECT", option, over: select("only", matching) }));
  });
}

function matches(expression: Expression, tags: Tags): boolean {
  return expression.every(
    ({ key, values }) =>
      Object.hasOwn(tags, key) && values.some((value) => value === "*" || value === tags[key]),
  );
}

/** IAM_ALLOWED_PRINCIPALS stands for every identity in the account that owns the object. */
export function effectiveRights(lake: Lake, actor: Actor, target: Target, view: View = "rights"): Right[] {
  const everyone = ownerOf(target.catalog) === actor.account ? [IAM_ALLOWED_PRINCIPALS] : [];
  return rightsOn(lake, [...principalsOf(lake, actor), ...everyone], target, view);
}

export function maySee(lake: Lake, actor: Actor, target: Target): boolean {
  const { catalog } = target;
  if (ownerOf(catalog) === actor.account && (actor.access !== "ordinary" || target.kind === "catalog")) {
    return true;
  }
  if (effectiveRights(lake, actor, target).length > 0) return true;
  if (target.kind === "policy") return mayUseExpression(lake, actor, target, TAG_VIEWERS);
  // A database shows to whoever can see something in it.
  return (
    target.kind === "database" &&
    lake.objects.tables
      .list([catalog, target.database])
      .some(({ table }) => maySee(lake, actor, { ...target, kind: "table", table }))
  );
}

/** Whether the actor may grant and revoke this permission. */
export function mayGrant(lake: Lake, actor: Actor, { target, over }: Scope, permission: string): boolean {
  const isAdmin = actor.access === "admin";
  if (isAdmin && ownerOf(target.catalog) === actor.account) return true;
  const writer = isAdmin ? actor : { ...actor, access: "ordinary" as const };
  const options = effectiveRights(lake, writer, target).filter(({ option }) => option);
  if (allows(options, [permission, "ALL"], over)) return true;
  if (target.kind !== "policy") return false;
  // The very expression that was shared needs the grant option; any other needs only sight of its tags.
  if (isShared(lake, actor.account, target)) return false;
  return mayUseExpression(lake, writer, target, isAdmin ? TAG_VIEWERS : ["GRANT_WITH_LF_TAG_EXPRESSION"]);
}

export function mayGrantAnything(lake: Lake, actor: Actor, target: Target): boolean {
  return (
    effectiveRights(lake, actor, target).some(({ option }) => option) ||
    (target.kind === "policy" && mayUseExpression(lake, actor, target, ["GRANT_WITH_LF_TAG_EXPRESSION"]))
  );
}

const TAG_VIEWERS = ["DESCRIBE", "ASSOCIATE", "GRANT_WITH_LF_TAG_EXPRESSION"];

function mayUseExpression(
  lake: Lake,
  actor: Actor,
  { catalog, match }: TargetOf<"policy">,
  anyOf: readonly string[],
): boolean {
  const has = (target: Target, values: readonly string[]): boolean =>
    allows(effectiveRights(lake, actor, target), anyOf, selectValues(values));
  return typeof match === "string"
    ? has({ kind: "expression", catalog, name: match }, ["*"])
    : match.every(({ key, values }) => has({ kind: "tag", catalog: ownerOf(catalog), key }, values));
}

export function allows(rights: readonly Right[], anyOf: readonly string[], over: Scope["over"]): boolean {
  const reach = rights.filter(({ permission }) => anyOf.includes(permission)).map((right) => right.over);
  return reach.some(isEverything) || (reach.length > 0 && covers(reach.reduce(union), over));
}

function isShared(lake: Lake, account: string, policy: Target): boolean {
  return rightsOn(lake, accountPrincipals(lake, account), policy, "rights").length > 0;
}

/** A tag policy on another account's tags, with an expression other than one that was shared. */
export function isNarrower(lake: Lake, { target, grantedIn }: Holding): boolean {
  return (
    target.kind === "policy" && ownerOf(target.catalog) !== grantedIn && !isShared(lake, grantedIn, target)
  );
}

/** Whether a holding belongs in this actor's listings. */
export function mayList(lake: Lake, actor: Actor, holding: Holding): boolean {
  const { principal, grantedIn, target } = holding;
  if (grantedIn === actor.account && actor.access !== "ordinary") return true;
  // So a recipient's admin sees what its account was given, but not what one of its roles was given.
  if (principalsOf(lake, actor).includes(principal)) return true;
  return grantedIn === actor.account && mayGrantAnything(lake, actor, target);
}

/** The actor that a principal's own requests would run as, if it ever runs any in this account. */
export function actorFor(lake: Lake, principal: string, account: string): Actor | undefined {
  if (!principal.startsWith("arn:") || accountOf(principal) !== account) return undefined;
  return lake.identities.byArn(principal) ?? { arn: principal, account, access: "ordinary" };
}
