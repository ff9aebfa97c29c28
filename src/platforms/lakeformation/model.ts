import { sortedUnique } from "../../engine/collections.ts";
import { type Fact, fact, type Ref, ref } from "../../engine/model.ts";
import type { Declaration, Grant, Target } from "./declaration.ts";
import { ALL, underAll } from "./privileges.ts";
import { EVERYTHING, folded, isEverything, type Selection, union } from "./selection.ts";

export interface Operator {
  /** Of a role, a session or a user. */
  readonly arn: string;
  /** `unknown` where the data lake settings may not be read. */
  readonly standing: "admin" | "read-only admin" | "ordinary" | "unknown";
}

/** What is known of one principal on one target. */
export interface Holding {
  readonly principal: string;
  /** As it is declared, or else as it is listed. */
  readonly target: Target;
  readonly declared: readonly Declaration[];
  readonly rows: readonly Grant[];
  /** Why the rows may be incomplete. */
  readonly blind?: string;
  /** The listing spells ALL out, so the permissions under it may or may not be stored. */
  readonly expanded: boolean;
}

export interface LakeContext {
  readonly region: string;
  readonly account: string;
  readonly caller: Operator;
  /** The caller, and whoever else is to be kept from a lock-out. */
  readonly operators: readonly Operator[];
  /** Read-only ones too. None where the data lake settings may not be read. */
  readonly administrators: readonly Operator[];
  /** Only in a read of everything. */
  readonly conditional?: readonly Grant[];
  /** Only in a read of everything: why tag policies could not be listed by their type. */
  readonly policiesRefused?: string;
  /** By `pairOf`. */
  readonly holdings: ReadonlyMap<string, Holding>;
}

export function principalRef(principal: string): Ref {
  return ref("principal", principal);
}

/** Neither case, nor the order of tags, nor a location's last slash makes another target. */
export function targetRef(region: string, target: Target): Ref {
  return ref(target.kind, region, target.catalog ?? "", ...namesOf(target));
}

export function refsOf(region: string, grant: Pick<Grant, "target" | "principal">): Pick<Fact, "on" | "to"> {
  return { on: targetRef(region, grant.target), to: principalRef(grant.principal) };
}

function namesOf(target: Target): string[] {
  const lower = (...names: readonly string[]): string[] => names.map((name) => name.toLowerCase());
  switch (target.kind) {
    case "catalog":
      return [];
    case "database":
    case "all-tables":
      return lower(target.database);
    case "table":
      return lower(target.database, target.table);
    case "filter":
      return lower(target.database, target.table, target.name);
    case "location":
      return [target.arn.replace(/\/+$/, "")];
    case "tag":
      return lower(target.key);
    case "expression":
      return lower(target.name);
    case "named-policy":
      return [target.type, ...lower(target.name)];
    case "policy": {
      const terms = target.terms.map(({ key, values }) => {
        const listed = values.includes("*") ? ["*"] : sortedUnique(lower(...values));
        return `${key.toLowerCase()} = ${JSON.stringify(listed)}`;
      });
      return [target.type, ...terms.sort()];
    }
  }
}

/** Marks the one fact that stands for all columns but some. No folded name has capitals. */
const EXCEPT = "ALL BUT ";

/** The `column` of each fact that makes up a selection. */
export function piecesOf(over: Selection): (string | undefined)[] {
  if (isEverything(over)) return [undefined];
  const { except, names } = folded(over);
  return except ? [EXCEPT + JSON.stringify(names)] : [...names];
}

export function selectionOf(facts: readonly Fact[]): Selection {
  return union(
    facts.map(({ column }): Selection => {
      if (column === undefined) return EVERYTHING;
      if (!column.startsWith(EXCEPT)) return { except: false, names: [column] };
      return { except: true, names: JSON.parse(column.slice(EXCEPT.length)) };
    }),
  );
}

/** The facts of one principal's grants on one target. Selections add up, however the grants split them. */
export function factsOf({ on, to }: Pick<Fact, "on" | "to">, grants: readonly Grant[]): Fact[] {
  return [false, true].flatMap((option) => {
    const namesIn = (grant: Grant): readonly string[] => (option ? grant.options : grant.permissions);
    return sortedUnique(grants.flatMap(namesIn)).flatMap((name) => {
      const over = union(grants.filter((grant) => namesIn(grant).includes(name)).map((grant) => grant.over));
      return piecesOf(over).map((column) => fact(on, to, name, { option, column }));
    });
  });
}

/** Whoever creates a database or a table is given every permission on it, each with the grant option. */
export function isCreator(
  { target, rows }: Holding,
  every: readonly string[] = [ALL, ...underAll(target)],
): boolean {
  if (target.kind !== "database" && target.kind !== "table") return false;
  return every.every((name) => rows.some(({ options }) => options.includes(name)));
}
