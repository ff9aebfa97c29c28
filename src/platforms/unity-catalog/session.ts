import type { DatabricksClient } from "../../connect/databricks/client.ts";
import type { Facts } from "../../engine/fact-set.ts";
import { pause } from "../../engine/pause.ts";
import type { Session, Step } from "../../engine/platform.ts";
import { patchGrants } from "./api.ts";
import type { Declaration } from "./declaration.ts";
import { securableName } from "./describe.ts";
import { isRefusal, missingGrantee, refusalFault, unknownGrantee } from "./errors.ts";
import { History, LAG_MS } from "./history.ts";
import { type CatalogContext, type CatalogSnapshot, unitOf } from "./model.ts";
import type { Reader } from "./reader.ts";
import type { Securable } from "./securables.ts";
import type { Patch } from "./steps.ts";

/** The reads and writes of one securable during an apply. The engine sends it one batch at a time. */
export class SecurableSession implements Session<Declaration, CatalogContext, Patch> {
  readonly #securable: Securable;
  readonly #client: DatabricksClient;
  readonly #reader: Reader;
  readonly #signal: AbortSignal;
  readonly #history = new History();
  #lastRead: Facts | undefined;

  constructor(securable: Securable, client: DatabricksClient, reader: Reader, signal: AbortSignal) {
    this.#securable = securable;
    this.#client = client;
    this.#reader = reader;
    this.#signal = signal;
  }

  async read(): Promise<CatalogSnapshot> {
    const live = await this.current();
    this.#lastRead = live.facts;
    return live;
  }

  /** A read that is not one of the lists which this session's writes have replaced. */
  current(): Promise<CatalogSnapshot> {
    return this.#readUntil(({ facts }) => !this.#history.isStale(facts));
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
    if (this.#lastRead) this.#history.record(this.#lastRead, reply);
    // A reply lists no deleted principal, so it does not prove that one's grants are gone.
    return patch.changes.some(({ to }) => to.kind === "deleted")
      ? undefined
      : this.#reader.snapshot(securable, reply);
  }

  /**
   * After a write whose reply is blank, waits for a read that lists any grant. If none does, returns the empty
   * list as the final word: at once if the caller has no known right to see more.
   */
  async #awaitAnyGrant(): Promise<CatalogSnapshot | undefined> {
    let doubt: string | undefined;
    const isEmpty = ({ facts }: CatalogSnapshot): boolean => facts.within({}).length === 0;
    const deadline = Date.now() + LAG_MS;
    const live = await this.#readUntil(async (read) => {
      doubt = isEmpty(read) ? await read.doubt?.() : undefined;
      return !isEmpty(read) || doubt !== undefined || Date.now() >= deadline;
    });
    if (!isEmpty(live)) return undefined;
    const unseen = `The change was accepted and nothing is listed, so the operator may be unable to see the grants on ${securableName(this.#securable)}.`;
    return { ...live, partial: doubt ?? unseen };
  }

  async #readUntil(accept: (live: CatalogSnapshot) => boolean | Promise<boolean>): Promise<CatalogSnapshot> {
    for (let delay = 50; ; delay = Math.min(delay * 2, 5_000)) {
      const live = await this.#reader.read(unitOf(this.#securable));
      if (live.absent || (await accept(live))) return live;
      await pause(delay, this.#signal);
    }
  }
}
