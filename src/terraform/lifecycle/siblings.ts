import { getOrCreate } from "../../engine/collections.ts";
import { bucketOf, bucketsAround, FactSet } from "../../engine/fact-set.ts";
import { covers, type Fact, type Ref, type Scope } from "../../engine/model.ts";
import type { Outcome } from "../../engine/outcome.ts";
import type { Claim } from "../../engine/platform.ts";
import type { Values } from "../../schema/value.ts";

export interface Sibling {
  readonly claim: Claim;
  /** Its configuration is new, or is not what was last applied. */
  readonly edited: boolean;
  /** The apply is sure to see it, and so to restore whatever it declares. */
  readonly applies: boolean;
}

type Move = Pick<Outcome<unknown>, "claim" | "adds" | "removes">;

export interface Contradiction {
  readonly other: Sibling;
  /** What one of the two declares and the other would revoke. */
  readonly facts: readonly Fact[];
}

/**
 * What this process has seen of one platform's blocks. Terraform never tells a provider a block's address,
 * so each goes by a token. A plan sees every block; an apply sees only those that change.
 */
export class Siblings {
  readonly #priors = new Map<string, Values>();
  readonly #blocks = new Map<string, Sibling>();
  readonly #wanted = new FactSet();
  readonly #wantedBy = new Map<string, Set<string>>();
  readonly #scopes = new Map<string, { readonly scope: Scope; readonly token: string }[]>();
  /** The keys of the facts and entities that some block's state has. */
  readonly #held = new Set<string>();
  readonly #going = new Set<string>();
  readonly #swept = new Set<string>();
  /** By an entity's key, the blocks that create or drop it. */
  readonly #handlers = new Map<string, Set<string>>();

  /** By subject and token, what the blocks change where the order matters. */
  readonly #moves = new Map<string, Map<string, Move>>();

  /** Keeps a block's prior state for the second call that a replacement gets, which comes without it. */
  keepPrior(token: string, prior: Values): void {
    this.#priors.set(token, prior);
  }

  priorOf(token: string): Values | undefined {
    return this.#priors.get(token);
  }

  noteHeld(claim: Claim, facts: readonly Fact[]): void {
    for (const { key } of facts) this.#held.add(key);
    if (claim.entity?.tenure === "owned") this.#held.add(claim.entity.ref.key);
  }

  isHeld({ key }: Fact | Ref): boolean {
    return this.#held.has(key);
  }

  /** These will be revoked or dropped, whoever turns out to declare them. */
  noteGoing(going: readonly (Fact | Ref)[]): void {
    for (const { key } of going) this.#going.add(key);
  }

  isGoing({ key }: Fact | Ref): boolean {
    return this.#going.has(key);
  }

  /** These go along with something that they depend on, so granting them again will not bring them back. */
  noteSwept(facts: readonly Fact[]): void {
    for (const { key } of facts) this.#swept.add(key);
  }

  isSwept({ key }: Fact): boolean {
    return this.#swept.has(key);
  }

  /** Notes that a block creates or drops an entity, and says whether it is the only one that does. */
  handlesAlone(token: string, { key }: Ref): boolean {
    return getOrCreate(this.#handlers, key, () => new Set()).add(token).size === 1;
  }

  /** Notes what a block changes, and gives the harm if it and another block ran in the wrong order. */
  harmOfDisorder(token: string, move: Move): string | undefined {
    const { subject, harmOfGap } = move.claim;
    if (!harmOfGap) return undefined;
    const between = (loser: Move, gainer: Move): string[] =>
      loser.removes.flatMap((lost) => gainer.adds.flatMap((gained) => harmOfGap(lost, gained) ?? []));
    const moves = getOrCreate(this.#moves, subject, () => new Map<string, Move>()).set(token, move);
    const others = [...moves.values()].filter((other) => other !== move);
    return others.flatMap((other) => [...between(move, other), ...between(other, move)])[0];
  }

  declare(token: string, block: Sibling): void {
    for (const { key } of this.#blocks.get(token)?.claim.wants ?? []) this.#wantedBy.get(key)?.delete(token);
    this.#blocks.set(token, block);
    for (const fact of block.claim.wants) {
      this.#wanted.add(fact);
      getOrCreate(this.#wantedBy, fact.key, () => new Set()).add(token);
    }
    for (const scope of block.claim.owns)
      getOrCreate(this.#scopes, bucketOf(scope), () => []).push({ scope, token });
  }

  /** The blocks that declare a fact, leaving out the one that asks. */
  wanting({ key }: Fact, asker?: string): Sibling[] {
    const tokens = [...(this.#wantedBy.get(key) ?? [])].filter((token) => token !== asker);
    return tokens.flatMap((token) => this.#blocks.get(token) ?? []);
  }

  /** Whether a block that the apply is sure to see owns a fact, and so will settle it for itself. */
  hasHeir(fact: Fact): boolean {
    return this.#owning(fact).some(({ block }) => block.applies);
  }

  /** Whether other blocks declare a fact, and the apply may see none of them. */
  wouldBeLost(fact: Fact, asker?: string): boolean {
    const others = this.wanting(fact, asker);
    return others.length > 0 && !others.some(({ applies }) => applies);
  }

  contradictions(token: string): Contradiction[] {
    const { owns = [], wants = [] } = this.#blocks.get(token)?.claim ?? {};
    const disputed = new Map<Sibling, FactSet>();
    const dispute = (other: Sibling, fact: Fact): void =>
      getOrCreate(disputed, other, () => new FactSet()).add(fact);
    const isWantedBy = (fact: Fact, wanter: string): boolean =>
      this.#wantedBy.get(fact.key)?.has(wanter) ?? false;

    for (const fact of owns.flatMap((scope) => this.#wanted.within(scope))) {
      if (!isWantedBy(fact, token)) for (const other of this.wanting(fact)) dispute(other, fact);
    }
    for (const fact of wants) {
      for (const { token: owner, block } of this.#owning(fact))
        if (!isWantedBy(fact, owner)) dispute(block, fact);
    }
    return [...disputed].map(([other, facts]) => ({ other, facts: [...facts] }));
  }

  #owning(fact: Fact): { readonly token: string; readonly block: Sibling }[] {
    const filed = bucketsAround(fact).flatMap((bucket) => this.#scopes.get(bucket) ?? []);
    return filed.flatMap(({ scope, token }) => {
      const block = this.#blocks.get(token);
      return block?.claim.owns.includes(scope) && covers(scope, fact) ? [{ token, block }] : [];
    });
  }
}
