import type { Change } from "./change.ts";
import type { Facts } from "./fact-set.ts";
import type { Fault, Notice } from "./fault.ts";
import type { Goal } from "./goal.ts";
import type { Fact, LiveEntity, Ref, Scope, WantedEntity } from "./model.ts";

/**
 * All that the engine knows of a vendor. `D` is a declaration, as plain data. `X` is what a read learns
 * beside the facts, and `R` is a request that writes.
 *
 * A unit is what is read, locked and batched together: a server, a database, an object, a path.
 */
export interface Platform<D, X, R = unknown> {
  /** Finds the units of a declaration, with its share of each. Names that need a look-up are resolved here. */
  place(declared: D): Promise<readonly Placed<D>[]>;

  /**
   * Reads what `focus` needs, or the whole unit without one. Denied is not absent: it throws.
   * The result may be shared, so nobody changes it.
   */
  read(unit: string, focus?: readonly D[]): Promise<Snapshot<X>>;

  /** How many focused reads of a unit a plan makes before one whole read is the better buy. None by default. */
  readonly focusedReads?: number;

  /** Pure. Turns spellings, ALL and patterns into facts. */
  resolve(declared: D, live: Snapshot<X>): Claim;

  /**
   * Pure. Adds to the merged claims what the server does by itself: masks, owners, cascades.
   * `changes` are those that were merged, and none where the engine is taking something back.
   */
  complete?(goal: Goal<X>, changes: readonly Change<D>[]): void;

  /** Could the operator still log in, read the access and undo the change? */
  guard(goal: Goal<X>, inquiry: Inquiry<D, X>): Verdict | Promise<Verdict>;

  /** Pure. The writes that reach the goal, in an order in which nothing lapses or widens. */
  steps(goal: Goal<X>, changes: readonly Change<D>[]): readonly Step<R>[];

  /**
   * Runs `work` under whatever lock or transaction the unit has. A transaction rolls back if it throws.
   * `signal` is aborted when the run is stopped, or a change's time is up.
   */
  exclusively<T>(
    unit: string,
    work: (session: Session<D, X, R>) => Promise<T>,
    signal: AbortSignal,
  ): Promise<T>;

  /**
   * How long a read may lag behind a write. None by default. With `secondLookMs`, a later command that finds
   * drift within that time reads again for this long before it believes it.
   */
  readonly lag?: { readonly ms: number; readonly hiddenMs: number; readonly secondLookMs?: number };

  /** Facts as a person would list them, a line for each principal and object. */
  describe(facts: readonly Fact[]): string[];
  name(ref: Ref): string;

  /** Where its names mean what they do, such as "workspace 123". A state from anywhere else is refused. */
  realm?(): Promise<string | undefined>;

  close?(): Promise<void>;
}

export interface Placed<D> {
  readonly unit: string;
  readonly declared: D;
}

export interface Snapshot<X> {
  readonly facts: Facts;
  readonly entities?: ReadonlyMap<string, LiveEntity>;
  readonly context: X;
  /** The unit does not exist. This is the error for whoever wants something in it. */
  readonly absent?: Fault;
  /** The operator is shown only a part of the facts, for this reason. */
  readonly partial?: string;
  /** Finds out `partial`, where a filtered list looks like a whole one and telling them apart costs requests. */
  readonly doubt?: () => Promise<string | undefined>;
  /** A cheaper `doubt` that may miss, for where only a warning rests on it. */
  readonly suspicion?: () => Promise<string | undefined>;
  /** Only in a write's reply: what was left out, and that the server showed it will not do without. */
  readonly pinned?: readonly Fact[];
  /** Whether this is a kind of fact that the server accepts and that no listing may ever show. */
  readonly hides?: (fact: Fact) => boolean;
}

/** A declaration in canonical terms. It owns its scopes and what it wants; nothing else is touched. */
export interface Claim {
  /** What it is about, for people. Two claims are about the same thing when their subjects are equal. */
  readonly subject: string;
  /** Whatever else is found in these is revoked. */
  readonly owns: readonly Scope[];
  readonly wants: readonly Fact[];
  readonly entity?: WantedEntity;
  /** What it is about no longer exists, as when its only grantee was dropped. */
  readonly orphaned?: boolean;
  /** Why it cannot be applied as things stand. It can still be refreshed and destroyed. */
  readonly obstacle?: Fault;
  /** Like `Snapshot.partial`, where it is true of this claim and not of the whole unit. */
  readonly partial?: string;
  readonly notices?: readonly Notice[];
  /** Why a difference may not show as drift. Every refresh says so, as nothing else would. */
  readonly caveat?: Notice;
  /** The harm, if any, that losing one fact of its subject does for good unless another is gained first. */
  readonly harmOfGap?: (lost: Fact, gained: Fact) => string | undefined;
}

export interface Inquiry<D, X> {
  /** What is being declared. A loss that these spell out is refused, where one by omission is made good. */
  readonly declared: readonly D[];
  /** Another unit, such as a parent. It is shared while planning, and fresh during an apply. */
  read(unit: string): Promise<Snapshot<X>>;
}

export type Verdict =
  /** None of the operator's routes changes. */
  | { readonly kind: "unaffected" }
  /** A route changes, and enough remains. */
  | { readonly kind: "safe" }
  /** `holder` says for whom, if not for the operator. */
  | {
      readonly kind: "keep";
      readonly facts: readonly Fact[];
      readonly reason: string;
      readonly holder?: string;
    }
  | { readonly kind: "refuse"; readonly reason: string };

export interface Step<R = unknown> {
  readonly request: R;
  /** The statement or request for people, with no secret in it. */
  readonly text: string;
  /** What the plan must say about it, such as a revoke that the server forces to come first. */
  readonly caution?: string;
  /** Sending it twice would do harm, so it is neither batched nor retried. */
  readonly once?: boolean;
}

export interface Session<D, X, R> {
  /** Never from a cache. */
  read(focus: readonly D[]): Promise<Snapshot<X>>;
  /**
   * Stops at the first failure. Returns what is now stored, if the server's reply says so, or if `readBack`
   * can be read in the same round trip.
   */
  write(steps: readonly Step<R>[], readBack?: readonly D[]): Promise<Snapshot<X> | undefined>;
  /** Throws unless the operator can log in anew and read, while the open connection can still repair it. */
  proveAccess?(): Promise<void>;
}
