import type { Preview } from "../../../engine/outcome.ts";
import {
  type Acl,
  entriesOf,
  formatAcl,
  formatBits,
  isNamed,
  only,
  parseAcl,
  tagOf,
  whoOf,
} from "../../../platforms/adls/acl/entries.ts";
import { completed } from "../../../platforms/adls/acl/rules.ts";
import { aclOf, canonicalId, type WrittenEntry } from "../../../platforms/adls/declaration.ts";
import { type AdlsContext, baseAsFound, tagIn } from "../../../platforms/adls/model.ts";
import { addsUp } from "../../../platforms/adls/resolve.ts";

interface Written {
  readonly ace: readonly WrittenEntry[];
  readonly authoritative: boolean | null;
  readonly base_entries: string | null;
}

/** The `ace` blocks that say what the server holds, in the user's spelling wherever that is still true. */
export function observedAces(
  values: Written,
  { context, kept }: Preview<AdlsContext>,
  inFull: boolean,
): WrittenEntry[] {
  const declared = aclOf(values.ace);
  const live = only(
    context.protection.acl,
    (tag) => tag in declared || !kept.some((fact) => tagIn(fact) === tag),
  );
  const base = values.base_entries ? parseAcl(values.base_entries) : baseAsFound(live);
  const named = only(live, (tag) => tag in declared);
  const shown = inFull
    ? live
    : values.authoritative === false
      ? ownShare(named, declared)
      : leastSpelling(live, named, base);
  const spellings = new Map(values.ace.map((ace) => [tagOf({ ...ace, id: canonicalId(ace.id) }), ace]));
  return entriesOf(shown).map(([tag, bits]) => {
    const ace = spellings.get(tag);
    return ace && declared[tag] === bits ? ace : { ...(ace ?? whoOf(tag)), permissions: formatBits(bits) };
  });
}

/** What others have added to an entry stays out of the state, or the next edit would revoke it. */
function ownShare(live: Acl, declared: Acl): Acl {
  const shares = Object.entries(live).flatMap(([tag, bits]) => {
    if (!addsUp(tag, declared)) return [[tag, bits]];
    const own = bits & (declared[tag] ?? 0);
    return own === 0 ? [] : [[tag, own]];
  });
  return Object.fromEntries(shares);
}

/** Adds to the named entries each base entry and mask that they do not imply, so that a plan shows just the edit. */
function leastSpelling(live: Acl, declared: Acl, base: Acl): Acl {
  const shown = { ...declared, ...only(live, isNamed) };
  for (const [tag, bits] of entriesOf(live)) if (completed(shown, base)[tag] !== bits) shown[tag] = bits;
  return formatAcl(completed(shown, base)) === formatAcl(live) ? shown : live;
}
