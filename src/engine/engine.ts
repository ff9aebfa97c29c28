import pLimit from "p-limit";
import { type Change, focusOf, objectionTo, ownedBy, resolvePart, withUnseen } from "./change.ts";
import { Coalescer } from "./coalescer.ts";
import { getOrCreate, sortedUnique } from "./collections.ts";
import { converge } from "./converge.ts";
import { MissingGrantee } from "./fault.ts";
import { mayLag, secondLook } from "./lag.ts";
import { type Applied, claimOf, joinOutcomes, type Preview, previewOf } from "./outcome.ts";
import { pause } from "./pause.ts";
import { plan } from "./plan.ts";
import type { Platform, Snapshot } from "./platform.ts";
import { SharedReads } from "./shared-reads.ts";

const GRANTEE_POLL_MS = 250;

/** What a declaration comes to on the server. Two spellings of the same access have equal meanings. */
export interface Meaning {
  readonly subject: string;
  readonly access: string;
}

/** Previews and applies changes on one platform. Callers ask for one change at a time; it batches them. */
export class Engine<D, X> {
  readonly platform: Platform<D, X>;
  readonly #signal: AbortSignal;
  readonly #operatorQueue = pLimit(1);
  readonly #reads = new Map<string, SharedReads<D, X>>();
  readonly #writes = new Map<string, Coalescer<Change<D>, Applied<X>>>();
  readonly #granteeDeadlines = new Map<string, number>();

  /** Aborting `signal` ends every wait, and lets no new write begin. */
  constructor(platform: Platform<D, X>, signal: AbortSignal) {
    this.platform = platform;
    this.#signal = signal;
  }

  /** What applying a change would do, from a read that others may share. It needs no right to write. */
  async preview(change: Change<D>): Promise<Preview<X>> {
    const previews = await Promise.all(
      [...(await this.#byUnit(change))].map(async ([unit, local]) => {
        const live = await this.#readFor(unit, local);
        const part = resolvePart(this.platform, local, live);
        const planned = await plan(this.platform, [part], await withUnseen(live, [part]), (other) =>
          this.#readsOf(other).whole(),
        );
        return previewOf(part, planned, objectionTo(this.platform, part, live));
      }),
    );
    return {
      ...joinOutcomes<X, Preview<X>>(previews),
      owned: previews.flatMap(({ owned }) => owned),
      pending: previews.some(({ pending }) => pending),
      refusal: previews.find(({ refusal }) => refusal)?.refusal,
    };
  }

  async meaning(declared: D): Promise<Meaning> {
    const meanings = await Promise.all(
      (await this.platform.place(declared)).map(async ({ unit, declared: after }) => {
        const live = await this.#readsOf(unit).about([after]);
        const part = resolvePart(this.platform, { after, allowLockout: true }, live);
        const { goal } = await plan(this.platform, [part], live, (other) => this.#readsOf(other).whole());
        const claim = claimOf(part);
        const facts = sortedUnique(ownedBy(claim, goal).map(({ key }) => key));
        return { subject: claim.subject, access: [claim.owns.length > 0, facts, [...goal.edits.values()]] };
      }),
    );
    return { subject: meanings[0]?.subject ?? "", access: JSON.stringify(meanings) };
  }

  /** Resolves once a fresh read shows the change. It is built from a read that began after this call. */
  async apply(change: Change<D>): Promise<Applied<X>> {
    const applied: Applied<X>[] = [];
    for (const [unit, local] of await this.#byUnit(change)) applied.push(await this.#write(unit, local));
    return {
      ...joinOutcomes<X, Applied<X>>(applied),
      unverified: applied.flatMap(({ unverified }) => unverified),
      pinned: applied.flatMap(({ pinned }) => pinned),
    };
  }

  /** The units of `after` come first, so that across units too grants go before revokes. */
  async #byUnit(change: Change<D>): Promise<Map<string, Change<D>>> {
    const place = async (declared: D | undefined): Promise<Map<string, D>> => {
      const placed = declared === undefined ? [] : await this.platform.place(declared);
      return new Map(placed.map(({ unit, declared }) => [unit, declared]));
    };
    const after = await place(change.after);
    const before = change.before === change.after ? after : await place(change.before);
    return new Map(
      [...after.keys(), ...before.keys()].map((unit) => [
        unit,
        { ...change, before: before.get(unit), after: after.get(unit) },
      ]),
    );
  }

  /** While a change waits for its grantee, it holds no lock and no place in a batch. */
  async #write(unit: string, change: Change<D>): Promise<Applied<X>> {
    for (;;) {
      try {
        return await this.#writesOf(unit).submit(change);
      } catch (error) {
        if (!(error instanceof MissingGrantee)) throw error;
        const deadline = getOrCreate(
          this.#granteeDeadlines,
          error.grantee,
          () => Date.now() + error.patienceMs,
        );
        if (Date.now() >= deadline) throw error;
        await pause(GRANTEE_POLL_MS, this.#signal);
      }
    }
  }

  async #readFor(unit: string, change: Change<D>): Promise<Snapshot<X>> {
    const { platform } = this;
    const reads = this.#readsOf(unit);
    const live = await reads.about(focusOf(change));
    if (!mayLag(platform, change, live)) return live;
    return reads.again(() => secondLook(platform, live, () => platform.read(unit), this.#signal));
  }

  #readsOf(unit: string): SharedReads<D, X> {
    return getOrCreate(this.#reads, unit, () => new SharedReads(this.platform, unit));
  }

  #writesOf(unit: string): Coalescer<Change<D>, Applied<X>> {
    return getOrCreate(this.#writes, unit, () => {
      const context = {
        platform: this.platform,
        unit,
        signal: this.#signal,
        operatorQueue: this.#operatorQueue,
      };
      return new Coalescer(async (batch) => {
        const reads = this.#readsOf(unit);
        // Whoever learns of a write must not be shown a read from before it.
        const forgetful = batch.map((ticket) => ({
          ...ticket,
          resolve: (applied: Applied<X>): void => {
            reads.forget();
            ticket.resolve(applied);
          },
        }));
        await converge(context, forgetful).finally(() => reads.forget());
      });
    });
  }
}
