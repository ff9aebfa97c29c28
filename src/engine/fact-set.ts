import type { Fact, Scope } from "./model.ts";

/** A readable set of facts, in which a look-up costs what it returns. */
export interface Facts {
  has(fact: Fact): boolean;
  within(scope: Scope): Fact[];
}

const INDEXES = {
  all: (): string => "",
  on: ({ on }: Scope): string => `${on?.key}`,
  to: ({ to }: Scope): string => `${to?.key}`,
  pair: ({ on, to }: Scope): string => `${on?.key}${to?.key}`,
};

type IndexName = keyof typeof INDEXES;

function indexFor({ on, to }: Scope): IndexName {
  if (on) return to ? "pair" : "on";
  return to ? "to" : "all";
}

/** The bucket in which a scope's facts are filed. */
export function bucketOf(scope: Scope): string {
  const index = indexFor(scope);
  return index + INDEXES[index](scope);
}

/** The buckets of every scope that could cover a fact. */
export function bucketsAround({ on, to }: Pick<Fact, "on" | "to">): string[] {
  return [{}, { on }, { to }, { on, to }].map(bucketOf);
}

export class FactSet implements Facts, Iterable<Fact> {
  readonly #facts = new Map<string, Fact>();
  /** Each is built when it is first asked for, and kept up from then on. */
  readonly #indexes = new Map<IndexName, Map<string, Set<Fact>>>();

  constructor(facts: Iterable<Fact> = []) {
    for (const fact of facts) this.add(fact);
  }

  get size(): number {
    return this.#facts.size;
  }

  [Symbol.iterator](): Iterator<Fact> {
    return this.#facts.values();
  }

  has(fact: Fact): boolean {
    return this.#facts.has(fact.key);
  }

  add(fact: Fact): void {
    if (this.has(fact)) return;
    this.#facts.set(fact.key, fact);
    for (const [name, index] of this.#indexes) file(index, name, fact);
  }

  delete(fact: Fact): void {
    const stored = this.#facts.get(fact.key);
    if (!stored) return;
    this.#facts.delete(fact.key);
    for (const [name, index] of this.#indexes) index.get(INDEXES[name](stored))?.delete(stored);
  }

  within(scope: Scope): Fact[] {
    const name = indexFor(scope);
    const facts = [...(name === "all" ? this : (this.#index(name).get(INDEXES[name](scope)) ?? []))];
    return scope.only ? facts.filter(scope.only) : facts;
  }

  #index(name: IndexName): Map<string, Set<Fact>> {
    let index = this.#indexes.get(name);
    if (!index) {
      index = new Map();
      for (const fact of this) file(index, name, fact);
      this.#indexes.set(name, index);
    }
    return index;
  }
}

function file(index: Map<string, Set<Fact>>, name: IndexName, fact: Fact): void {
  const key = INDEXES[name](fact);
  const bucket = index.get(key);
  if (bucket) bucket.add(fact);
  else index.set(key, new Set([fact]));
}

/** Edits laid over a set that stays untouched, so that a plan costs what it changes. */
export class Overlay implements Facts {
  readonly adds = new FactSet();
  readonly removes = new FactSet();
  readonly #base: Facts;

  constructor(base: Facts) {
    this.#base = base;
  }

  has(fact: Fact): boolean {
    return this.adds.has(fact) || (this.#base.has(fact) && !this.removes.has(fact));
  }

  within(scope: Scope): Fact[] {
    return this.#base
      .within(scope)
      .filter((fact) => !this.removes.has(fact))
      .concat(this.adds.within(scope));
  }

  add(fact: Fact): void {
    if (this.#base.has(fact)) this.removes.delete(fact);
    else this.adds.add(fact);
  }

  remove(fact: Fact): void {
    if (this.#base.has(fact)) this.removes.add(fact);
    else this.adds.delete(fact);
  }
}
