import { chunks, groupBy } from "../../../engine/collections.ts";
import type { Ref } from "../../../engine/model.ts";
import type { Step } from "../../../engine/platform.ts";
import { sqlOf } from "../model.ts";

/** More accounts in one statement gain nothing. */
const ACCOUNTS_PER_STATEMENT = 100;

/** Its request is a statement, which may hold a secret. */
export type MysqlStep = Step<string>;

/** A statement that reads `${head} account${tail}`, and that can name other accounts as well. */
export interface Clause {
  readonly head: string;
  readonly account: Ref;
  readonly tail?: string;
  readonly caution?: string;
}

export function stepOf(sql: string, caution?: string): MysqlStep {
  return { request: sql, text: sql, caution };
}

/** Keeps the statements apart, and in their order. */
export function inSequence(clauses: readonly Clause[]): MysqlStep[] {
  return clauses.map(({ head, account, tail = "", caution }) =>
    stepOf(`${head} ${sqlOf(account)}${tail}`, caution),
  );
}

/** Joins statements that differ only in their account, which the server runs many times faster. */
export function merged(clauses: readonly Clause[]): MysqlStep[] {
  return [...groupBy(clauses, ({ head, tail = "" }) => `${head}\0${tail}`).values()].flatMap((alike) => {
    const [{ head, tail = "" }] = alike;
    return chunks(alike, ACCOUNTS_PER_STATEMENT).map((some) => {
      const accounts = some.map(({ account }) => sqlOf(account)).join(", ");
      return stepOf(`${head} ${accounts}${tail}`, some.find(({ caution }) => caution)?.caution);
    });
  });
}

/** The stages of a change to grants, in the order in which nothing lapses and nothing widens. */
export interface Stages {
  /** Options go first, or they would cover the new privileges. These keep their order. */
  readonly disarm: Clause[];
  readonly grant: Clause[];
  /** They rely on the grants, and keep their order. */
  readonly follow: Clause[];
  readonly revoke: Clause[];
  /** A new option comes last if there are revokes, or it would cover the old privileges. */
  readonly arm: Clause[];
}
