import { databricksClient } from "../../connect/databricks/client.ts";
import { LAG } from "../../connect/databricks/lag.ts";
import type { DatabricksSettings } from "../../connect/databricks/settings.ts";
import type { Platform, Snapshot } from "../../engine/platform.ts";
import { complete } from "./complete.ts";
import type { Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { guard } from "./guard.ts";
import { Lookups } from "./lookups.ts";
import { type AclContext, formatId, parseId } from "./model.ts";
import { absentAcl } from "./read.ts";
import { resolve } from "./resolve.ts";
import { Acls, sessionOn } from "./session.ts";
import { type AclWrite, steps } from "./steps.ts";

export async function openDatabricks(
  settings: DatabricksSettings,
  signal: AbortSignal,
): Promise<Platform<Declaration, AclContext, AclWrite>> {
  const client = await databricksClient(settings, signal);
  const lookups = new Lookups(client, settings.operator);
  const acls = new Acls(client, lookups, signal);

  /** A path at which nothing is yet has a unit all the same, in which it takes the place of the id. */
  async function unitOf({ target, workspaceId }: Declaration): Promise<string> {
    await client.requireWorkspace(workspaceId);
    const { segment } = target;
    if (target.id !== undefined) return formatId({ segment, id: target.id });
    const id = await lookups.idAt(segment, target.path);
    return formatId({ segment, id: id ?? encodeURIComponent(target.path) });
  }

  async function read(unit: string, focus: readonly Declaration[] = []): Promise<Snapshot<AclContext>> {
    const object = parseId(unit);
    if (!object) throw new Error(`${unit} is no unit`);
    if (!object.id.startsWith("%2F")) return acls.read(object, focus);
    return absentAcl({ ...object, id: decodeURIComponent(object.id) }, "Nothing is at that path.");
  }

  return {
    place: async (declared) => [{ unit: await unitOf(declared), declared }],
    read,
    resolve,
    complete,
    guard: (goal, { declared }) => guard(goal, declared, lookups),
    steps,
    exclusively: (unit, work) => work(sessionOn(acls, () => read(unit))),
    lag: LAG,
    describe,
    name: nameOf,
    realm: () => client.realm(),
  };
}
