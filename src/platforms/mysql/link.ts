import type { Connection, QueryError } from "mysql2";
import { Fault, isFault } from "../../engine/fault.ts";
import type { Connector } from "./connector.ts";
import { ServerError } from "./errors.ts";
import type { Query, Row } from "./read/queries.ts";
import { greet } from "./read/server.ts";
import type { Server } from "./server.ts";

const SILENCE_MS = 600_000;
/** A refused login is not tried again for every resource, which would be slow and could lock the account. */
const REMEMBER_FAILURE_MS = 15_000;

/** One open connection. */
export interface Line {
  readonly server: Server;
  readonly query: Query;
  readonly isOpen: boolean;
  close(): void;
}

export async function openLine(connector: Connector, signal: AbortSignal): Promise<Line> {
  const { driver: connection } = await connector.open(signal);
  let isOpen = true;
  // A destroyed connection never calls back.
  const unanswered = new Set<(error: unknown) => void>();
  const close = (cause?: unknown): void => {
    isOpen = false;
    connection.destroy();
    for (const reject of unanswered) reject(cause);
  };
  connection.on("error", close);
  connection.on("end", close);
  const query: Query = (statements) =>
    new Promise<Row[][]>((resolve, reject) => {
      if (!isOpen) return reject();
      unanswered.add(reject);
      void send(connection, statements)
        .then(resolve, reject)
        .then(() => unanswered.delete(reject));
    }).catch((error: unknown) => {
      if (error instanceof ServerError) throw error;
      close();
      const detail = `${connector.address} stopped answering. Run again: the next run finishes the job.`;
      throw new Fault("The connection to MySQL was lost", detail, { kind: "interrupted", cause: error });
    });
  const server = await greet(query).catch((error: unknown) => {
    close();
    if (isFault(error) || !(error instanceof ServerError)) throw error;
    throw new Fault("MySQL refused to start a session", `Error ${error.errno}: ${error.message}`);
  });
  return {
    server,
    query,
    get isOpen() {
      return isOpen;
    },
    close() {
      if (isOpen) connection.end(close);
      isOpen = false;
    },
  };
}

/** Counts the results as they come, which is the only way to learn which statement failed. */
function send(connection: Connection, statements: readonly string[]): Promise<Row[][]> {
  return new Promise((resolve, reject) => {
    let answered = 0;
    const done = (error: QueryError | null, results: unknown): void => {
      if (!error) resolve((statements.length === 1 ? [results] : results) as Row[][]);
      else
        reject(
          error.fatal || !error.sqlState ? error : new ServerError(error.message, error.errno ?? 0, answered),
        );
    };
    connection.query({ sql: statements.join(";\n"), timeout: SILENCE_MS }, done).on("fields", () => {
      answered += 1;
    });
  });
}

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
