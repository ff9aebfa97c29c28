import { chunks } from "../../engine/collections.ts";
import type { Session } from "../../engine/platform.ts";
import type { Line } from "./client/line.ts";
import type { Link } from "./client/link.ts";
import type { Catalog } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { ServerError, writeFault } from "./errors.ts";
import { readQuery } from "./read/queries.ts";
import { snapshotIn, type Tables } from "./read/snapshot.ts";
import { release } from "./release.ts";
import { OBJECTS_PER_STEP, type PostgresqlStep, type Request } from "./steps/statement.ts";

const STEPS_PER_TRIP = 500;
const HAS_DEPENDENTS = "2BP01";

/** With `inParts`, the order of the steps is all that keeps access from lapsing or widening, as on MySQL. */
export function sessionOn(
  unit: string,
  line: Line,
  linkTo: (unit: string) => Link,
  inParts: boolean,
): Session<Declaration, Catalog, Request> {
  let locks = 0;
  return {
    read: async (focus) => snapshotIn(await line.query<Tables>([readQuery(unit, focus)])),
    async write(batch, readBack) {
      for (const step of batch) if (step.request.releases?.length) await rehearseDrop(line, step);
      // These come first, while this transaction holds no row that theirs could wait for.
      await release(
        batch.flatMap(({ request }) => request.releases ?? []),
        linkTo,
      );
      const trips = chunks(batch, inParts ? 1 : STEPS_PER_TRIP);
      for (const trip of trips) {
        if (readBack && trip === trips.at(-1))
          return snapshotIn(await send(line, trip, batch, [readQuery(unit, readBack)]));
        await send(line, trip, batch);
        locks += trip[0]?.request.locks ?? 0;
        if (!inParts || locks < OBJECTS_PER_STEP) continue;
        await linkTo(unit).commitEarly(line);
        locks = 0;
      }
      return undefined;
    },
  };
}

async function send(
  line: Line,
  trip: readonly PostgresqlStep[],
  batch: readonly PostgresqlStep[],
  reads: readonly string[] = [],
): Promise<Tables[]> {
  const statements = trip.flatMap((step) => step.request.sql.map((sql) => ({ sql, step })));
  try {
    return await line.query([...statements.map(({ sql }) => sql), ...reads], { heedsNotices: true });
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
