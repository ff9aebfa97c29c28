import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { isRefusal } from "../../connect/databricks/errors.ts";
import { LAG } from "../../connect/databricks/lag.ts";
import { getOrCreate } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import { History } from "../../engine/lag.ts";
import type { Session } from "../../engine/platform.ts";
import type { Declaration } from "./declaration.ts";
import { meansAbsent, writeFault } from "./errors.ts";
import type { Lookups } from "./lookups.ts";
import { type Acl, type AclContext, formatId, type WorkspaceObject } from "./model.ts";
import { absentAcl, readAcl } from "./read.ts";
import type { AclWrite } from "./steps.ts";
import { writeAcl } from "./write.ts";

/** A run's reads and writes. It remembers what each write showed, as later reads may not show it yet. */
export class Acls {
  readonly #client: DatabricksClient;
  readonly #lookups: Lookups;
  readonly #signal: AbortSignal;
  readonly #histories = new Map<string, History>();
  /** A list can outlive its object, which then only a write finds out. */
  readonly #gone = new Map<string, Acl>();

  constructor(client: DatabricksClient, lookups: Lookups, signal: AbortSignal) {
    this.#signal = signal;
    this.#client = client;
    this.#lookups = lookups;
  }

  async read(object: WorkspaceObject, focus: readonly Declaration[]): Promise<Acl> {
    const fetch = (): Promise<Acl> => readAcl(this.#client, this.#lookups, object, focus);
    const unit = formatId(object);
    return this.#gone.get(unit) ?? this.#histories.get(unit)?.current(fetch, this.#signal) ?? fetch();
  }

  /** Gives what is now stored, unless the reply does not say. */
  async write(live: Acl, request: AclWrite, applications: ReadonlySet<string>): Promise<Acl | undefined> {
    const { object } = live.context;
    const unit = formatId(object);
    const history = getOrCreate(this.#histories, unit, () => new History(LAG.ms));
    try {
      const stored = await writeAcl(this.#client, live, request, applications);
      if (stored) history.record(live.facts, stored.facts);
      else history.forget();
      return stored;
    } catch (error) {
      if (!isRefusal(error)) history.forget();
      if (!meansAbsent(error)) throw writeFault(error, object);
      // The engine reads again, and is then told that the object is gone.
      this.#gone.set(unit, absentAcl(object, error.reason));
      throw new Fault(`${unit} is gone`, error.reason, { kind: "interrupted" });
    }
  }
}

/** The API has no lock and no version check, so all that can be done is to read just before writing. */
export function sessionOn(acls: Acls, read: () => Promise<Acl>): Session<Declaration, AclContext, AclWrite> {
  let live: Acl | undefined;
  return {
    async read() {
      live = await read();
      return live;
    },
    async write([step], focus = []) {
      if (!live || !step) return undefined;
      const declared = focus
        .flatMap(({ entries }) => entries)
        .filter(({ kind }) => kind === "service-principal");
      const applications = new Set([...live.context.applications, ...declared.map(({ name }) => name)]);
      return acls.write(live, step.request, applications);
    },
  };
}
