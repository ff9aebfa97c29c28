import { FactSet } from "../../engine/fact-set.ts";
import { ref } from "../../engine/model.ts";
import type { Platform, Session, Snapshot } from "../../engine/platform.ts";
import { createConnector } from "./client/connector.ts";
import { NoSuchDatabase } from "./client/errors.ts";
import { Link } from "./client/link.ts";
import { complete } from "./complete.ts";
import type { Catalog } from "./context.ts";
import type { Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { OutOfLocks } from "./errors.ts";
import { missingObject } from "./existence.ts";
import { guard } from "./guard.ts";
import { CLUSTER, unitOf } from "./model.ts";
import { readQuery } from "./read/queries.ts";
import { snapshotIn, type Tables } from "./read/snapshot.ts";
import { resolve } from "./resolve.ts";
import { sessionOn } from "./session.ts";
import type { PostgresqlSettings } from "./settings.ts";
import { steps } from "./steps/index.ts";
import type { Request } from "./steps/statement.ts";

const IDLE_LINKS = 4;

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

  /** One transaction, unless the server cannot hold the locks for that. */
  function transact<T>(
    unit: string,
    work: (session: Session<Declaration, Catalog, Request>) => Promise<T>,
    inParts = false,
  ): Promise<T> {
    return linkTo(unit)
      .transaction((line) => work(sessionOn(unit, line, linkTo, inParts)))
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
