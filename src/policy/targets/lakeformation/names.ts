/** An object's name is bare in the account's own catalog, and starts with `OWNER::` in any other. */
import { sortedUnique } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import { type Ref, ref } from "../../../engine/model.ts";
import type { Target, Term } from "../../../platforms/lakeformation/declaration.ts";
import { quoted, WORD, wordsIn } from "./quoting.ts";

const POLICY_KINDS = { DATABASE: "tagged_databases", TABLE: "tagged_tables" } as const;
const TERM = `${WORD}=${WORD}(?:[|,]${WORD})*`;
const EXPRESSION = new RegExp(`^${TERM}(?:&${TERM})*$`);

export function splitOwner(text: string): [owner: string | null, name: string] {
  const [, owner, name = text] = /^(\d{12}(?::[^:]+)?)::(.+)$/s.exec(text) ?? [];
  return [owner ?? null, name];
}

export function withOwner(owner: string | null, name: string): string {
  return owner === null ? name : `${owner}::${name}`;
}

function termsOf(text: string): Term[] | undefined {
  if (!EXPRESSION.test(text)) return undefined;
  return (text.match(new RegExp(TERM, "g")) ?? [])
    .map(wordsIn)
    .map(([key = "", ...values]) => ({ key, values }));
}

function expressionText(terms: readonly Term[], any: string): string {
  const texts = terms.map(({ key, values }) => {
    const listed = sortedUnique(values.map((value) => quoted(value.toLowerCase())));
    const isAny = values.some((value) => /^\\?\*$/.test(value));
    return `${quoted(key.toLowerCase())}=${isAny ? any : listed.join("|")}`;
  });
  return texts.sort().join(" & ");
}

export function normalize(kind: string, [first, ...rest]: readonly string[]): readonly string[] {
  if (first === undefined || kind === "subcatalog") return first === undefined ? [] : [first];
  if (kind === "location") return [first.replace(/\/+$/, "")];
  const [owner, name] = splitOwner(first);
  const terms = kind.startsWith("tagged_") ? termsOf(name) : undefined;
  // As a tag's value, * is the service's own word for any value, and no pattern.
  const canonical = terms ? expressionText(terms, "\\*") : name.toLowerCase();
  return [withOwner(owner, canonical), ...rest.map((part) => part.toLowerCase())];
}

export function parents({ kind, path: [first = "", table = ""] }: Ref): Ref[] {
  if (kind === "catalog" || kind === "subcatalog") return [];
  const [owner] = splitOwner(first);
  const above = [owner === null ? ref("catalog") : ref("subcatalog", owner)];
  if (["all_tables", "table", "filter"].includes(kind)) above.push(ref("database", first));
  if (kind === "filter") above.push(ref("table", first, table));
  if (kind === "location") {
    for (const { index } of first.matchAll(/\//g)) above.push(ref(kind, first.slice(0, index)));
  }
  return above;
}

export function targetOf({ kind, path: [first = "", table = "", filter = ""] }: Ref): Target {
  const [catalog, name] = splitOwner(first);
  switch (kind) {
    case "catalog":
      return { kind, catalog: null };
    case "subcatalog":
      return { kind: "catalog", catalog: first };
    case "database":
      return { kind, catalog, database: name };
    case "all_tables":
      return { kind: "all-tables", catalog, database: name };
    case "table":
      return { kind, catalog, database: name, table };
    case "filter":
      return { kind, catalog, database: name, table, name: filter };
    case "location":
      return { kind, catalog, arn: name };
    case "tag":
      return { kind, catalog, key: name };
    case "expression":
      return { kind, catalog, name };
  }
  const type = kind === POLICY_KINDS.DATABASE ? "DATABASE" : "TABLE";
  const terms = termsOf(name);
  if (terms) return { kind: "policy", catalog, type, terms };
  const [named] = new RegExp(`^${WORD}$`).test(name) ? wordsIn(name) : [];
  if (named !== undefined) return { kind: "named-policy", catalog, type, name: named };
  throw new Fault(
    `${JSON.stringify(name)} is no tag expression`,
    "Write it as domain=sales|marketing & pii=no, or give the name of a saved expression.",
    { at: ["object"] },
  );
}

export function objectOf(target: Target, account: string): Ref {
  const owner = target.catalog === account ? null : target.catalog;
  const named = (kind: string, first: string, ...rest: readonly string[]): Ref =>
    ref(kind, withOwner(owner, first.toLowerCase()), ...rest.map((part) => part.toLowerCase()));
  switch (target.kind) {
    case "catalog":
      return owner === null ? ref("catalog") : ref("subcatalog", owner);
    case "database":
      return named("database", target.database);
    case "all-tables":
      return named("all_tables", target.database);
    case "table":
      return named("table", target.database, target.table);
    case "filter":
      return named("filter", target.database, target.table, target.name);
    case "location":
      return ref("location", withOwner(owner, target.arn.replace(/\/+$/, "")));
    case "tag":
      return named("tag", target.key);
    case "expression":
      return named("expression", target.name);
    case "named-policy":
      return named(POLICY_KINDS[target.type], quoted(target.name));
    case "policy":
      return named(POLICY_KINDS[target.type], expressionText(target.terms, "*"));
  }
}
