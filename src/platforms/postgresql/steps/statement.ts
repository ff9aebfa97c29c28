import type { Step } from "../../../engine/platform.ts";

/** What clears a role out of one database, in a transaction of its own, so that the role can be dropped. */
export interface Release {
  readonly role: string;
  readonly database: string;
  /** Whether what the role owns may pass to the operator. */
  readonly reassigns: boolean;
}

/** From version 18 on, a GRANT or a REVOKE locks each object until the commit. A stock server has room for some 10,000. */
export const OBJECTS_PER_STEP = 500;

export interface Request {
  readonly sql: readonly string[];
  /** How many objects it locks. Only a step that says so may be followed by an early commit. */
  readonly locks?: number;
  /**
   * What the operator has no right to change, by the rules of a stock server. It is tried all the same, since
   * managed services have rules of their own and a plan needs no rights.
   */
  readonly outOfReach?: readonly string[];
  readonly releases?: readonly Release[];
}

export type PostgresqlStep = Step<Request>;

export function statement(sql: string): PostgresqlStep {
  return { text: sql, request: { sql: [sql] } };
}
