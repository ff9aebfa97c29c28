import type { Finished } from "./command.ts";

export interface Change {
  readonly address: string;
  /** Terraform's word: create, update, delete, replace, read, import, move or remove. */
  readonly action: string;
}

interface Position {
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail: string;
  readonly address?: string;
  readonly range?: { readonly filename: string; readonly start: Position; readonly end: Position };
  /** `code` is the source line that the range points at. */
  readonly snippet?: { readonly code: string };
}

/** What one `-json` run of plan, apply or destroy reported. */
export interface Outcome {
  /** The exit code. A plan gives 0 for no changes, 1 for an error and 2 for changes. */
  readonly code: number | null;
  /** Planned changes, by address. */
  readonly changes: readonly Change[];
  /** What the refresh found changed outside Terraform, by address. */
  readonly drift: readonly Change[];
  readonly diagnostics: readonly Diagnostic[];
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
  /** The run as text, with the detail of each diagnostic, unwrapped. */
  readonly output: string;
}

interface Event {
  readonly "@message": string;
  readonly type?: string;
  readonly change?: { readonly resource: { readonly addr: string }; readonly action: string };
  readonly diagnostic?: Diagnostic;
}

export function outcomeOf({ code, stdout, stderr }: Finished): Outcome {
  // A few messages, such as the answer to Ctrl-C, are plain text even under -json.
  const events = stdout
    .split("\n")
    .filter(Boolean)
    .map((line): Event => (line.startsWith("{") ? JSON.parse(line) : { "@message": line }));
  const changes = (wanted: string): Change[] =>
    events
      .flatMap(({ type, change }) =>
        type === wanted && change ? [{ address: change.resource.addr, action: change.action }] : [],
      )
      .sort((a, b) => a.address.localeCompare(b.address));
  const diagnostics = events.flatMap(({ diagnostic }) => diagnostic ?? []);
  const lines = events.flatMap((event) => [
    event["@message"],
    event.diagnostic?.address,
    event.diagnostic?.detail,
  ]);
  return {
    code,
    changes: changes("planned_change"),
    drift: changes("resource_drift"),
    diagnostics,
    errors: diagnostics.filter(({ severity }) => severity === "error"),
    warnings: diagnostics.filter(({ severity }) => severity === "warning"),
    output: [...lines, stderr].filter(Boolean).join("\n"),
  };
}
