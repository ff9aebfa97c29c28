import { databricksClient } from "../../connect/databricks/client.ts";
import { LAG } from "../../connect/databricks/lag.ts";
import type { DatabricksSettings } from "../../connect/databricks/settings.ts";
import { getOrCreate } from "../../engine/collections.ts";
import type { Platform } from "../../engine/platform.ts";
import { type Identity, identityOf } from "./access.ts";
import type { Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { localGroupCheck } from "./groups.ts";
import { guard } from "./guard.ts";
import { type CatalogContext, securableIn, unitOf } from "./model.ts";
import { Reader } from "./read.ts";
import { resolve } from "./resolve.ts";
import { SecurableSession } from "./session.ts";
import { type Patch, steps } from "./steps.ts";

export async function openUnityCatalog(
  settings: DatabricksSettings,
  signal: AbortSignal,
): Promise<Platform<Declaration, CatalogContext, Patch>> {
  const client = await databricksClient(settings, signal);
  const reader = new Reader(client);
  const refuseLocalGroups = localGroupCheck(client);
  const sessions = new Map<string, SecurableSession>();

  async function operators(): Promise<Identity[]> {
    const caller = await reader.caller();
    const applier = settings.operator ? identityOf(settings.operator.trim()) : undefined;
    const known = applier?.self.key === caller?.self.key ? [caller] : [caller, applier];
    return known.filter((each) => each !== undefined);
  }

  return {
    async place(declared) {
      await client.requireWorkspace(declared.workspaceId);
      return [{ unit: unitOf(declared.securable), declared }];
    },
    // The guard reads containers, and must not count on a route that an earlier write has removed.
    read: (unit) => sessions.get(unit)?.current() ?? reader.read(unit),
    resolve,
    async guard(goal, inquiry) {
      await refuseLocalGroups(goal);
      return guard(goal, {
        ...inquiry,
        operators,
        metastore: reader.metastore,
        metastoreAdmin: reader.metastoreAdmin,
      });
    },
    steps,
    // The service has no lock, and needs none: a change names only the privileges that it adds and removes.
    exclusively: (unit, work) =>
      work(
        getOrCreate(sessions, unit, () => new SecurableSession(securableIn(unit), client, reader, signal)),
      ),
    lag: LAG,
    describe,
    name: nameOf,
    realm: () => client.realm(),
  };
}
