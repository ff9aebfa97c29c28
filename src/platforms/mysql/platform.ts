import pRetry from "p-retry";
import { chunks } from "../../engine/collections.ts";
import { Fault, isFault } from "../../engine/fault.ts";
import type { Platform } from "../../engine/platform.ts";
import { complete } from "./complete.ts";
import { createConnector } from "./connector.ts";
import type { Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { writeFault } from "./errors.ts";
import { guard } from "./guard.ts";
import { type Line, Link, openLine } from "./link.ts";
import { locked } from "./lock.ts";
import { sqlOf } from "./model.ts";
import { Reader } from "./read/reader.ts";
import { resolve } from "./resolve.ts";
import type { MysqlContext } from "./server.ts";
import type { MysqlSettings } from "./settings.ts";
import { steps } from "./steps/index.ts";
import type { MysqlStep, Statement } from "./steps/statement.ts";

/** Keeps a round trip well under the smallest `max_allowed_packet` in use. */
const STATEMENTS_PER_TRIP = 200;

export function openMysql(
  settings: MysqlSettings,
  signal: AbortSignal,
): Platform<Declaration, MysqlContext, Statement> {
  const connector = createConnector(settings);
  const connect = (): Promise<Line> => openLine(connector, signal);
  const link = new Link(connect, settings.max_conn_lifetime_sec);
  const reader = new Reader(settings.operator);

  async function proveAccess({ server }: Line): Promise<void> {
    const fresh = await connect();
    try {
      if (fresh.server.caller.key !== server.caller.key) {
        throw new Fault("The login now matches another account", `It is ${sqlOf(fresh.server.caller)}.`);
      }
      await reader.read(fresh, []);
    } finally {
      fresh.close();
    }
  }

  return {
    place: async (declared) => [{ unit: "server", declared }],
    read: (_, focus) =>
      pRetry(() => link.use((line) => reader.read(line, focus)), {
        retries: 2,
        minTimeout: 0,
        shouldRetry: ({ error }) => isFault(error, "interrupted"),
        signal,
      }),
    focusedReads: 6,
    resolve,
    complete,
    guard: (goal, { declared }) => guard(goal, declared, connector),
    steps,
    exclusively: (_, work) =>
      link.use((line) =>
        locked(line, signal, () =>
          work({
            read: (focus) => reader.read(line, focus),
            write: (batch) => write(line, batch),
            proveAccess: () => proveAccess(line),
          }),
        ),
      ),
    describe,
    name: nameOf,
    close: () => link.close(),
  };
}

async function write(line: Line, batch: readonly MysqlStep[]): Promise<undefined> {
  for (const trip of chunks(batch, STATEMENTS_PER_TRIP)) {
    await line.query(trip.map(({ request }) => request.sql)).catch((error: unknown) => {
      throw writeFault(error, trip, line.server);
    });
  }
}
