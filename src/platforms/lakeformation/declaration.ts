import type { Fault } from "../../engine/fault.ts";
import type { Selection } from "./selection.ts";

export interface Term {
  readonly key: string;
  readonly values: readonly string[];
}

export type PolicyType = "DATABASE" | "TABLE";

/** What a grant is on, as it is spelt. `catalog` is the owner's id, and null until a declaration is placed. */
export type Target = { readonly catalog: string | null } & (
  | { readonly kind: "catalog" }
  | { readonly kind: "database"; readonly database: string }
  | { readonly kind: "all-tables"; readonly database: string }
  | { readonly kind: "table"; readonly database: string; readonly table: string }
  | { readonly kind: "filter"; readonly database: string; readonly table: string; readonly name: string }
  | { readonly kind: "location"; readonly arn: string }
  | { readonly kind: "tag"; readonly key: string }
  | { readonly kind: "expression"; readonly name: string }
  | { readonly kind: "policy"; readonly type: PolicyType; readonly terms: readonly Term[] }
  | { readonly kind: "named-policy"; readonly type: PolicyType; readonly name: string }
);

/** One row of a listing, or one entry of a write. */
export interface Grant {
  readonly principal: string;
  readonly target: Target;
  /** A table's columns, or a tag's values, among which `*` is one like any other. Elsewhere everything. */
  readonly over: Selection;
  readonly permissions: readonly string[];
  /** The permissions that may be passed on. */
  readonly options: readonly string[];
  /** Only on a listed row. It makes a grant of another kind, which is never touched. */
  readonly condition?: string;
}

export interface Declaration extends Grant {
  readonly authoritative: boolean;
  /** Null is the connection's. */
  readonly region: string | null;
  /** The account whose permissions are managed, as requests name it. Null is the caller's. */
  readonly catalog: string | null;
  /** The account that the caller must be in. */
  readonly account: string | null;
  /** It was applied earlier, so it is worth a costly search before it is called missing. */
  readonly recorded: boolean;
  /** Why its tags' owner could not be told. */
  readonly obstacle?: Fault;
}

export function accountOf(catalog: string | null): string {
  return catalog?.split(":", 1)[0] ?? "";
}

export function isSubCatalog(catalog: string | null): boolean {
  return catalog?.includes(":") ?? false;
}

export function isPolicy(target: Target): target is Extract<Target, { type: PolicyType }> {
  return target.kind === "policy" || target.kind === "named-policy";
}

/** A tag policy on another account's tags. AWS accepts these, and may show them in no listing. */
export function isSharedPolicy(target: Target, account: string): boolean {
  return isPolicy(target) && accountOf(target.catalog) !== account;
}

export function tagKeysOf(target: Target): string[] {
  if (target.kind === "tag") return [target.key];
  return target.kind === "policy" ? target.terms.map(({ key }) => key) : [];
}
