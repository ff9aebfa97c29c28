/** Reads that still show what a write has replaced: one of this process, or one of the command before it. */
import { createHash } from "node:crypto";
import { type Change, ownedBy, stillKept, stillPinned } from "./change.ts";
import { FactSet, type Facts } from "./fact-set.ts";
import type { Fact } from "./model.ts";
import { pause } from "./pause.ts";
import type { Platform, Snapshot } from "./platform.ts";

/**
 * The lists that this process's writes have replaced in one unit. A write's reply is trusted with no polling,
 * so the next read can be served one of them, and nothing may be built on it.
 */
export class History {
  readonly #lagMs: number;
  readonly #only: ((fact: Fact) => boolean) | undefined;
  readonly #replacedAt = new Map<string, number>();

  /** `only` picks the facts that a write's reply lists, if it leaves some out. */
  constructor(lagMs: number, only?: (fact: Fact) => boolean) {
    this.#lagMs = lagMs;
    this.#only = only;
  }

  record(before: Facts, after: Facts): void {
    this.#replacedAt.set(fingerprint(before, this.#only), Date.now());
    this.#replacedAt.delete(fingerprint(after, this.#only));
  }

  /** After a write whose outcome is not known, any list may be the current one. */
  forget(): void {
    this.#replacedAt.clear();
  }

  current<X>(read: () => Promise<Snapshot<X>>, signal: AbortSignal): Promise<Snapshot<X>> {
    const isCurrent = ({ facts }: Snapshot<X>): boolean =>
      this.#replacedAt.size === 0 ||
      Date.now() - (this.#replacedAt.get(fingerprint(facts, this.#only)) ?? 0) >= this.#lagMs;
    return readUntil(read, isCurrent, signal);
  }
}

export function fingerprint(facts: Facts, only?: (fact: Fact) => boolean): string {
  const keys = facts.within({ only }).map(({ key }) => key);
  return createHash("sha256").update(keys.sort().join()).digest("base64");
}

/** Stops at a unit that is absent too. */
export async function readUntil<X>(
  read: () => Promise<Snapshot<X>>,
  accept: (live: Snapshot<X>) => boolean | Promise<boolean>,
  signal: AbortSignal,
): Promise<Snapshot<X>> {
  for (let delay = 50; ; delay = Math.min(delay * 2, 5_000)) {
    const live = await read();
    if (live.absent || (await accept(live))) return live;
    await pause(delay, signal);
  }
}

/** Whether a read differs from what a declaration wrote so lately that it may only lag. */
export function mayLag<D, X>(platform: Platform<D, X>, change: Change<D>, live: Snapshot<X>): boolean {
  const { before, writtenAt } = change;
  if (before === undefined || writtenAt === undefined || live.absent) return false;
  if (Math.abs(Date.now() - writtenAt) >= (platform.lag?.ms ?? 0)) return false;
  const claim = platform.resolve(before, live);
  const part = { change, before: claim, after: claim };
  const written = new FactSet([...claim.wants, ...stillKept(part), ...stillPinned(part)]);
  return (
    claim.wants.some((fact) => !live.facts.has(fact)) ||
    ownedBy(claim, live.facts).some((fact) => !written.has(fact))
  );
}

/** The first read that differs from `live`, or else the last one that the platform has patience for. */
export function secondLook<X>(
  { lag }: Pick<Platform<unknown, X>, "lag">,
  live: Snapshot<X>,
  read: () => Promise<Snapshot<X>>,
  signal: AbortSignal,
): Promise<Snapshot<X>> {
  const [seen, deadline] = [fingerprint(live.facts), Date.now() + (lag?.secondLookMs ?? 0)];
  return readUntil(read, ({ facts }) => fingerprint(facts) !== seen || Date.now() >= deadline, signal);
}
