import { type Fault, type FaultKind, isFault, type Notice } from "../../engine/fault.ts";
import { isKnown, type Values } from "../../schema/value.ts";
import { printable, printableLines } from "../../support/printable.ts";
import type { Diagnostic } from "../protocol/service.ts";
import { type Context, valuesOf } from "./context.ts";

/** Collects one request's warnings and errors, and points each at an argument of the block. */
export class Diagnostics {
  readonly list: Diagnostic[] = [];
  readonly #context: Context;
  readonly #values: Values;

  constructor(context: Context, values: Values | null) {
    this.#context = context;
    this.#values = values ?? {};
  }

  warn(...notices: readonly Notice[]): void {
    for (const notice of notices) this.#add("warning", notice);
  }

  /** Anything but a Fault is a bug, and is thrown on. */
  fail(error: unknown): void {
    if (!isFault(error)) throw error;
    this.#add("error", error);
  }

  #add(severity: Diagnostic["severity"], notice: Notice): void {
    const advice = isFault(notice) ? this.#wayOn(notice) : undefined;
    const detail = advice ? `${notice.detail}\n${advice}` : notice.detail;
    this.list.push({
      severity,
      // A name on the server may hold an escape sequence, which Terraform would pass on to the terminal.
      summary: printable(notice.summary),
      detail: printableLines(detail),
      at: this.#pointer(notice),
    });
  }

  #pointer({ at: [part, ...rest] = [] }: Notice): Notice["at"] {
    const { resource } = this.#context;
    if (part === undefined) return undefined;
    const pointers = resource.pointers(valuesOf(this.#context, this.#values));
    const name = pointers[part] ?? (part === "grants" ? pointers.subject : part);
    return name in resource.schema ? [name, ...rest] : undefined;
  }

  #wayOn({ kind }: Fault): string | undefined {
    const { schema } = this.#context.resource;
    const ways: Partial<Record<FaultKind, () => string | undefined>> = {
      lockout: () =>
        schema.allow_lockout &&
        "If that is meant, set allow_lockout = true. To destroy the block, apply that first.",
      exists: () => this.#importCommand("To manage it, import it:"),
      extras: () =>
        `To leave those alone, set authoritative = false. ${this.#importCommand("To own them, import them:") ?? ""}`,
      "still-declared": () =>
        "Change the other block too, or -replace both. To have this block let go without revoking anything, " +
        "run `terraform state rm` on it first.",
      "holds-data": () => "Empty it first, or apply force_destroy = true and then destroy it.",
      "missing-grantee": () =>
        "If this run creates it, refer to its resource or add depends_on. Otherwise create it, or correct the name.",
    };
    return kind && ways[kind]?.();
  }

  #importCommand(lead: string): string | undefined {
    const { type, resource } = this.#context;
    if (!resource.importing || !isKnown({ ...this.#values, id: null })) return undefined;
    const id = resource.importing.format(valuesOf(this.#context, this.#values));
    return `${lead}\n  terraform import ${type}.<name> '${id.replaceAll("'", "'\\''")}'`;
  }
}
