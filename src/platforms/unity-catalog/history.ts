import { createHash } from "node:crypto";
import type { Facts } from "../../engine/fact-set.ts";

/** How long a read may still show what a write has replaced. */
export const LAG_MS = 60_000;

/**
 * The lists that this process's writes have replaced on one securable. A write's reply is trusted with no
 * polling, so the next batch can be served one of them, and must not be built on it.
 */
export class History {
  readonly #replacedAt = new Map<string, number>();

  record(before: Facts, after: Facts): void {
    this.#replacedAt.set(fingerprint(before), Date.now());
    this.#replacedAt.delete(fingerprint(after));
  }

  /** After a write whose outcome is not known, any list may be the current one. */
  forget(): void {
    this.#replacedAt.clear();
  }

  isStale(facts: Facts): boolean {
    return this.#replacedAt.size > 0 && Date.now() - (this.#replacedAt.get(fingerprint(facts)) ?? 0) < LAG_MS;
  }
}

/** A write's reply leaves out deleted principals. */
function fingerprint(facts: Facts): string {
  const keys = facts.within({ only: ({ to }) => to.kind !== "deleted" }).map(({ key }) => key);
  return createHash("sha256").update(keys.sort().join()).digest("base64");
}
