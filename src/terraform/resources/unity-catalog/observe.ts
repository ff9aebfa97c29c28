import { groupBy } from "../../../engine/collections.ts";
import type { Fact } from "../../../engine/model.ts";
import { type Grant, parseGrant } from "../../../platforms/unity-catalog/declaration.ts";
import { principalRef, spellingOf } from "../../../platforms/unity-catalog/model.ts";
import { canonicalPrivilege } from "../../../platforms/unity-catalog/privileges.ts";
import type { Securable } from "../../../platforms/unity-catalog/securables.ts";

/** What is held, spelt as `written` spells it, so that a plan shows only what really differs. */
export function observedGrants(
  held: readonly Fact[],
  written: readonly Grant[],
  { type }: Securable,
): Grant[] {
  const writtenFor = groupBy(written, (grant) => principalRef(parseGrant(grant).principal, type).key);
  return [...groupBy(held, ({ to }) => to.key)].map(([key, facts]) => {
    const own = writtenFor.get(key);
    const spellings = own?.flatMap(({ privileges }) => privileges) ?? [];
    return {
      principal: own?.[0].principal ?? spellingOf(facts[0].to),
      privileges: facts
        .map(({ name }) => spellings.find((text) => canonicalPrivilege(text) === name) ?? name)
        .sort(),
    };
  });
}
