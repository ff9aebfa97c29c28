import { chunks } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import type { Session } from "../../engine/platform.ts";
import type { Line } from "./client/line.ts";
import { Lock } from "./client/lock.ts";
import type { MysqlContext } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { writeFault } from "./errors.ts";
import { sqlOf } from "./model.ts";
import type { Reader } from "./read/index.ts";
import type { MysqlStep } from "./steps/statement.ts";

/** Keeps a round trip well under the smallest `max_allowed_packet` in use. */
const STATEMENTS_PER_TRIP = 200;

interface Means {
  readonly reader: Reader;
  readonly signal: AbortSignal;
  connect(): Promise<Line>;
}

/** A batch takes two round trips: the lock with the read, and the writes with the read-back. */
export async function inSession<T>(
  line: Line,
  { reader, signal, connect }: Means,
  work: (session: Session<Declaration, MysqlContext, string>) => Promise<T>,
): Promise<T> {
  const lock = new Lock(line, signal);
  const send = (trip: readonly MysqlStep[]): Promise<unknown> =>
    line.query(trip.map(({ request }) => request)).catch((error: unknown) => {
      throw writeFault(error, trip, line.server);
    });
  try {
    return await work({
      read: (focus) => lock.holding(() => reader.read(line, focus)),

      async write(steps, readBack) {
        await lock.take();
        const trips = chunks(steps, STATEMENTS_PER_TRIP);
        const last = trips.pop() ?? [];
        for (const trip of trips) await send(trip);
        // If this read fails, the engine's own will say why.
        const [, stored] = await Promise.all([
          send(last),
          readBack && reader.read(line, readBack).catch(() => undefined),
        ]);
        return stored;
      },

      async proveAccess() {
        const fresh = await connect();
        try {
          const { caller } = fresh.server;
          if (caller.key !== line.server.caller.key) {
            throw new Fault("The login now matches another account", `It is ${sqlOf(caller)}.`);
          }
          await reader.read(fresh, []);
        } finally {
          fresh.close();
        }
      },
    });
  } finally {
    lock.release();
  }
}
