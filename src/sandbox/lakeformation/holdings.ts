import type { Selection } from "./selection.ts";
import { keyOf, type Target } from "./target.ts";

/** One permission, or the option to grant it. */
export interface Right {
  readonly permission: string;
  readonly option: boolean;
  readonly over: Selection;
}

/** What makes two grants the same grant. */
export interface Slot {
  readonly principal: string;
  readonly target: Target;
  /** The account in which it was granted: the owner's, or for a re-grant the consumer's. */
  readonly grantedIn: string;
  readonly condition?: string;
}

/** All that one principal was granted on one target. Nothing counts how often, or by whom. */
export interface Holding extends Slot {
  /** Grows with each new holding, and so gives a page token that survives writes. */
  readonly serial: number;
  rights: readonly Right[];
  /** The rights as listings show them, which may lag. */
  listed: readonly Right[];
  updated: Stamp;
}

export interface Stamp {
  readonly at: number;
  readonly by: string;
}

interface Publication {
  readonly due: number;
  readonly holding: Holding;
  readonly rights: readonly Right[];
}

/** The stored grants. Each is filed in several indexes, so that a listing reads only what it returns. */
export class Holdings {
  readonly #bySlot = new Map<string, Holding>();
  readonly #indexes = new Map<string, Holding[]>();
  readonly #indexesOf: (slot: Slot) => string[];
  #unpublished: Publication[] = [];
  #serial = 0;

  constructor(indexesOf: (slot: Slot) => string[]) {
    this.#indexesOf = indexesOf;
  }

  get(slot: Slot): Holding | undefined {
    return this.#bySlot.get(slotKey(slot));
  }

  all(): Iterable<Holding> {
    return this.#bySlot.values();
  }

  /** Oldest first. */
  in(index: string): readonly Holding[] {
    return this.#indexes.get(index) ?? [];
  }

  *from(index: string, serial: number): Iterable<Holding> {
    const holdings = this.in(index);
    for (let at = position(holdings, serial); at < holdings.length; at++) yield holdings[at] as Holding;
  }

  /** Sets what the slot holds. Listings follow after `lagMs`. */
  write(slot: Slot, rights: readonly Right[], stamp: Stamp, lagMs: number): void {
    const holding = this.get(slot) ?? this.#create(slot, stamp);
    holding.rights = rights;
    holding.updated = stamp;
    this.#unpublished.push({ due: stamp.at + lagMs, holding, rights });
    this.publish(lagMs === 0 ? Number.POSITIVE_INFINITY : stamp.at);
  }

  /** Brings the listings up to `now`. */
  publish(now: number): void {
    const waiting = this.#unpublished.findIndex(({ due }) => due > now);
    for (const { holding, rights } of this.#unpublished.splice(0, waiting < 0 ? Infinity : waiting)) {
      holding.listed = rights;
      if (rights.length === 0 && holding.rights === rights) this.#delete(holding);
    }
  }

  #create({ principal, target, grantedIn, condition }: Slot, updated: Stamp): Holding {
    const serial = ++this.#serial;
    const holding = { principal, target, grantedIn, condition, serial, rights: [], listed: [], updated };
    this.#bySlot.set(slotKey(holding), holding);
    for (const index of this.#indexesOf(holding)) {
      const holdings = this.#indexes.get(index);
      if (holdings) holdings.push(holding);
      else this.#indexes.set(index, [holding]);
    }
    return holding;
  }

  #delete(holding: Holding): void {
    this.#bySlot.delete(slotKey(holding));
    for (const index of this.#indexesOf(holding)) {
      const holdings = this.#indexes.get(index) ?? [];
      const at = position(holdings, holding.serial);
      if (holdings[at] === holding) holdings.splice(at, 1);
    }
  }
}

function slotKey({ principal, target, grantedIn, condition }: Slot): string {
  return `${grantedIn} ${principal} ${keyOf(target)} ${condition ?? ""}`;
}

/** Where the first holding with at least this serial is. */
function position(holdings: readonly Holding[], serial: number): number {
  let [low, high] = [0, holdings.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((holdings[middle] as Holding).serial < serial) low = middle + 1;
    else high = middle;
  }
  return low;
}
