import { Fault, type Notice } from "../../engine/fault.ts";
import { isBlock, type Schema } from "../../schema/schema.ts";
import { redacted } from "../../support/secrets.ts";
import { type diagnostic, SEVERITY, type step } from "./messages.ts";
import type { Written } from "./protobuf.ts";
import type { Diagnostic } from "./service.ts";

type Step = Written<typeof step>;

export function encodeDiagnostic(
  schema: Schema,
  { severity, summary, detail, at = [] }: Diagnostic,
): Written<typeof diagnostic> {
  const steps = attributePath(schema, at);
  return { severity: SEVERITY[severity], summary, detail, path: steps.length > 0 ? { steps } : undefined };
}

/** Follows `at` as far as Terraform can: to a set, whose elements have no address, or to a name that it lacks. */
export function attributePath(schema: Schema, at: NonNullable<Notice["at"]>): Step[] {
  const [name, key, ...rest] = at;
  const member = typeof name === "string" && Object.hasOwn(schema, name) ? schema[name] : undefined;
  if (!member) return [];
  const here = { attribute: String(name) };
  if (!isBlock(member)) {
    if (member.type === "list(string)" && typeof key === "number") return [here, { index: key }];
    if (member.type === "map(string)" && key !== undefined) return [here, { key: String(key) }];
    return [here];
  }
  if (member.nesting === "single") return [here, ...attributePath(member.members, at.slice(1))];
  if (member.nesting === "set") return [here];
  if (typeof key === "number") return [here, { index: key }, ...attributePath(member.members, rest)];
  // A list of at most one block may be named without an index.
  return member.max === 1 && key !== undefined
    ? attributePath(schema, [here.attribute, 0, key, ...rest])
    : [here];
}

export function diagnosticOf(error: unknown): Diagnostic {
  if (error instanceof Fault) {
    return { severity: "error", summary: error.summary, detail: error.detail, at: error.at };
  }
  return {
    severity: "error",
    summary: "Unexpected error in Grantwise",
    detail:
      "This is a bug in Grantwise, not in your configuration. Please report it with the text below.\n\n" +
      redacted(String(error instanceof Error ? error.stack : error)),
  };
}
