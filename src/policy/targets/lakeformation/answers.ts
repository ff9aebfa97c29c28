import { getOrCreate, sortedUnique } from "../../../engine/collections.ts";
import { Fault, isFault } from "../../../engine/fault.ts";
import type { Ref } from "../../../engine/model.ts";
import { reaches } from "../../../platforms/lakeformation/access.ts";
import { Refusal } from "../../../platforms/lakeformation/client.ts";
import {
  accountOf,
  type Grant,
  isPolicy,
  type Target,
  type Term,
} from "../../../platforms/lakeformation/declaration.ts";
import { nameOf } from "../../../platforms/lakeformation/describe.ts";
import type { Inventory } from "../../../platforms/lakeformation/inventory.ts";
import { type LakeContext, type Operator, targetRef } from "../../../platforms/lakeformation/model.ts";
import { everyoneIn, IAM_ALLOWED_PRINCIPALS } from "../../../platforms/lakeformation/principals.ts";
import { ALL, underAll, validPermissions } from "../../../platforms/lakeformation/privileges.ts";
import { bearsOn, givenByTags, mayMatch } from "../../../platforms/lakeformation/routes.ts";
import { isEverything, overlaps } from "../../../platforms/lakeformation/selection.ts";
import type { Answer, Route } from "../../dialect.ts";
import { objectOf, targetOf } from "./names.ts";
import { type Privilege, parsePrivileges, privilegeText } from "./privileges.ts";
import { isShare } from "./spell.ts";

type Row = Grant & { readonly byCreation?: boolean };

const NOTES = [
  "IAM and S3 policies, Identity Center groups and links are not followed.",
  "AWS does not list what another account grants directly to a role here, and may not list a policy on shared tags.",
];

export function unseenBy({ caller, policiesRefused: reason }: LakeContext): string[] {
  const policies = `Tag policies cannot be listed by type, so those on shared tags may be missing. ${reason}`;
  return [...hiddenFrom(caller), ...(reason === undefined ? [] : [policies])];
}

function hiddenFrom({ arn, standing }: LakeContext["caller"]): string[] {
  if (standing === "ordinary")
    return [`${arn} is no data lake administrator, so it sees others' grants only where it may grant.`];
  return standing === "unknown"
    ? [
        `No data lake administrator is known to ${arn}, which may not see all grants. Allow lakeformation:GetDataLakeSettings.`,
      ]
    : [];
}

async function rowsOf({ holdings, conditional = [] }: LakeContext, inventory: Inventory): Promise<Row[]> {
  const plain = [...holdings.values()].map(async (holding) => {
    // It only labels a route, so an answer does not depend on Glue for it.
    const byCreation = await inventory.wasCreatedBy(holding).catch(() => false);
    return holding.rows.map((row) => ({ ...row, byCreation }));
  });
  return [...(await Promise.all(plain)).flat(), ...conditional];
}

function routesOf(row: Row, account: string, isAsked: (held: Privilege) => boolean = () => true): Route[] {
  const { principal, target, over, permissions, options, condition, byCreation } = row;
  const on = objectOf(target, account);
  const limit = condition
    ? `if ${condition}`
    : principal === IAM_ALLOWED_PRINCIPALS
      ? "whoever IAM allows"
      : target.kind === "filter"
        ? "the filter's rows and columns"
        : undefined;
  const isOwnable = !(condition || byCreation || isShare(row, account));
  return sortedUnique([...permissions, ...options])
    .filter((name) => isAsked({ name, over }))
    .map((name) => ({
      principal,
      privilege: privilegeText({ name, over }),
      on,
      via: byCreation ? ["creator"] : [],
      condition: [limit, options.includes(name) && "may grant it"].filter(Boolean).join("; ") || undefined,
      holder: isOwnable ? principal : undefined,
    }));
}

/** An administrator reads no data by right, but may grant itself anything in its own account. */
function administering({ arn, standing }: Operator, on: Ref, privilege: string): Route[] {
  const route = { principal: arn, privilege, on, via: [`data lake ${standing}`] };
  if (privilege === "DESCRIBE") return [route];
  return standing === "admin" ? [{ ...route, condition: "after granting it to itself" }] : [];
}

export async function access(
  context: LakeContext,
  inventory: Inventory,
  matches: (principal: string) => boolean,
): Promise<Answer> {
  const { account, administrators } = context;
  const rows = await rowsOf(context, inventory);
  const everyone = everyoneIn(account);
  const catalog = objectOf({ kind: "catalog", catalog: account }, account);
  const named = sortedUnique([
    ...rows.map(({ principal }) => principal),
    ...administrators.map(({ arn }) => arn),
  ]);
  const members = named.filter((arn) => arn !== everyone && matches(arn) && reaches(everyone, arn));
  const common = rows
    .filter(({ principal }) => principal === everyone)
    .flatMap((row) => routesOf(row, account));
  const routes = [
    ...rows.filter(({ principal }) => matches(principal)).flatMap((row) => routesOf(row, account)),
    ...members.flatMap((principal) => common.map((route) => ({ ...route, principal, via: [everyone] }))),
    ...administrators
      .filter(({ arn }) => matches(arn))
      .flatMap((admin) => ["DESCRIBE", ALL].flatMap((name) => administering(admin, catalog, name))),
  ];
  const open = [everyone, IAM_ALLOWED_PRINCIPALS]
    .filter((principal) => named.includes(principal))
    .map((principal) => `While a role or user exists here, it may also use what ${principal} holds.`);
  return { routes, unseen: unseenBy(context), notes: [...NOTES, ...open] };
}

