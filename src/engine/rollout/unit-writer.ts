import type { Part } from "../change.ts";
import { chunks } from "../collections.ts";
import { proveAccess } from "../converge.ts";
import { bucketOf } from "../fact-set.ts";
import { bulleted, Fault, isFault } from "../fault.ts";
import type { Fact } from "../model.ts";
import { type Plan, plan } from "../plan.ts";
import type { Session, Snapshot, Step } from "../platform.ts";
import { readBack } from "../read-back.ts";
import { focusOn, type Mandate, planUnit, type Rollout, type UnitPlan } from "./mandate.ts";
import { narrowing, type Piece, type Pieces, partsOf, piecesOf } from "./pieces.ts";

const STEPS_PER_REPORT = 200;
const TRIES_WHEN_UNANSWERED = 3;

/** What the units of one rollout share. */
export interface Ledger {
  /** Keys of the principals and objects for which a grant failed. Their revokes are held back. */
  readonly failed: Set<string>;
  readonly errors: unknown[];
  sent(steps: number): void;
}

/** Writes one unit's approved plan: as a whole if it can, and otherwise piece by piece. */
export class UnitWriter<D, X> {
  readonly approved: UnitPlan<D, X>;
  readonly #rollout: Rollout<D, X>;
  readonly #ledger: Ledger;
  #state: "untouched" | "granted" | "finished" = "untouched";
  /** The buckets of the pieces whose grants failed. */
  readonly #refused = new Set<string>();
  #pieces: Pieces | undefined;
  #narrow: ((pieces: readonly Piece[]) => Mandate<D>) | undefined;
  /** Whether the last failure may be that of only some of the steps. */
  #divisible = false;

  constructor(rollout: Rollout<D, X>, approved: UnitPlan<D, X>, ledger: Ledger) {
    this.#rollout = rollout;
    this.approved = approved;
    this.#ledger = ledger;
  }

