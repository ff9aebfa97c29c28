import { redacted } from "../support/secrets.ts";

/** The faults that the engine acts on, or whose way on each front door spells in its own terms. */
export type FaultKind =
  | "lockout"
  | "exists"
  | "extras"
  | "still-declared"
  | "holds-data"
  | "missing-grantee"
  | "missing-object"
  | "unreachable"
  /** The steps are no longer the ones that were approved. */
  | "stale"
  /** A request went unanswered, so it may or may not have been carried out. */
  | "interrupted";

/** Something to tell the user: a short title, then what was found and what to do next. */
export interface Notice {
  readonly summary: string;
  readonly detail: string;
  /** The argument to point at, outermost name first. The engine says "subject" or "grants". */
  readonly at?: readonly (string | number)[];
}

export interface FaultOptions extends ErrorOptions {
  readonly at?: Notice["at"];
  readonly kind?: FaultKind;
}

/** An expected failure, worded for the user. Any other error is a bug of ours. */
export class Fault extends Error implements Notice {
  readonly summary: string;
  readonly detail: string;
  readonly at: Notice["at"];
  readonly kind: FaultKind | undefined;

  constructor(summary: string, detail: string, options: FaultOptions = {}) {
    super(redacted(`${summary}: ${detail}`), options);
    this.name = "Fault";
    this.summary = redacted(summary);
    this.detail = redacted(detail);
    this.at = options.at;
    this.kind = options.kind;
  }
}

interface MissingGranteeOptions extends FaultOptions {
  readonly summary?: string;
  readonly patienceMs?: number;
}

/** A principal that does not exist yet. Something else in the same run may be creating it, so the engine waits. */
export class MissingGrantee extends Fault {
  /** Requests that name the same grantee share one deadline. */
  readonly grantee: string;
  readonly patienceMs: number;

  constructor(grantee: string, detail: string, options: MissingGranteeOptions = {}) {
    super(options.summary ?? `${grantee} does not exist`, detail, { ...options, kind: "missing-grantee" });
    this.grantee = grantee;
    this.patienceMs = options.patienceMs ?? 10_000;
  }
}

export function isFault(error: unknown, ...kinds: readonly FaultKind[]): error is Fault {
  return error instanceof Fault && (kinds.length === 0 || kinds.some((kind) => kind === error.kind));
}

const MOST_SHOWN = 10;

/** One item a line, to end a notice's sentence with. */
export function bulleted(items: readonly string[]): string {
  return items.map((item) => `\n  - ${item}`).join("");
}

/** The same for a list that may be long. */
export function firstBulleted(items: readonly string[]): string {
  const more = items.length > MOST_SHOWN ? [`and ${items.length - MOST_SHOWN} more`] : [];
  return bulleted([...items.slice(0, MOST_SHOWN), ...more]);
}

export function messageOf(error: unknown): string {
  return redacted(error instanceof Error ? error.message : String(error));
}
