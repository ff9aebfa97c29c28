import { chunks } from "../../engine/collections.ts";
import { FactSet } from "../../engine/fact-set.ts";
import { ref } from "../../engine/model.ts";
import type { Platform, Session, Snapshot } from "../../engine/platform.ts";
import type { Catalog } from "./catalog.ts";
import { complete } from "./complete.ts";
import { NoSuchDatabase } from "./connection/faults.ts";
import { createConnector } from "./connector.ts";
import type { Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { OutOfLocks, ServerError, writeFault } from "./errors.ts";
import { missingObject } from "./existence.ts";
import { guard } from "./guard.ts";
import type { Line } from "./line.ts";
import { Link } from "./link.ts";
import { CLUSTER, unitOf } from "./model.ts";
import { readQuery } from "./read/query.ts";
import { snapshotIn, type Tables } from "./read/snapshot.ts";
import { release } from "./release.ts";
import { resolve } from "./resolve.ts";
import type { PostgresqlSettings } from "./settings.ts";
import { steps } from "./steps/index.ts";
import { OBJECTS_PER_STEP, type PostgresqlStep, type Request } from "./steps/statement.ts";

const STEPS_PER_TRIP = 500;
const IDLE_LINKS = 4;
const HAS_DEPENDENTS = "2BP01";

export function openPostgresql(
  settings: PostgresqlSettings,
  signal: AbortSignal,
): Platform<Declaration, Catalog, Request> {
  const connector = createConnector(settings);
  const links = new Map<string, Link>();

  /** `links` is in the order of last use. Going through many databases must not take the server's last connections. */
  function linkTo(unit: string): Link {
    const link =
      links.get(unit) ??
      (unit === CLUSTER
        ? new Link(connector, settings.database, 0, signal)
        : new Link(connector, unit, 1, signal));
    links.delete(unit);
    for (const older of [...links.values()].slice(0, -IDLE_LINKS)) older.rest();
    links.set(unit, link);
    return link;
  }

  async function read(unit: string, focus?: readonly Declaration[]): Promise<Snapshot<Catalog>> {
    try {
      return snapshotIn(await linkTo(unit).read<Tables>(readQuery(unit, focus)));
    } catch (error) {
      return absence(unit, error);
    }
  }

  /** A database that does not exist holds nothing. Any other failure stands. */
  async function absence(unit: string, error: unknown): Promise<Snapshot<Catalog>> {
    if (unit === CLUSTER || !(error instanceof NoSuchDatabase)) throw error;
    const { context } = await read(CLUSTER, []);
    return { facts: new FactSet(), context, absent: missingObject(ref("database", unit), "database") };
  }

  /** With `inParts`, the order of the steps is all that keeps access from lapsing or widening, as on MySQL. */
  function sessionOn(unit: string, line: Line, inParts: boolean): Session<Declaration, Catalog, Request> {
    let locks = 0;
    return {
      read: async (focus) => snapshotIn(await line.query<Tables>([readQuery(unit, focus)])),
      async write(batch) {
        for (const step of batch) if (step.request.releases?.length) await rehearseDrop(line, step);
        // These come first, while this transaction holds no row that theirs could wait for.
        await release(
          batch.flatMap(({ request }) => request.releases ?? []),
          linkTo,
        );
        for (const trip of chunks(batch, inParts ? 1 : STEPS_PER_TRIP)) {
          await send(line, trip, batch);
          locks += trip[0]?.request.locks ?? 0;
          if (!inParts || locks < OBJECTS_PER_STEP) continue;
          await linkTo(unit).commitEarly(line);
          locks = 0;
        }
      },
    };
  }

  /** One transaction, unless the server cannot hold the locks for that. */
  function transact<T>(
    unit: string,
    work: (session: Session<Declaration, Catalog, Request>) => Promise<T>,
    inParts = false,
  ): Promise<T> {
    return linkTo(unit)
      .transaction((line) => work(sessionOn(unit, line, inParts)))
      .catch((error: unknown) => {
        if (inParts || !(error instanceof OutOfLocks)) throw error;
        return transact(unit, work, true);
      });
  }

  return {
    place: async (declared) => [{ unit: unitOf(declared), declared }],
    read,
    focusedReads: 3,
    resolve,
    complete,
    guard: (goal, { declared }) =>
      guard(goal, declared, { operator: settings.operator, password: connector.password }),
    steps,
    exclusively: (unit, work) =>
      transact(unit, work).catch(async (error: unknown) => {
        const live = await absence(unit, error);
        return work({ read: async () => live, write: () => Promise.reject(live.absent) });
      }),
    describe,
    name: nameOf,
    async close() {
      for (const link of links.values()) link.close();
    },
  };
}

async function send(
  line: Line,
  trip: readonly PostgresqlStep[],
  batch: readonly PostgresqlStep[],
): Promise<void> {
  const statements = trip.flatMap((step) => step.request.sql.map((sql) => ({ sql, step })));
  try {
    await line.query(
      statements.map(({ sql }) => sql),
      { heedsNotices: true },
    );
  } catch (error) {
    const failed = error instanceof ServerError && statements[error.index];
    throw failed ? writeFault(error, failed.step, batch) : error;
  }
}

/** Nothing is taken from a role that the operator could not drop. The server checks rights before dependents. */
async function rehearseDrop(line: Line, step: PostgresqlStep): Promise<void> {
  await line.query(["SAVEPOINT rehearsal", ...step.request.sql]).catch((error: unknown) => {
    if (!(error instanceof ServerError)) throw error;
    if (error.code !== HAS_DEPENDENTS) throw writeFault(error, step, [step]);
  });
  await line.query(["ROLLBACK TO rehearsal"]);
}
