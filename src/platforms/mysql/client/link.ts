import { REMEMBER_FAILURE_MS } from "../../../connect/attempts.ts";
import type { Line } from "./line.ts";

/** Keeps one connection, opened on first use and again when it is lost or too old. */
export class Link {
  readonly #open: () => Promise<Line>;
  readonly #lifetimeMs: number;
  #line: Promise<Line> | undefined;
  #expires = 0;
  #users = 0;

  constructor(open: () => Promise<Line>, lifetimeSeconds: number | null) {
    this.#open = open;
    this.#lifetimeMs = lifetimeSeconds ? lifetimeSeconds * 1000 : Number.POSITIVE_INFINITY;
  }

  /** `work` keeps the one connection throughout, as a lock belongs to it. */
  async use<T>(work: (line: Line) => Promise<T>): Promise<T> {
    if (this.#users === 0 && Date.now() >= this.#expires) void this.close();
    this.#users += 1;
    try {
      const pending = this.#connect();
      const line = await pending;
      if (line.isOpen) return await work(line);
      if (this.#line === pending) this.#line = undefined;
      return await work(await this.#connect());
    } finally {
      this.#users -= 1;
    }
  }

  async close(): Promise<void> {
    const pending = this.#line;
    this.#line = undefined;
    (await pending?.catch(() => undefined))?.close();
  }

  #connect(): Promise<Line> {
    if (!this.#line) {
      this.#expires = Date.now() + this.#lifetimeMs;
      this.#line = this.#open();
      this.#line.catch(() => {
        this.#expires = Date.now() + REMEMBER_FAILURE_MS;
      });
    }
    return this.#line;
  }
}
