import type { Selection } from "./selection.ts";

/** Tag keys with their values. Keys are ANDed, values are ORed, and both are sorted. */
export type Expression = readonly { readonly key: string; readonly values: readonly string[] }[];

/** What a grant is on, spelt as the catalog spells it. `catalog` is the owner's catalog id. */
export type Target = { readonly catalog: string } & (
  | { readonly kind: "catalog" }
  | { readonly kind: "database"; readonly database: string }
  | { readonly kind: "all-tables"; readonly database: string }
  | { readonly kind: "table"; readonly database: string; readonly table: string }
  | { readonly kind: "filter"; readonly database: string; readonly table: string; readonly name: string }
  | { readonly kind: "location"; readonly arn: string }
  | { readonly kind: "tag"; readonly key: string }
  | { readonly kind: "expression"; readonly name: string }
  | { readonly kind: "policy"; readonly type: "DATABASE" | "TABLE"; readonly match: Expression | string }
);

export type TargetOf<Kind extends Target["kind"]> = Extract<Target, { kind: Kind }>;

/** A target, narrowed to some columns if it is a table and to some values if it is a tag. */
export interface Scope {
  readonly target: Target;
  readonly over: Selection;
}

const FIELDS = ["kind", "catalog", "database", "table", "name", "arn", "type", "match", "key", "values"];

export function keyOf(target: Target): string {
  return JSON.stringify(target, FIELDS);
}

/** The account that owns a catalog, given an id such as `111111111111:s3tablescatalog/metrics`. */
export function ownerOf(catalog: string): string {
  return catalog.split(":", 1)[0] ?? catalog;
}

/** The objects whose grants also apply to this one. */
export function widerThan(target: Target): Target[] {
  const { catalog } = target;
  if (target.kind === "table") return [{ kind: "all-tables", catalog, database: target.database }];
  if (target.kind !== "location") return [];
  const parents = [...target.arn.matchAll(/\/|(?<!\/)$/g)].map(({ index }) => target.arn.slice(0, index));
  return parents
    .flatMap((parent) => [parent, `${parent}/`])
    .filter((arn) => arn !== target.arn)
    .map((arn) => ({ kind: "location", catalog, arn }));
}