  /** Writes what takes nothing away. With `mayRevoke`, it writes everything unless something fails. */
  async begin(mayRevoke: boolean): Promise<void> {
    if (this.#state !== "untouched") return;
    const { failed } = this.#ledger;
    const whole = mayRevoke && ![...this.approved.goal.removes].some((fact) => isHeldBack(fact, failed));
    try {
      await this.#locked(focusOn(this.approved.mandate), async (live, write) => {
        const fresh = await planUnit(this.#rollout, this.approved.mandate, live, this.#readOther);
        const [objection = fresh.refusal] = fresh.objections.values();
        if (objection) throw objection;
        refuseOtherSteps(this.approved.steps, fresh.steps);
        if (whole) await write(fresh, fresh.parts);
      });
      this.#state = whole ? "finished" : "granted";
    } catch (error) {
      this.#state = this.#divisible ? "granted" : "finished";
      if (!this.#divisible) this.#fail(this.#cut().grants, error);
    }
    if (this.#state === "finished") return;
    await this.#settle(this.#cut().entities, true);
    await this.#settle(this.#cut().grants, true);
  }

  async finish(): Promise<void> {
    await this.begin(true);
    if (this.#state === "finished") return;
    this.#state = "finished";
    const isDue = (piece: Piece): boolean =>
      !this.#refused.has(bucketOf(piece)) &&
      (piece.removes.length === 0 || !isHeldBack(piece, this.#ledger.failed));
    await this.#settle(this.#cut().rest.filter(isDue), false);
  }

  /** Pieces that cannot succeed as one are halved, until each fault stands alone. */
  async #settle(pieces: readonly Piece[], granting: boolean, tries = 1): Promise<void> {
    if (pieces.length === 0 || this.#rollout.signal.aborted) return;
    const { platform, allowLockout } = this.#rollout;
    this.#narrow ??= narrowing(platform, this.approved);
    const mandate = this.#narrow(pieces);
    const parts = partsOf(pieces, mandate.declared, allowLockout);
    try {
      await this.#locked(focusOn(mandate), async (live, write) => {
        const planned = await plan(platform, parts, live, this.#readOther);
        if (planned.refusal) throw planned.refusal;
        if (planned.kept.some((fact) => !this.approved.goal.has(fact))) throw stale([], planned.steps);
        await write(planned, parts);
      });
    } catch (error) {
      const unanswered = isFault(error, "interrupted");
      if (unanswered && tries < TRIES_WHEN_UNANSWERED) return this.#settle(pieces, granting, tries + 1);
      if (pieces.length === 1 || unanswered || !this.#divisible)
        return this.#fail(granting ? pieces : [], error);
      await this.#settle(pieces.slice(0, pieces.length >> 1), granting);
      await this.#settle(pieces.slice(pieces.length >> 1), granting);
    }
  }

  /** Lock, read, and let `work` plan. What it then writes is read back. */
  async #locked(
    focus: readonly D[],
    work: (
      live: Snapshot<X>,
      write: (planned: Plan<X>, parts: readonly Part<D>[]) => Promise<void>,
    ) => Promise<void>,
  ): Promise<void> {
    const { platform, signal } = this.#rollout;
    this.#divisible = false;
    signal.throwIfAborted();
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
    try {
      await platform.exclusively(this.approved.mandate.unit, inSession, signal);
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
    let reply: Snapshot<X> | undefined;
    const batches = chunks(steps, STEPS_PER_REPORT);
    for (const some of batches) {
      if (mayStop) this.#rollout.signal.throwIfAborted();
      reply = await session.write(some, some === batches.at(-1) ? focus : undefined);
      this.#ledger.sent(some.length);
    }
    return reply;
  }

  /** With no state to remember them in, the entries that the server insists on must be declared. */
  #accept(pinned: readonly Fact[], { goal }: Plan<X>): void {
    if (pinned.length === 0) return;
    for (const fact of pinned) goal.add(fact);
    const detail = `It cannot be removed, so declare it:${bulleted(this.#rollout.platform.describe(pinned))}`;
    this.#ledger.errors.push(new Fault("The server keeps access that is not declared", detail));
  }

  #fail(grants: readonly Piece[], error: unknown): void {
    this.#ledger.errors.push(error);
    for (const piece of grants) {
      this.#refused.add(bucketOf(piece));
      this.#ledger.failed.add(piece.to.key).add(piece.on.key);
    }
  }

  #cut(): Pieces {
    this.#pieces ??= piecesOf(this.approved);
    return this.#pieces;
  }

  readonly #readOther = (unit: string): Promise<Snapshot<X>> => this.#rollout.platform.read(unit);
}

function isHeldBack({ to, on }: Pick<Piece, "to" | "on">, failed: ReadonlySet<string>): boolean {
  return failed.has(to.key) || failed.has(on.key);
}

type Shown = Pick<Step, "text">;

/** The order is not compared: it follows that in which the server lists things. */
export function refuseOtherSteps(approved: readonly Shown[], fresh: readonly Shown[]): void {
  const beyond = (steps: readonly Shown[], others: readonly Shown[]): Shown[] => {
    const known = new Set(others.map(({ text }) => text));
    return steps.filter(({ text }) => !known.has(text));
  };
  const [gone, added] = [beyond(approved, fresh), beyond(fresh, approved)];
  if (gone.length + added.length > 0) throw stale(gone, added);
}

function stale(gone: readonly Shown[], added: readonly Shown[]): Fault {
  const section = (title: string, steps: readonly Shown[]): string =>
    steps.length === 0 ? "" : `${title}${bulleted(steps.slice(0, 10).map(({ text }) => text))}\n`;
  return new Fault(
    "The steps differ from the approved ones",
    `${section("No longer needed:", gone)}${section("Not approved:", added)}None of these was sent. Plan again.`,
    { kind: "stale" },
  );
}
