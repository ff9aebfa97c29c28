import type { Part } from "../change.ts";
import { chunks } from "../collections.ts";
import { TRIES_WHEN_UNANSWERED } from "../converge.ts";
import { bucketOf } from "../fact-set.ts";
import { bulleted, Fault, isFault } from "../fault.ts";
import type { Fact } from "../model.ts";
import { type Plan, plan } from "../plan.ts";
import type { Session, Snapshot, Step } from "../platform.ts";
import { readBack } from "../read-back.ts";
import { proveAccess } from "../undo.ts";
import { type Approval, type Parties, partiesTo, refuseOtherSteps } from "./approval.ts";
import { focusOn, planUnit, type Rollout, type UnitPlan } from "./mandate.ts";
import { type Piece, type Pieces, partsOf, piecesOf } from "./pieces.ts";

const STEPS_PER_REPORT = 200;

/** What the units of one rollout share. */
export interface Ledger {
  /** Keys of the principals and objects for which a grant failed. Their revokes are held back. */
  readonly failed: Set<string>;
  readonly errors: unknown[];
  sent(steps: number): void;
}

type Write<D, X> = (planned: Plan<X>, parts: readonly Part<D>[]) => Promise<void>;

/** Writes one unit's approved plan: as a whole if it can, and otherwise piece by piece. */
export class UnitWriter<D, X> {
  readonly #rollout: Rollout<D, X>;
  readonly #approval: Approval<D>;
  readonly #ledger: Ledger;
  /** The buckets of the pieces whose grants failed. */
  readonly #refused = new Set<string>();
  #begun = false;
  /** Set while the grants are written and the rest is not. */
  #unfinished: Pieces<D> | undefined;
  /** Whether the last failure may be that of only some of the steps. */
  #divisible = false;

  constructor(rollout: Rollout<D, X>, approval: Approval<D>, ledger: Ledger) {
    this.#rollout = rollout;
    this.#approval = approval;
    this.#ledger = ledger;
  }

