import { getOrCreate } from "../../../engine/collections.ts";

/**
 * Answers that callers share, from the moment that one of them asks. A failure is not kept.
 * Unlike `p-memoize`, it can forget one that is still awaited.
 */
export class Memo<T> {
  readonly #answers = new Map<string, Promise<T>>();

  get(key: string, ask: () => Promise<T>): Promise<T> {
    return getOrCreate(this.#answers, key, () =>
      ask().catch((error: unknown) => {
        this.#answers.delete(key);
        throw error;
      }),
    );
  }

  /** With `answer`, only that one: another caller may have asked again already. */
  forget(key: string, answer?: Promise<T>): void {
    if (!answer || this.#answers.get(key) === answer) this.#answers.delete(key);
  }

  clear(): void {
    this.#answers.clear();
  }
}
