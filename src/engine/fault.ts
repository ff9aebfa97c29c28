/** The faults whose way on is spelt differently by each front door, which appends its own advice. */
export type FaultKind =
  "lockout" | "exists" | "extras" | "holds-data" | "missing-grantee" | "missing-object" | "unreachable";

/** Something to tell the user: a short title, then what was found and what to do next. */
export interface Notice {
  readonly summary: string;
  readonly detail: string;
  /** The argument or part of the declaration to point at, outermost name first. */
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
    super(`${summary}: ${detail}`, options);
    this.name = "Fault";
    this.summary = summary;
    this.detail = detail;
    this.at = options.at;
    this.kind = options.kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
