import { setImmediate as nextTurn } from "node:timers/promises";

export interface Ticket<In, Out> {
  readonly item: In;
  resolve(result: Out): void;
  reject(error: unknown): void;
}

/** Serves one batch at a time. A batch is everything that arrived before it began, and nothing later. */
export class Coalescer<In, Out> {
  readonly #serve: (batch: readonly Ticket<In, Out>[]) => Promise<void>;
  #waiting: Ticket<In, Out>[] = [];
  #busy = false;

  /** `serve` settles each ticket. If it throws, those that it has not settled fail with that error. */
  constructor(serve: (batch: readonly Ticket<In, Out>[]) => Promise<void>) {
    this.#serve = serve;
  }

  submit(item: In): Promise<Out> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      if (!this.#busy) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#waiting.length > 0) {
      await nextTurn();
      const batch = this.#waiting;
      this.#waiting = [];
      await this.#serve(batch).catch((error: unknown) => {
        for (const ticket of batch) ticket.reject(error);
      });
    }
    this.#busy = false;
  }
}
