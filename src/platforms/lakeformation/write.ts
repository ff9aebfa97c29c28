import {
  BatchGrantPermissionsCommand,
  BatchRevokePermissionsCommand,
  GrantPermissionsCommand,
  RevokePermissionsCommand,
} from "@aws-sdk/client-lakeformation";
import { chunks, groupBy, sortedUnique } from "../../engine/collections.ts";
import { patiently, Refusal } from "./client.ts";
import type { Grant } from "./declaration.ts";
import { isAbsentOrForbidden, lacksGrantee, lacksTarget, revokedNothing, writeFault } from "./errors.ts";
import type { Operator } from "./model.ts";
import type { Lake } from "./read/listings.ts";
import type { Write } from "./steps.ts";
import { requestOf } from "./wire.ts";

const BATCH_SIZE = 20;

type Action = "grant" | "revoke";
type Failure = readonly [Write, Refusal];

/** Sends one request at a time, since the service refuses writes that overlap on a resource or a principal. */
export class Writer {
  readonly #lake: Lake;
  readonly #caller: Operator;
  /** The batch calls are IAM actions of their own, which a policy written for single calls lacks. */
  #mayBatch = true;

  constructor(lake: Lake, caller: Operator) {
    this.#lake = lake;
    this.#caller = caller;
  }

  async write(writes: readonly Write[]): Promise<void> {
    for (const [stage, alike] of groupBy(writes, (write) => write.stage)) {
      await (stage === "grant" || stage === "restore" ? this.#grant(alike) : this.#revoke(alike));
    }
  }

  async #grant(writes: readonly Write[]): Promise<void> {
    const [failure] = await this.#send("grant", writes);
    if (failure) throw writeFault(failure[1], "grant", failure[0].grant, this.#caller);
  }

  /** That a revoke found nothing is no error here. The read that follows is the judge. */
  async #revoke(writes: readonly Write[]): Promise<void> {
    const again = (await this.#send("revoke", writes)).flatMap(([write, refusal]): Write[] => {
      const { grant, otherwise, unseen } = write;
      const instead = (grants: readonly Grant[]): Write[] =>
        grants.map((each) => ({ ...write, grant: each, otherwise: undefined }));
      if (otherwise?.length && refusal.name === "InvalidInputException") return instead(otherwise);
      if (revokedNothing(refusal) || (unseen && isAbsentOrForbidden(refusal)))
        return instead(narrower(grant));
      if (lacksTarget(refusal) || lacksGrantee(refusal)) return [];
      throw writeFault(refusal, "revoke", grant, this.#caller);
    });
    if (again.length > 0) await this.#revoke(again);
  }

  /** A batch is not atomic, so only the entries that met a conflict are sent again. */
  async #send(action: Action, writes: readonly Write[]): Promise<Failure[]> {
    const failures: Failure[] = [];
    for (let batch of chunks(writes, BATCH_SIZE)) {
      await patiently(this.#lake.client.signal, async () => {
        const failed = await this.#batch(action, batch);
        const passing = failed.filter(([, refusal]) => refusal.isPassing);
        failures.push(...failed.filter(([, refusal]) => !refusal.isPassing));
        batch = passing.map(([write]) => write);
        if (passing[0]) throw passing[0][1];
      });
    }
    return failures;
  }

  async #batch(action: Action, writes: readonly Write[]): Promise<Failure[]> {
    if (writes.length === 1 || !this.#mayBatch) return this.#singly(action, writes);
    const { client, catalog: CatalogId } = this.#lake;
    const input = {
      CatalogId,
      Entries: writes.map(({ grant }, index) => ({ Id: `${index}`, ...requestOf(grant) })),
    };
    const reply = await client.askOptional((sdk, options) =>
      action === "grant"
        ? sdk.send(new BatchGrantPermissionsCommand(input), options)
        : sdk.send(new BatchRevokePermissionsCommand(input), options),
    );
    if (reply instanceof Refusal) {
      // Invalid input may be one entry's fault. Anything else would meet the next batch too.
      this.#mayBatch = reply.name === "InvalidInputException";
      return this.#singly(action, writes);
    }
    const { Failures = [] } = reply;
    const failures = Failures.flatMap(({ RequestEntry, Error: error }): Failure[] => {
      const write = writes[Number(RequestEntry?.Id)];
      return write ? [[write, new Refusal(error?.ErrorCode ?? "Error", error?.ErrorMessage ?? "")]] : [];
    });
    // A failure need not say which entry it was.
    return failures.length === Failures.length ? failures : this.#singly(action, writes);
  }

  async #singly(action: Action, writes: readonly Write[]): Promise<Failure[]> {
    const { client, catalog: CatalogId } = this.#lake;
    const failures: Failure[] = [];
    for (const write of writes) {
      const input = { CatalogId, ...requestOf(write.grant) };
      const reply = await client.ask((sdk, options) =>
        action === "grant"
          ? sdk.send(new GrantPermissionsCommand(input), options)
          : sdk.send(new RevokePermissionsCommand(input), options),
      );
      if (reply instanceof Refusal) failures.push([write, reply]);
    }
    return failures;
  }
}

/** One thing that is not held can make a whole revoke fail, so it is tried again in its parts. */
function narrower(grant: Grant): Grant[] {
  const { permissions, options } = grant;
  const names = sortedUnique([...permissions, ...options]);
  if (names.length === 1)
    return permissions.length > 0 && options.length > 0 ? [{ ...grant, options: [] }] : [];
  return names.map((name) => ({
    ...grant,
    permissions: permissions.filter((each) => each === name),
    options: options.filter((each) => each === name),
  }));
}
