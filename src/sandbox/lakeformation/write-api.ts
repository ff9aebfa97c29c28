import { setTimeout as sleep } from "node:timers/promises";
import { AwsError, absentOrForbidden, invalidInput } from "./errors.ts";
import type { Identity } from "./identities.ts";
import type { Lake } from "./lake.ts";
import { keyOf } from "./target.ts";
import { batch, type Change, change, inCatalog, parse } from "./wire.ts";
import { prepare, type Write } from "./writes.ts";

const MAX_BATCH = 20;

type Apply = (lake: Lake, write: Write) => void;

/** The account that a top-level `CatalogId` names. Unlike the inner one, it cannot be a sub-catalog. */
export function accountNamed(caller: Identity, catalogId = caller.account): string {
  if (!/^\d{12}$/.test(catalogId)) throw invalidInput("Catalog id must be a valid AWS account id.");
  return catalogId;
}

export function requireOwnAccount(caller: Identity, input: unknown): void {
  if (accountNamed(caller, parse(inCatalog, input).CatalogId) !== caller.account) throw absentOrForbidden();
}

/** The single and batch writes. A request keeps what it wrote busy until it has been answered. */
export class WriteApi {
  readonly #lake: Lake;
  readonly #writeMs: number;
  /** When each busy thing is free again. */
  readonly #busyUntil = new Map<string, number>();

  constructor(lake: Lake, writeMs: number) {
    this.#lake = lake;
    this.#writeMs = writeMs;
  }

  async single(caller: Identity, input: unknown, apply: Apply): Promise<object> {
    requireOwnAccount(caller, input);
    await this.#request(caller, apply, (write) => write(parse(change, input)));
    return {};
  }

  /** Not atomic: the good entries apply while others fail. */
  async batch(caller: Identity, input: unknown, apply: Apply): Promise<object> {
    requireOwnAccount(caller, input);
    const { switches } = this.#lake;
    const { Entries } = parse(batch, input);
    const tooMany = invalidInput(`A batch can have at most ${MAX_BATCH} entries.`);
    if (Entries.length > MAX_BATCH && switches.get("oversizeBatch") === "refused") throw tooMany;
    if (new Set(Entries.map(({ Id }) => Id)).size < Entries.length) {
      throw invalidInput("Entry ids must be unique within a batch.");
    }
    const Failures: object[] = [];
    const ordered = switches.get("batchOrder") === "reversed" ? Entries.toReversed() : Entries;
    await this.#request(caller, apply, (write) => {
      for (const [position, entry] of ordered.entries()) {
        try {
          if (position >= MAX_BATCH) throw tooMany;
          write(entry);
        } catch (error) {
          if (!(error instanceof AwsError)) throw error;
          Failures.push({
            RequestEntry: entry,
            Error: { ErrorCode: error.name, ErrorMessage: error.message },
          });
        }
      }
    });
    return { Failures };
  }

  async #request(
    caller: Identity,
    apply: Apply,
    run: (write: (entry: Change) => void) => void,
  ): Promise<void> {
    const lake = this.#lake;
    const taken = new Set<string>();
    try {
      run((entry) => {
        const write = prepare(lake, caller, entry);
        const subject = contendedBy(write);
        if (!taken.has(subject) && (this.#busyUntil.get(subject) ?? 0) > lake.now()) throw conflict(write);
        apply(lake, write);
        taken.add(subject);
        this.#busyUntil.set(subject, Number.POSITIVE_INFINITY);
      });
      await sleep(this.#writeMs);
    } finally {
      const free = lake.now() + lake.switches.get("conflictAfterWriteMs");
      for (const subject of taken) this.#busyUntil.set(subject, free);
    }
  }
}

/** Writes conflict on one resource, whoever the grantee is. Tag policies conflict on the grantee. */
function contendedBy({ target, principal }: Write): string {
  return target.kind === "policy" ? principal : keyOf(target);
}

function conflict({ target }: Write): AwsError {
  const message =
    target.kind === "policy"
      ? "Please retry in a short while"
      : "Permission update/Delete failed for Resource";
  return new AwsError("ConcurrentModificationException", message);
}
