import type { Socket } from "node:net";
import type { Connection, QueryError } from "mysql2";
import { connectionLost } from "../../../connect/dial.ts";
import { Coalescer, type Ticket } from "../../../engine/coalescer.ts";
import { Fault } from "../../../engine/fault.ts";
import { awaitAnswer, noteProgress } from "../../../engine/lifeline.ts";
import type { Server } from "../context.ts";
import { ServerError } from "../errors.ts";
import { greet } from "../read/greeting.ts";
import type { Query, Row } from "../read/queries.ts";
import type { Connector } from "./connector.ts";

/** What a server says as it hangs up: a shutdown, a broken network, MariaDB's KILL, and an idle time-out. */
const LAST_WORDS = [1053, 1158, 1159, 1160, 1161, 1927, 4031];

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
  readonly #signal: AbortSignal;
  readonly #trips = new Coalescer((batch: readonly Request[]) => this.#serve(batch));
  /** A destroyed connection never calls back, so whoever destroys it fails the trip that is away. */
  #failTrip: ((cause: unknown) => void) | undefined;

  constructor(connection: Connection, address: string, signal: AbortSignal) {
    this.#connection = connection.on("error", (error) => this.#lose(error)).on("end", () => this.#lose());
    this.#address = address;
    this.#signal = signal;
  }

  readonly query: Query = (statements) => {
    // A SELECT can fail after its first rows. Only the answer to a later statement shows that they were all.
    const mayFailLate = statements.at(-1)?.startsWith("SELECT");
    return this.#trips.submit(mayFailLate ? [...statements, "DO 0"] : statements);
  };

  close(): void {
    if (this.isOpen) this.#connection.end(() => this.#lose());
    this.isOpen = false;
    // A server that hangs never closes its end, which must not keep the process alive.
    (this.#connection as Connection & { stream: Socket }).stream.unref();
  }

  /** The server stops at a failed statement. That fails its own request, and the later ones are sent again. */
  async #serve(batch: readonly Request[]): Promise<void> {
    const statements = batch.flatMap(({ item }) => item);
    const { results, refusal } = await awaitAnswer(this.#signal, () => this.#send(statements)).catch(
      (error: unknown) => {
        this.#lose();
        throw error;
      },
    );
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
      this.#failTrip = (cause) => reject(connectionLost("MySQL", this.#address, cause));
      if (!this.isOpen) return this.#lose();
      const results: Row[][] = [];
      let rows: Row[] | undefined;
      this.#connection
        .query(statements.join(";\n"))
        .on("fields", (fields) => {
          noteProgress(this.#signal);
          rows = fields && [];
          results.push(rows ?? []);
        })
        .on("result", (row) => rows?.push(row as Row))
        .on("error", (error) => {
          if (error.fatal || !error.sqlState || LAST_WORDS.includes(error.errno ?? 0))
            return this.#lose(error);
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
  const wire = new Wire((await connector.open(signal)).driver, connector.address, signal);
  try {
    return Object.assign(wire, { server: await greet(wire.query) });
  } catch (error) {
    wire.close();
    if (!(error instanceof ServerError)) throw error;
    throw new Fault("MySQL refused to start a session", `Error ${error.errno}: ${error.message}`);
  }
}