export async function whoCan(
  context: LakeContext,
  inventory: Inventory,
  object: Ref,
  privilege: string | undefined,
): Promise<Answer> {
  const { account, administrators } = context;
  const named = targetOf(object);
  const target = { ...named, catalog: named.catalog ?? account };
  const asked = privilege === undefined ? undefined : askedOf(privilege, target);
  const rows = await rowsOf(context, inventory);
  const unseen = unseenBy(context);
  const reaching = [
    ...rows.filter((row) => bearsOn(row.target, target)),
    ...(await byTags(rows, target, inventory, unseen)),
  ];
  const gives =
    (row: Row) =>
    (held: Privilege): boolean =>
      asked?.some((each) => implies(held, each, row.target)) ?? true;
  const powers = asked?.map(({ name }) => name) ?? ["DESCRIBE", ALL];
  const isOwn = accountOf(target.catalog) === account;
  const routes = [
    ...reaching.flatMap((row) => routesOf(row, account, gives(row))),
    ...(isOwn ? administrators : []).flatMap((admin) =>
      powers.flatMap((name) => administering(admin, object, name)),
    ),
  ];
  const shares = isOwn ? [] : [`The administrators of ${account} may grant what is shared with it.`];
  return { routes, unseen, notes: [...NOTES, ...shares] };
}

/** A slip in the privilege must not read as "nobody can". */
function askedOf(privilege: string, target: Target): Privilege[] {
  const inside = target.kind === "database" ? underAll({ ...target, kind: "all-tables" }) : [];
  const valid = sortedUnique([
    ...validPermissions(target, { except: true, names: target.kind === "tag" ? ["*"] : [] }),
    ...inside,
  ]);
  const asked = parsePrivileges([privilege]);
  const wrong = asked.find(({ name }) => !valid.includes(name));
  if (!wrong) return asked;
  throw new Fault(`${wrong.name} is not a privilege on this object`, `Valid here: ${valid.join(", ")}.`);
}

/** Any permission lets its holder describe an object. ALL asks about any permission. */
function implies(held: Privilege, asked: Privilege, on: Target): boolean {
  const byName =
    [held.name, ALL, "DESCRIBE"].includes(asked.name) ||
    (held.name === ALL && underAll(on).includes(asked.name));
  const anyValue = on.kind === "tag" && [...held.over.names, ...asked.over.names].includes("*");
  return byName && (anyValue || isEverything(asked.over) || overlaps(held.over, asked.over));
}

/** What tag policies give on an object and on the tables in it. What cannot be read is added to `unseen`. */
async function byTags(
  rows: readonly Row[],
  asked: Target,
  inventory: Inventory,
  unseen: string[],
): Promise<Row[]> {
  if (!("database" in asked)) return [];
  const { catalog, database } = asked;
  const policies = rows.filter(({ target }) => isPolicy(target));
  const tableCalled = (table: string): Target => ({ kind: "table", catalog, database, table });
  const objects = "table" in asked ? [tableCalled(asked.table)] : asked.kind === "database" ? [asked] : [];
  if (!("table" in asked) && policies.some((row) => mayMatch(row, tableCalled("")))) {
    const tables = await inventory.tables(catalog, database).catch((error: unknown) => {
      if (!isFault(error)) throw error;
      unseen.push(
        `The tables of ${database} cannot be listed, so their tag policies are left out. ${error.detail}`,
      );
      return [];
    });
    for (const { name } of tables) objects.push(tableCalled(name));
  }

  const saved = new Map<string, Promise<readonly Term[] | Refusal>>();
  const termsOf = async ({ target }: Row): Promise<readonly Term[] | undefined> => {
    if (target.kind !== "named-policy") return target.kind === "policy" ? target.terms : undefined;
    const terms = await getOrCreate(saved, target.catalog + target.name, () =>
      inventory.expression(target.catalog, target.name),
    );
    if (!(terms instanceof Refusal)) return terms;
    unseen.push(`The expression ${target.name} cannot be read, so its policies are left out (${terms}).`);
    return undefined;
  };
  const given = objects.map(async (object): Promise<Row[]> => {
    const tagging = await inventory.tagging(object);
    if (tagging instanceof Refusal) {
      unseen.push(
        `The ${nameOf(targetRef("", object))} does not exist, or its tags are hidden (${tagging}).`,
      );
      return [];
    }
    const found: Row[] = [];
    for (const policy of policies.filter((row) => mayMatch(row, object))) {
      const terms = await termsOf(policy);
      if (terms) found.push(...givenByTags(policy, terms, tagging));
    }
    return found;
  });
  return (await Promise.all(given)).flat();
}
