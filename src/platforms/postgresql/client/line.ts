import type { Socket } from "node:net";
import pg from "pg";
import { connectionLost } from "../../../connect/dial.ts";
import { awaitAnswer, noteProgress } from "../../../engine/lifeline.ts";
import { Contention, OutOfLocks, ServerError } from "../errors.ts";

/** A GRANT or a REVOKE without authority succeeds, with one of these warnings. */
const DID_NOTHING = ["01006", "01007"];
/** A serialisation failure, a deadlock, and a catalog row that another transaction inserted first. */
const CONTENDED = ["40001", "40P01", "23505"];
const OUT_OF_SHARED_MEMORY = "53200";
/** The classes of a broken connection, and of a session that the server ends. */
const SESSION_ENDED = /^(08|57P)/;

/** One open connection. It takes one request at a time. */
export class Line {
  readonly #client: pg.Client;
  readonly #address: string;
  readonly #signal: AbortSignal;
  #isOpen = true;
  #answered = 0;
  #objection: Error | undefined;

  constructor(client: pg.Client, address: string, signal: AbortSignal) {
    this.#client = client;
    this.#address = address;
    this.#signal = signal;
    client.on("error", () => this.close());
    // Counting is the only way to learn which statement of a request was meant.
    client.connection.on("commandComplete", () => {
      this.#answered++;
      noteProgress(signal);
    });
    client.on("notice", ({ code = "", message = "", routine }) => {
      if (DID_NOTHING.includes(code)) this.#objection ??= new ServerError(message, code, this.#answered);
      // A membership has appeared since the read. Were it one that we only borrow, we would go on to revoke it.
      if (routine === "AddRoleMems") this.#objection ??= new Contention(message);
    });
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Sends statements in one round trip, and gives the rows of the last that has any. */
  async query<Row extends object>(
    statements: readonly string[],
    { heedsNotices = false } = {},
  ): Promise<Row[]> {
    this.#answered = 0;
    this.#objection = undefined;
    const results = await awaitAnswer(this.#signal, () =>
      this.#client.query<Row>(statements.join(";\n")),
    ).catch((error: unknown) => {
      throw this.#failure(error);
    });
    this.#object(heedsNotices);
    return [results].flat().findLast(({ rows }) => rows.length > 0)?.rows ?? [];
  }

  close(): void {
    this.#isOpen = false;
    this.#client.end().catch(() => undefined);
    // A server that hangs never closes its end, which must not keep the process alive.
    (this.#client.connection.stream as Socket).unref();
  }

  #object(heedsNotices: boolean): void {
    if (this.#objection && (heedsNotices || this.#objection instanceof Contention)) throw this.#objection;
  }

  #failure(error: unknown): Error {
    if (error instanceof pg.DatabaseError && !SESSION_ENDED.test(error.code ?? "")) {
      const { code = "", message, detail, constraint, routine } = error;
      // Two CREATE ROLEs at once: the loser must not try again and take the role for its own.
      if (constraint === "pg_authid_rolname_index")
        return new ServerError("the role already exists", "42710", this.#answered);
      if (CONTENDED.includes(code) || (code === "XX000" && message.includes("concurrently")))
        return new Contention(message);
      if (code === OUT_OF_SHARED_MEMORY && routine?.includes("Lock")) return new OutOfLocks(message);
      return new ServerError(detail ? `${message} (${detail})` : message, code, this.#answered);
    }
    this.close();
    if (this.#signal.aborted) return this.#signal.reason;
    return connectionLost("PostgreSQL", this.#address, error);
  }
}
