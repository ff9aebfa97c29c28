import { actsAs, holds, type Identity } from "./access.ts";
import { securableName } from "./describe.ts";
import { lineage, type Surroundings } from "./lineage.ts";
import { type CatalogSnapshot, spellingOf } from "./model.ts";
import { MANAGE, READ_METADATA } from "./privileges.ts";

/**
 * Whoever may not manage a securable is shown only its own grants, with no sign of that. Returns why a list
 * may be such a one, unless something shows that the caller sees all.
 */
export async function whyPartial(
  live: CatalogSnapshot,
  caller: Identity,
  around: Surroundings,
): Promise<string | undefined> {
  const { securable, owner } = live.context;
  // A share's grants are refused, and not filtered.
  if (securable.type === "share" || showsOthers(live, caller)) return undefined;
  if ((await owner()) !== "hidden" && (await seesAll(live, caller, around))) return undefined;
  return (
    `${spellingOf(caller.self)} may be unable to see the grants of others on ${securableName(securable)}: none ` +
    "is listed, and neither it nor a group that it is known to be in owns or manages the securable. " +
    "Make it an owner, or give it MANAGE (READ_METADATA, to plan only) with USE_CATALOG and USE_SCHEMA on the way."
  );
}

async function seesAll(live: CatalogSnapshot, caller: Identity, around: Surroundings): Promise<boolean> {
  for await (const level of lineage(live, around)) {
    const mayInspect = [MANAGE, READ_METADATA].some((privilege) => holds(caller, privilege, [level.facts]));
    if (mayInspect || showsOthers(level, caller)) return true;
    if (actsAs(caller, await level.context.owner())) return true;
  }
  // Doubt hides a revoke made by hand, so it takes knowing that somebody else administers the metastore.
  return (await around.metastoreAdmin()) === "unknown";
}

export function showsOthers({ facts }: CatalogSnapshot, caller: Identity): boolean {
  return facts.within({}).some(({ to }) => !actsAs(caller, to));
}
