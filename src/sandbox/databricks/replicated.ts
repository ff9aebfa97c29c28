/** A value whose readers may be served by a replica that has not seen the last write. */
export class Replicated<Value> {
  #current: Value;
  #earlier: Value;
  #staleReads = 0;

  constructor(value: Value) {
    this.#current = value;
    this.#earlier = value;
  }

  /** What authorisation and writes go by. */
  get current(): Value {
    return this.#current;
  }

  /** What a GET shows. */
  read(): Value {
    if (this.#staleReads === 0) return this.#current;
    this.#staleReads -= 1;
    return this.#earlier;
  }

  write(value: Value, staleReads = 0): void {
    this.#earlier = this.#current;
    this.#current = value;
    this.#staleReads = staleReads;
  }
}
