import { Coalescer } from "./coalescer.ts";
import type { Platform, Snapshot } from "./platform.ts";

/**
 * The reads of one unit that refreshes and plans share. A few declarations are read on their own, so that
 * they do not pay for a crowded server. Once many have asked, the whole unit is read, once.
 */
export class SharedReads<D, X> {
  readonly #platform: Platform<D, X>;
  readonly #unit: string;
  #whole: Promise<Snapshot<X>> | undefined;
  #again: Promise<Snapshot<X>> | undefined;
  #focusedReads = 0;

  readonly #focused = new Coalescer<readonly D[], Snapshot<X>>(async (batch) => {
    const focus = batch.flatMap(({ item }) => item);
    const live = await (this.#prefersWhole() ? this.whole() : this.#readFocused(focus));
    for (const ticket of batch) ticket.resolve(live);
  });

  constructor(platform: Platform<D, X>, unit: string) {
    this.#platform = platform;
    this.#unit = unit;
  }

  about(focus: readonly D[]): Promise<Snapshot<X>> {
    return this.#prefersWhole() ? this.whole() : this.#focused.submit(focus);
  }

  whole(): Promise<Snapshot<X>> {
    this.#whole ??= this.#platform.read(this.#unit).catch((error: unknown) => {
      this.#whole = undefined;
      throw error;
    });
    return this.#whole;
  }

  /** Has `look` read the unit again, once for all who ask. Later callers share what it found. */
  again(look: () => Promise<Snapshot<X>>): Promise<Snapshot<X>> {
    this.#again ??= look();
    this.#whole = this.#again;
    return this.#again;
  }

  forget(): void {
    this.#again = undefined;
    this.#whole = undefined;
    this.#focusedReads = 0;
  }

  #prefersWhole(): boolean {
    return this.#whole !== undefined || this.#focusedReads >= (this.#platform.focusedReads ?? 0);
  }

  #readFocused(focus: readonly D[]): Promise<Snapshot<X>> {
    this.#focusedReads += 1;
    return this.#platform.read(this.#unit, focus);
  }
}