  /** Writes what takes nothing away. With `mayRevoke`, it writes everything unless something fails. */
  async begin(mayRevoke: boolean): Promise<void> {
    if (this.#begun) return;
    this.#begun = true;
    const { mandate, steps, gains, losses } = this.#approval;
    let unwritten: UnitPlan<D, X> | undefined;
    let whole = false;
    try {
      await this.#locked(focusOn(mandate), async (live, write) => {
        unwritten = await planUnit(this.#rollout, mandate, live, this.#readOther);
        const [objection = unwritten.refusal] = unwritten.objections.values();
        if (objection) throw objection;
        refuseOtherSteps(
          steps,
          unwritten.steps.map(({ text }) => text),
        );
        whole = mayRevoke && !this.#isHeldBack(losses);
        if (whole) await write(unwritten, unwritten.parts);
      });
      // Not before: a transaction can still fail at its commit.
      if (whole) return;
    } catch (error) {
      if (!this.#divisible || !unwritten) return this.#fail(error, gains);
    }
    if (!unwritten) return;
    const pieces = piecesOf(this.#rollout.platform, unwritten);
    this.#unfinished = pieces;
    await this.#settle(pieces, pieces.entities, true);
    await this.#settle(pieces, pieces.grants, true);
  }

  async finish(): Promise<void> {
    await this.begin(true);
    const pieces = this.#unfinished;
    this.#unfinished = undefined;
    const isDue = (piece: Piece): boolean =>
      !this.#refused.has(bucketOf(piece)) &&
      (piece.removes.length === 0 || !this.#isHeldBack(partiesTo([piece])));
    if (pieces) await this.#settle(pieces, pieces.rest.filter(isDue), false);
  }

  /** Pieces that cannot succeed as one are halved, until each fault stands alone. */
  async #settle(all: Pieces<D>, some: readonly Piece[], granting: boolean, tries = 1): Promise<void> {
    const { platform, allowLockout, signal } = this.#rollout;
    if (some.length === 0 || signal.aborted) return;
    const mandate = all.mandateFor(some);
    const parts = partsOf(some, mandate.declared, allowLockout);
    try {
      await this.#locked(focusOn(mandate), async (live, write) => {
        const planned = await plan(platform, parts, live, this.#readOther);
        if (planned.refusal) throw planned.refusal;
        // The guard may now want to add what nobody has approved.
        if (!planned.kept.every(all.isInGoal))
          refuseOtherSteps(
            [],
            planned.steps.map(({ text }) => text),
          );
        await write(planned, parts);
      });
    } catch (error) {
      const unanswered = isFault(error, "interrupted");
      if (unanswered && tries < TRIES_WHEN_UNANSWERED) return this.#settle(all, some, granting, tries + 1);
      if (some.length === 1 || unanswered || !this.#divisible) {
        const grants = granting ? some : [];
        for (const piece of grants) this.#refused.add(bucketOf(piece));
        return this.#fail(error, partiesTo(grants));
      }
      await this.#settle(all, some.slice(0, some.length >> 1), granting);
      await this.#settle(all, some.slice(some.length >> 1), granting);
    }
  }

  /** Lock, read, and let `work` plan. What it then writes is read back. */
  async #locked(
    focus: readonly D[],
    work: (live: Snapshot<X>, write: Write<D, X>) => Promise<void>,
  ): Promise<void> {
    const { platform, signal } = this.#rollout;
    const inSession = async (session: Session<D, X, unknown>): Promise<void> => {
      const read = (): Promise<Snapshot<X>> => session.read(focus);
      await work(await read(), async (planned, parts) => {
        if (planned.steps.length === 0) return;
        this.#divisible = !planned.steps.some(({ once }) => once);
        const reply = await this.#send(session, planned.steps, focus);
        this.#accept(reply?.pinned ?? [], planned);
        // Where reads lag, each half would wait out the lag again.
        this.#divisible &&= !platform.lag;
        if (planned.touchesOperator) await proveAccess(platform, session, planned, read);
        await readBack({ platform, parts, goal: planned.goal, reply, signal, read });
      });
    };
    this.#divisible = false;
    try {
      signal.throwIfAborted();
      await platform.exclusively(this.#approval.mandate.unit, inSession, signal);
    } catch (error) {
      this.#divisible &&= isFault(error) && !isFault(error, "lockout", "unreachable") && !signal.aborted;
      throw error;
    }
  }

  async #send(
    session: Session<D, X, unknown>,
    steps: readonly Step[],
    focus: readonly D[],
  ): Promise<Snapshot<X> | undefined> {
    // A step with a caution may take away what the next ones restore.
    const mayStop = !steps.some(({ caution }) => caution);
    const batches = chunks(steps, STEPS_PER_REPORT);
    let reply: Snapshot<X> | undefined;
    for (const some of batches) {
      if (mayStop) this.#rollout.signal.throwIfAborted();
      reply = await session.write(some, some === batches.at(-1) ? focus : undefined);
      this.#ledger.sent(some.length);
    }
    return reply;
  }

  /** With no state to remember them in, the entries that the server insists on must be declared. */
  #accept(pinned: readonly Fact[], { goal }: Plan<X>): void {
    const { platform, ownership } = this.#rollout;
    for (const fact of pinned) goal.add(fact);
    const owned = pinned.filter((fact) => ownership(fact, goal.live) === "owned");
    if (owned.length === 0) return;
    const detail = `It cannot be removed, so declare it:${bulleted(platform.describe(owned))}`;
    this.#ledger.errors.push(new Fault("The server keeps access that is not declared", detail));
  }

  #fail(error: unknown, { principals, objects }: Parties): void {
    this.#ledger.errors.push(error);
    for (const key of [...principals, ...objects]) this.#ledger.failed.add(key);
  }

  #isHeldBack({ principals, objects }: Parties): boolean {
    return [...principals, ...objects].some((key) => this.#ledger.failed.has(key));
  }

  readonly #readOther = (unit: string): Promise<Snapshot<X>> => this.#rollout.platform.read(unit);
}
