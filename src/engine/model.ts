/** An object or a principal, in canonical spelling. It is unique within its platform. */
export interface Ref {
  readonly kind: string;
  readonly path: readonly string[];
  readonly key: string;
}

export function ref(kind: string, ...path: readonly string[]): Ref {
  return { kind, path, key: kind + JSON.stringify(path) };
}

interface Qualifiers {
  /** The right to pass `name` on. It is a fact of its own, beside the one that gives `name`. */
  readonly option?: boolean;
  readonly column?: string;
}

/**
 * One indivisible piece of access: `to` holds `name` on `on`. A fact has no value that could change, so
 * comparing, merging and diffing access are all operations on sets.
 */
export interface Fact extends Qualifiers {
  readonly on: Ref;
  readonly to: Ref;
  readonly name: string;
  readonly key: string;
}

export function fact(on: Ref, to: Ref, name: string, qualifiers: Qualifiers = {}): Fact {
  const { option = false, column } = qualifiers;
  const key = `${on.key}${to.key}${name}\0${option ? "+" : ""}\0${column ?? ""}`;
  return { on, to, name, option, column, key };
}

/** The facts that match every given part. Name `on` and `to` where you can: they are looked up in an index. */
export interface Scope {
  readonly on?: Ref;
  readonly to?: Ref;
  readonly only?: (fact: Fact) => boolean;
}

export function covers({ on, to, only }: Scope, fact: Fact): boolean {
  return (!on || on.key === fact.on.key) && (!to || to.key === fact.to.key) && (!only || only(fact));
}

/** Something with a lifecycle of its own: an account, a role, a database, a directory. */
export interface Entity {
  readonly ref: Ref;
  /** In canonical spelling. A setting that a claim leaves out is not compared. */
  readonly settings: Readonly<Record<string, string>>;
}

export interface LiveEntity extends Entity {
  /** The data that would be lost with it, such as "3 tables". */
  readonly contents?: string;
}

export interface WantedEntity extends Entity {
  /**
   * `owned` is created and dropped, and never taken over. `adopted` may be there already.
   * `borrowed` is only edited.
   */
  readonly tenure: "owned" | "adopted" | "borrowed";
  /** Written whenever present, and never compared. */
  readonly secrets?: Readonly<Record<string, string>>;
}

/** The key of what one principal holds on one object. */
export function pairOf({ on, to }: Pick<Fact, "on" | "to">): string {
  return on.key + to.key;
}
