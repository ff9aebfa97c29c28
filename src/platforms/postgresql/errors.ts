import { sortedUnique } from "../../engine/collections.ts";
import { bulleted, Fault } from "../../engine/fault.ts";
import type { PostgresqlStep } from "./steps/statement.ts";

/** What the server said of one statement: an error, or a warning that the statement did nothing. */
export class ServerError extends Error {
  /** The SQLSTATE. */
  readonly code: string;
  /** The statement's place in its request. */
  readonly index: number;

  constructor(message: string, code: string, index: number) {
    super(message);
    this.code = code;
    this.index = index;
  }
}

/** Somebody else changed the same rows. The transaction is worth another try. */
export class Contention extends Fault {
  constructor(found: string) {
    super(
      "Other sessions keep changing the same access",
      `The server said: ${found}. Nothing was changed. Run again.`,
    );
  }
}

/** The server has no room for the locks of one transaction. */
export class OutOfLocks extends Fault {
  constructor(found: string) {
    super(
      "The change needs more locks than the server has",
      `The server said: ${found}. Raise max_locks_per_transaction, or change fewer objects at once.`,
    );
  }
}

/** Insufficient privilege, and the warnings that a privilege was not revoked or not granted. */
const DENIED = ["42501", "01006", "01007"];

const ADVICE: Readonly<Record<string, string>> = {
  "2BP01": "Grantwise never cascades. Remove what depends on it, and run again.",
  "0LP01": "Check for a cycle of memberships, or an option given to PUBLIC or back to its own grantor.",
  "25006": "Connect to the primary, as a role whose transactions are not read-only by default.",
  "55P03": "Another session has held a lock on it for 10 minutes. Run again when that has ended.",
};

/** `steps` is all that the transaction was to write, and `failed` the one that the server refused. */
export function writeFault(
  error: ServerError,
  failed: PostgresqlStep,
  steps: readonly PostgresqlStep[],
): Fault {
  const { code, message } = error;
  const isDenied = DENIED.includes(code);
  if (failed.request.outOfReach && (isDenied || code === "0LP01")) {
    const objects = sortedUnique(steps.flatMap(({ request }) => request.outOfReach ?? []));
    return new Fault(
      "Some of this access is out of the operator's reach",
      `The operator cannot act as the role that would have to change:${bulleted(objects)}\nThe server said: ${message}. ` +
        "The transaction was rolled back. Let the operator grant that role, give it the grant option, or leave these out.",
      { at: ["object"] },
    );
  }
  const advice = isDenied
    ? "Give the operator that right, or apply as a role that has it."
    : (ADVICE[code] ?? "Correct it, and run again.");
  return new Fault(
    "PostgreSQL refused the change",
    `${failed.text}\ngave ${code}: ${message}. The transaction was rolled back. ${advice}`,
    code === "42710" ? { kind: "exists", at: ["subject"] } : { at: ["grants"] },
  );
}

/** For a statement that only reads, locks or commits. */
export function sessionFault({ code, message }: ServerError, database: string): Fault {
  return new Fault(
    `Cannot read or lock the access in database ${database}`,
    `The server gave ${code}: ${message}. The operator must be able to read pg_catalog, on PostgreSQL 12 or later.`,
  );
}
