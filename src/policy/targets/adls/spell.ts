import type { Fact, Ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { scopeOf } from "../../../platforms/adls/acl/entries.ts";
import { effective } from "../../../platforms/adls/acl/rules.ts";
import { type AdlsContext, LISTED, tagIn } from "../../../platforms/adls/model.ts";
import type { Entry, Grant } from "../../dialect.ts";
import { bitsOf, EVERYBODY, lettersOf, NOTHING, objectAt, parentsOf, principalIn } from "./words.ts";

export function spell(held: Fact, { facts, context }: Snapshot<AdlsContext>): Entry | undefined {
  const tag = tagIn(held);
  const to = principalIn(tag);
  const isPresence = held.name === LISTED;
  // A base entry can be emptied, but not removed.
  if (to === undefined || (to === EVERYBODY && isPresence)) return undefined;
  const masked =
    !isPresence && facts.has(held) && !lettersOf(effective(context.protection.acl, tag)).includes(held.name);
  return {
    to,
    on: objectAt(context.at),
    privilege: isPresence ? NOTHING : held.name,
    options: { ...(scopeOf(tag) === "default" && { future: true }), ...(masked && { masked }) },
  };
}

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
