import pLimit from "p-limit";
import pRetry from "p-retry";
import { retryRead } from "../../../connect/attempts.ts";
import { Contention, ServerError, sessionFault } from "../errors.ts";
import { quoteName } from "../names.ts";
import type { Connector } from "./connector.ts";
import { Line } from "./line.ts";

/** DROP DATABASE waits five seconds for other sessions to leave. */
const IDLE_MS = 500;

/**
 * Local to the transaction, so that they work through a pooler. The empty search path keeps users' objects out
 * of our queries, and makes the server qualify their types.
 */
const SETTINGS = Object.entries({
  search_path: "pg_catalog, pg_temp",
  statement_timeout: "0",
  idle_in_transaction_session_timeout: "0",
  lock_timeout: "'10min'",
  client_min_messages: "notice",
  jit: "off",
})
  .map(([name, value]) => `SET LOCAL ${name} = ${value}`)
  // This one came with version 17.
  .concat(
    "SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) <> '0'",
  );

/** The first half of our advisory locks' keys: "grnt" in ASCII. */
const LOCK_SPACE = 0x67726e74;

/** The connection of one unit. It opens on demand, serves one transaction at a time, and closes when idle. */
export class Link {
  readonly #connector: Connector;
  readonly #database: string;
  readonly #lock: number;
  readonly #signal: AbortSignal;
  readonly #turn = pLimit(1);
  #line: Line | undefined;
  #idle: NodeJS.Timeout | undefined;

  /** An advisory lock holds within one database. `lock` tells apart the units that connect to the same one. */
  constructor(connector: Connector, database: string, lock: number, signal: AbortSignal) {
    this.#connector = connector;
    this.#database = database;
    this.#lock = lock;
    this.#signal = signal;
  }

  /** One query in one round trip. It takes no lock, and works on a replica. */
  read<Row extends object>(sql: string): Promise<Row[]> {
    return retryRead(this.#signal, () =>
      this.#use((line) => line.query(["BEGIN READ ONLY", ...SETTINGS, sql, "COMMIT"])),
    );
  }

  /** Runs `work` under the lock that every Grantwise takes, and again if another session gets in its way. */
  transaction<T>(work: (line: Line) => Promise<T>, end: "COMMIT" | "ROLLBACK" = "COMMIT"): Promise<T> {
    const once = (): Promise<T> =>
      this.#use(async (line) => {
        await this.#begin(line);
        const result = await work(line);
        await line.query([end]);
        return result;
      });
    return pRetry(once, {
      retries: 12,
      minTimeout: 20,
      maxTimeout: 2000,
      randomize: true,
      shouldRetry: ({ error }) => error instanceof Contention && !this.#signal.aborted,
    });
  }

  /** Within `transaction`: commits the work so far, which frees its locks, and carries on in another. */
  async commitEarly(line: Line): Promise<void> {
    await line.query(["COMMIT"]);
    await this.#begin(line);
  }

  /** Closes the connection early, unless it is in use. */
  rest(): void {
    if (this.#turn.activeCount + this.#turn.pendingCount === 0) this.close();
  }

  close(): void {
    clearTimeout(this.#idle);
    this.#line?.close();
  }

  /** Each statement must see what was committed while we waited, whatever isolation the role defaults to. */
  async #begin(line: Line): Promise<void> {
    const lock = `SELECT pg_advisory_xact_lock(${LOCK_SPACE}, ${this.#lock})`;
    await line.query(["BEGIN ISOLATION LEVEL READ COMMITTED", ...SETTINGS, lock]);
  }

  #use<T>(work: (line: Line) => Promise<T>): Promise<T> {
    return this.#turn(async () => {
      clearTimeout(this.#idle);
      const line = this.#line?.isOpen
        ? this.#line
        : new Line(
            await this.#connector.open(this.#database, this.#signal),
            this.#connector.address,
            this.#signal,
          );
      this.#line = line;
      try {
        return await work(line);
      } catch (error) {
        await line.query(["ROLLBACK"]).catch(() => line.close());
        throw error instanceof ServerError ? sessionFault(error, quoteName(this.#database)) : error;
      } finally {
        this.#idle = setTimeout(() => line.close(), IDLE_MS).unref();
      }
    });
  }
}
