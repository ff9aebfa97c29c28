import { Fault } from "../../../engine/fault.ts";
import { ServerError } from "../errors.ts";
import type { Line } from "./line.ts";

const PATIENCE_SECONDS = 600;
/** Galera clusters refuse GET_LOCK: MariaDB with the first, and Percona XtraDB Cluster with the second. */
const NO_LOCKS = [1235, 1105];

/** The advisory lock that every Grantwise on a server takes before it reads in order to write. */
export class Lock {
  readonly #line: Line;
  readonly #signal: AbortSignal;
  #held = false;

  constructor(line: Line, signal: AbortSignal) {
    this.#line = line;
    this.#signal = signal;
  }

  /** Sends `read` right behind the request for the lock. If the lock was busy, it waits and reads again. */
  async holding<T>(read: () => Promise<T>): Promise<T> {
    if (this.#held) return read();
    const [taken, result] = await Promise.all([this.#try(), read()]);
    if (taken) return result;
    await this.take();
    return read();
  }

  async take(): Promise<void> {
    for (let waited = 0; !this.#held && !(await this.#try()); waited += 1) {
      this.#signal.throwIfAborted();
      if (waited < PATIENCE_SECONDS) continue;
      throw new Fault(
        "Another run has held the server's lock for 10 minutes",
        "SELECT IS_USED_LOCK('grantwise') gives its connection. Let it finish, or end it, and run again.",
        { kind: "unreachable" },
      );
    }
  }

  /** Nobody need wait for the answer, and a lost connection has released it already. */
  release(): void {
    this.#line.query(["DO RELEASE_LOCK('grantwise')"]).catch(() => undefined);
  }

  async #try(): Promise<boolean> {
    try {
      const [[row] = []] = await this.#line.query(["SELECT IF(GET_LOCK('grantwise', 1), 'Y', 'N') taken"]);
      this.#held = row?.taken === "Y";
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      if (!NO_LOCKS.includes(error.errno)) {
        throw new Fault("The server's lock could not be taken", `Error ${error.errno}: ${error.message}`);
      }
      this.#held = true;
    }
    return this.#held;
  }
}
