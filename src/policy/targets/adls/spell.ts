import type { Fact } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { scopeOf } from "../../../platforms/adls/acl/entries.ts";
import { effective } from "../../../platforms/adls/acl/rules.ts";
import { type AdlsContext, LISTED, tagIn } from "../../../platforms/adls/model.ts";
import type { Entry } from "../../dialect.ts";
import { EVERYBODY, lettersOf, NOTHING, objectAt, principalIn } from "./names.ts";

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
