import type { Ref } from "../../../engine/model.ts";
import type { Entry, Grant } from "../../dialect.ts";
import { bitsOf, lettersOf, NOTHING, parentsOf } from "./names.ts";

/**
 * What some lines let stay without asking for it: the copies that paths inherit from a `future` line, and what
 * a `masked` line names. Once the line is deleted, these are revoked like anything else.
 */
export class Allowances {
  readonly #keys = new Set<string>();

  add({ to, on, privileges, options }: Pick<Grant, "to" | "on" | "privileges" | "options">): void {
    const reason = options.masked ? maskedIn(options) : options.future && "future";
    if (!reason) return;
    for (const privilege of [NOTHING, ...lettersOf(bitsOf(privileges))])
      this.#keys.add(keyOf(reason, to, on, privilege));
  }

  covers({ to, on, privilege, options = {} }: Entry): boolean {
    const mayBeMasked = options.masked === true || privilege === NOTHING;
    return (
      (mayBeMasked && this.#keys.has(keyOf(maskedIn(options), to, on, privilege))) ||
      parentsOf(on).some((above) => this.#keys.has(keyOf("future", to, above, privilege)))
    );
  }
}

function maskedIn({ future }: Grant["options"]): string {
  return future ? "default mask" : "mask";
}

function keyOf(reason: string, to: string, on: Ref, privilege: string): string {
  return [reason, to, on.key, privilege].join("\0");
}

export function withoutCopies(entries: readonly Entry[]): Entry[] {
  const inheritable = new Allowances();
  for (const { to, on, privilege, options = {} } of entries)
    if (!options.masked) inheritable.add({ to, on, privileges: [privilege], options });
  return entries.filter((entry) => !inheritable.covers(entry));
}
