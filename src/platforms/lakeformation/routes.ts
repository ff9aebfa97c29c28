/** Which stored grants reach an object. Pure. */
import { accountOf, type Grant, isPolicy, type Target, type Term } from "./declaration.ts";
import { targetRef } from "./model.ts";
import { ALL } from "./privileges.ts";
import { isEverything, isNothing, type Selection } from "./selection.ts";

/** Values by their keys, both in lower case. */
export type Tags = ReadonlyMap<string, string>;

export interface Tagging {
  readonly tags: Tags;
  /** A column that is not here has its table's tags. */
  readonly columns: readonly { readonly name: string; readonly tags: Tags }[];
}

/** Whether a grant on `held` gives something on `asked`, or on a part of it, by name. */
export function bearsOn(held: Target, asked: Target): boolean {
  const [here, there] = [targetRef("", held), targetRef("", asked)];
  const [[, catalog, ...names], [, askedCatalog, ...askedNames]] = [here.path, there.path];
  if (here.key === there.key) return true;
  if (catalog !== askedCatalog) return false;
  if (held.kind === "location" && asked.kind === "location")
    return `${askedNames[0]}/`.startsWith(`${names[0]}/`) || `${names[0]}/`.startsWith(`${askedNames[0]}/`);
  if (!("database" in held && "database" in asked) || names[0] !== askedNames[0]) return false;
  if (held.kind === "database") return false;
  // Whoever may read a whole table may read what any of its filters shows.
  if (held.kind === "all-tables" || asked.kind === "database" || asked.kind === "all-tables") return true;
  return names[1] === askedNames[1] && held.kind !== asked.kind;
}

/** Whether a grant is a tag policy that can match this object. */
export function mayMatch({ target }: Grant, object: Target): boolean {
  return (
    isPolicy(target) &&
    target.type.toLowerCase() === object.kind &&
    accountOf(target.catalog) === accountOf(object.catalog)
  );
}

/** What a tag policy gives on an object. Where only some columns match, that is SELECT on those. */
export function givenByTags(policy: Grant, terms: readonly Term[], { tags, columns }: Tagging): Grant[] {
  const except = satisfies(tags, terms);
  const names = columns.filter((column) => satisfies(column.tags, terms) !== except).map(({ name }) => name);
  const over: Selection = { except, names };
  if (isEverything(over)) return [policy];
  const reading = (list: readonly string[]): string[] =>
    list.includes("SELECT") || list.includes(ALL) ? ["SELECT"] : [];
  if (isNothing(over)) return [];
  return [{ ...policy, over, permissions: reading(policy.permissions), options: reading(policy.options) }];
}

/** Every key must match, by any of its values. */
function satisfies(tags: Tags, terms: readonly Term[]): boolean {
  return terms.every(({ key, values }) => {
    const assigned = tags.get(key.toLowerCase());
    return assigned !== undefined && values.some((value) => ["*", assigned].includes(value.toLowerCase()));
  });
}
