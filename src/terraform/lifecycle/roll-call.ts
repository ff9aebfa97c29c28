const QUIET_MS = 150;
/** A request that waits keeps one of Terraform's ten slots, and the siblings that it waits for need the rest. */
const MOST_WAITING = 5;

/**
 * Terraform presents blocks in no fixed order and never says that it has shown the last one. A block whose
 * plan depends on its siblings waits here until no other request has been in flight for a moment.
 */
export class RollCall {
  refreshed = false;
  plannedDestroy = false;
  #active = 0;
  #waiting: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;

  /** An apply plans its blocks again, but it neither refreshes nor plans a destroy. Only a plan sees every block. */
  get isPlanning(): boolean {
    return this.refreshed || this.plannedDestroy;
  }

  async attend<T>(request: () => Promise<T>): Promise<T> {
    this.#count(+1);
    try {
      return await request();
    } finally {
      this.#count(-1);
    }
  }

  /** Call it from within `attend`. Returns false, at once, if too many are waiting already. */
  async hearAll(): Promise<boolean> {
    if (this.#waiting.length >= MOST_WAITING) return false;
    const quiet = new Promise<void>((resolve) => this.#waiting.push(resolve));
    this.#count(-1);
    await quiet;
    this.#count(+1);
    return true;
  }

  #count(change: number): void {
    this.#active += change;
    clearTimeout(this.#timer);
    if (this.#active > 0 || this.#waiting.length === 0) return;
    this.#timer = setTimeout(() => {
      for (const resume of this.#waiting.splice(0)) resume();
    }, QUIET_MS);
  }
}
