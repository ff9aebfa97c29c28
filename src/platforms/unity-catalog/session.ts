import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { isRefusal } from "../../connect/databricks/errors.ts";
import { LAG } from "../../connect/databricks/lag.ts";
import { fingerprint, History, readUntil, secondLook } from "../../engine/lag.ts";
import type { Fact } from "../../engine/model.ts";
import type { Session, Step } from "../../engine/platform.ts";
import { patchGrants } from "./client.ts";
import type { Declaration } from "./declaration.ts";
import { securableName } from "./describe.ts";
import { missingGrantee, refusalFault, unknownGrantee } from "./errors.ts";
import { type CatalogContext, type CatalogSnapshot, unitOf } from "./model.ts";
import type { Reader } from "./read.ts";
import type { Securable } from "./securables.ts";
import type { Patch } from "./steps.ts";

/** A write's reply leaves out deleted principals. */
function isInReply({ to }: Pick<Fact, "to">): boolean {
  return to.kind !== "deleted";
}

/** The reads and writes of one securable during an apply. The engine sends it one batch at a time. */
export class SecurableSession implements Session<Declaration, CatalogContext, Patch> {
  readonly #securable: Securable;
  readonly #client: DatabricksClient;
  readonly #reader: Reader;
  readonly #signal: AbortSignal;
  readonly #history = new History(LAG.ms, isInReply);
  readonly #fetch = (): Promise<CatalogSnapshot> => this.#reader.read(unitOf(this.#securable));
  #lastRead: CatalogSnapshot | undefined;

  constructor(securable: Securable, client: DatabricksClient, reader: Reader, signal: AbortSignal) {
    this.#securable = securable;
    this.#client = client;
    this.#reader = reader;
    this.#signal = signal;
  }

  async read(): Promise<CatalogSnapshot> {
    const live = await this.current();
    this.#lastRead = live;
    return live;
  }

  /** A read that is not one of the lists which our own writes have replaced. */
  current(): Promise<CatalogSnapshot> {
    return this.#history.current(this.#fetch, this.#signal);
  }

  async write(steps: readonly Step<Patch>[]): Promise<CatalogSnapshot | undefined> {
    let stored: CatalogSnapshot | undefined;
    for (const { request } of steps) stored = await this.#send(request);
    return stored;
  }

  async #send(patch: Patch): Promise<CatalogSnapshot | undefined> {
    const securable = this.#securable;
    const reply = await patchGrants(this.#client, securable, patch.changes).catch((error: unknown) => {
      if (!isRefusal(error)) this.#history.forget();
      const grantee = unknownGrantee(error, patch);
      throw grantee ? missingGrantee(grantee, securable) : refusalFault(error, "change", securable);
    });
    if (!reply || (reply.size === 0 && patch.leavesGrants)) {
      this.#history.forget();
      return reply && this.#awaitAnyGrant();
    }
    const before = this.#lastRead;
    if (before) this.#history.record(before.facts, reply);
    if (!patch.changes.every(isInReply)) return undefined;
    const stored = this.#reader.snapshot(securable, reply);
    // A reply that shows no change at all may itself lag.
    const isUnchanged = before && fingerprint(before.facts, isInReply) === fingerprint(reply);
    return isUnchanged ? secondLook({ lag: LAG }, before, this.#fetch, this.#signal) : stored;
  }

  /**
   * After a write whose reply is blank, waits for a read that lists any grant. If none does, returns the empty
   * list as the final word: at once if the caller has no known right to see more.
   */
  async #awaitAnyGrant(): Promise<CatalogSnapshot | undefined> {
    let doubt: string | undefined;
    const isEmpty = ({ facts }: CatalogSnapshot): boolean => facts.within({}).length === 0;
    const deadline = Date.now() + LAG.ms;
    const live = await readUntil(
      this.#fetch,
      async (read) => {
        doubt = isEmpty(read) ? await read.doubt?.() : undefined;
        return !isEmpty(read) || doubt !== undefined || Date.now() >= deadline;
      },
      this.#signal,
    );
    if (!isEmpty(live)) return undefined;
    const unseen = `The change was accepted and nothing is listed, so the operator may be unable to see the grants on ${securableName(this.#securable)}.`;
    return { ...live, partial: doubt ?? unseen };
  }
}
