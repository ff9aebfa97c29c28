import type { Connection, QueryError } from "mysql2";
import { Coalescer, type Ticket } from "../../engine/coalescer.ts";
import { Fault } from "../../engine/fault.ts";
import type { Connector } from "./connector.ts";
import { ServerError } from "./errors.ts";
import type { Query, Row } from "./read/queries.ts";
import { greet } from "./read/server.ts";
import type { Server } from "./server.ts";

const SILENCE_MS = 600_000;

/** One open connection. Queries that are made together, or while another is away, share a round trip. */
export interface Line {
  readonly server: Server;
  readonly query: Query;
  readonly isOpen: boolean;
  close(): void;
}

type Request = Ticket<readonly string[], Row[][]>;

class Wire {
  isOpen = true;
  readonly #connection: Connection;
  readonly #address: string;
  readonly #trips = new Coalescer((batch: readonly Request[]) => this.#serve(batch));
  /** A destroyed connection never calls back, so whoever destroys it fails the trip that is away. */
  #failTrip: ((cause: unknown) => void) | undefined;

  constructor(connection: Connection, address: string) {
    this.#connection = connection.on("error", (error) => this.#lose(error)).on("end", () => this.#lose());
    this.#address = address;
  }

  readonly query: Query = (statements) => {
    // A SELECT can fail after its first rows. Only the answer to a later statement shows that they were all.
    const mayFailLate = statements.at(-1)?.startsWith("SELECT");
    return this.#trips.submit(mayFailLate ? [...statements, "DO 0"] : statements);
  };

  close(): void {
    if (this.isOpen) this.#connection.end(() => this.#lose());
    this.isOpen = false;
  }

  /** The server stops at a failed statement. That fails its own request, and the later ones are sent again. */
  async #serve(batch: readonly Request[]): Promise<void> {
    const { results, refusal } = await this.#send(batch.flatMap(({ item }) => item));
    for (const [position, { item, resolve, reject }] of batch.entries()) {
      const own = results.splice(0, item.length);
      if (refusal && own.length < item.length) {
        reject(new ServerError(refusal.message, refusal.errno ?? 0, own.length));
        return position + 1 < batch.length ? this.#serve(batch.slice(position + 1)) : undefined;
      }
      resolve(own);
    }
  }

  #send(statements: readonly string[]): Promise<{ results: Row[][]; refusal?: QueryError }> {
    return new Promise((resolve, reject) => {
      this.#failTrip = (cause) => {
        const detail = `${this.#address} stopped answering. Run again: the next run finishes the job.`;
        reject(new Fault("The connection to MySQL was lost", detail, { kind: "interrupted", cause }));
      };
      if (!this.isOpen) return this.#lose();
      const results: Row[][] = [];
      let rows: Row[] | undefined;
      this.#connection
        .query({ sql: statements.join(";\n"), timeout: SILENCE_MS })
        .on("fields", (fields) => {
          rows = fields && [];
          results.push(rows ?? []);
        })
        .on("result", (row) => rows?.push(row as Row))
        .on("error", (error) => {
          if (error.fatal || !error.sqlState) return this.#lose(error);
          resolve({ results, refusal: error });
        })
        .on("end", () => resolve({ results }));
    });
  }

  #lose(cause?: unknown): void {
    this.isOpen = false;
    this.#connection.destroy();
    this.#failTrip?.(cause);
  }
}

export async function openLine(connector: Connector, signal: AbortSignal): Promise<Line> {
  const wire = new Wire((await connector.open(signal)).driver, connector.address);
  try {
    return Object.assign(wire, { server: await greet(wire.query) });
  } catch (error) {
    wire.close();
    if (!(error instanceof ServerError)) throw error;
    throw new Fault("MySQL refused to start a session", `Error ${error.errno}: ${error.message}`);
  }
}
