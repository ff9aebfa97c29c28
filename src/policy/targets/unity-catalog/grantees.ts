import type { DatabricksClient } from "../../../connect/databricks/client.ts";
import { unlessRefused } from "../../../connect/databricks/errors.ts";
import { getOrCreate } from "../../../engine/collections.ts";
import { isUnknown } from "../../../platforms/unity-catalog/client.ts";
import { missingGrantee } from "../../../platforms/unity-catalog/errors.ts";
import { findGroups } from "../../../platforms/unity-catalog/groups.ts";
import type { Inventory } from "../../../platforms/unity-catalog/inventory.ts";
import { principalRef, spellingOf } from "../../../platforms/unity-catalog/model.ts";
import type { Securable } from "../../../platforms/unity-catalog/securables.ts";

/**
 * Returns what gives a principal's name as the server spells it, and refuses one that the server does not know:
 * a slip in a name would revoke what the right one holds. Each is looked up once.
 */
export function granteeLookUp(
  client: DatabricksClient,
  inventory: Inventory,
): (principal: string, on: Securable) => Promise<string> {
  const known = new Map<string, Promise<string>>();

  async function lookUp(principal: string, on: Securable): Promise<string> {
    const to = principalRef(principal);
    const [held] = (await inventory.grants(on))?.facts.within({ to }) ?? [];
    if (held) return spellingOf(held.to);
    if (to.kind === "deleted" || !(await isUnknown(client, principal, on))) return principal;
    // A name with an @ in it was put in lower case, and may be a group's, whose case matters.
    for (const side of to.kind === "login" ? (["account", "preview"] as const) : []) {
      const [group] = (await unlessRefused(findGroups(client, side, principal))) ?? [];
      if (group) return group;
    }
    throw missingGrantee(to, on);
  }

  return async (principal, on) =>
    on.type === "share" ? principal : getOrCreate(known, principal, () => lookUp(principal, on));
}
