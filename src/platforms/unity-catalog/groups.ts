import pMemoize from "p-memoize";
import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { unlessRefused } from "../../connect/databricks/errors.ts";
import type { Goal } from "../../engine/goal.ts";
import { workspaceLocalGroup } from "./errors.ts";
import { type CatalogContext, spellingOf } from "./model.ts";

interface GroupList {
  readonly Resources?: readonly {
    readonly displayName?: string;
    readonly meta?: { readonly resourceType?: string };
  }[];
}

/** The groups that the workspace has for itself, on the first page of its groups. Only its admins are told. */
async function listLocalGroups(client: DatabricksClient): Promise<string[]> {
  const query = { attributes: "displayName,meta", count: 10_000 };
  const { Resources = [] } = await client.get<GroupList>("/api/2.0/preview/scim/v2/Groups", query);
  return Resources.filter(({ meta }) => meta?.resourceType === "WorkspaceGroup").flatMap(
    ({ displayName }) => displayName ?? [],
  );
}

/** The groups of the account or of the workspace that have this name, in whatever letter case. */
export async function findGroups(
  client: DatabricksClient,
  side: "account" | "preview",
  name: string,
): Promise<string[]> {
  const query = { attributes: "displayName", filter: `displayName eq ${JSON.stringify(name)}` };
  const { Resources = [] } = await client.get<GroupList>(`/api/2.0/${side}/scim/v2/Groups`, query);
  return Resources.flatMap(({ displayName }) => displayName ?? []).filter(
    (found) => found.toLowerCase() === name.toLowerCase(),
  );
}

/**
 * Returns a check that refuses a new grant to a workspace-local group, which the server would only do at the
 * apply. It takes a workspace admin to find out; for anybody else the server stays the judge.
 */
export function localGroupCheck(client: DatabricksClient): (goal: Goal<CatalogContext>) => Promise<void> {
  const localGroups = pMemoize(async () => {
    const caller = await unlessRefused(client.caller());
    return new Set(caller?.isAdmin ? await unlessRefused(listLocalGroups(client)) : []);
  });
  // The account may have a group of the same name, and then that one is meant.
  const hasNamesake = pMemoize(
    async (name: string) =>
      (await unlessRefused(findGroups(client, "account", name)))?.includes(name) ?? true,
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
