import pMemoize from "p-memoize";
import type { DatabricksClient } from "../../connect/databricks/client.ts";
import type { Goal } from "../../engine/goal.ts";
import { findGroups, listLocalGroups } from "./api.ts";
import { ifRefused, workspaceLocalGroup } from "./errors.ts";
import { type CatalogContext, spellingOf } from "./model.ts";

/**
 * Returns a check that refuses a new grant to a workspace-local group, which the server would only do at the
 * apply. It takes a workspace admin to find out; for anybody else the server stays the judge.
 */
export function localGroupCheck(client: DatabricksClient): (goal: Goal<CatalogContext>) => Promise<void> {
  const localGroups = pMemoize(async () => {
    const caller = await client.caller().catch(ifRefused(undefined));
    return new Set(caller?.isAdmin ? await listLocalGroups(client).catch(ifRefused<string[]>([])) : []);
  });
  // The account may have a group of the same name, and then that one is meant.
  const hasNamesake = pMemoize((name: string) =>
    findGroups(client, "account", name).then((found) => found.includes(name), ifRefused(true)),
  );

  return async ({ adds, live }) => {
    for (const { to } of adds) {
      if (to.kind !== "group" || live.facts.within({ to }).length > 0) continue;
      const name = spellingOf(to);
      if ((await localGroups()).has(name) && !(await hasNamesake(name))) {
        throw workspaceLocalGroup(to, live.context.securable);
      }
    }
  };
}
