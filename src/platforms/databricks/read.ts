import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { fact } from "../../engine/model.ts";
import type { Declaration } from "./declaration.ts";
import { absentFault, hiddenFrom, isDenial, meansAbsent, readFault } from "./errors.ts";
import type { Lookups } from "./lookups.ts";
import { type Acl, group, objectRef, type WorkspaceObject } from "./model.ts";
import { MANAGE } from "./object-types.ts";
import { type AclReply, aclPath, snapshotOf } from "./wire.ts";

export async function readAcl(
  client: DatabricksClient,
  lookups: Lookups,
  object: WorkspaceObject,
  focus: readonly Declaration[],
): Promise<Acl> {
  let reply: AclReply;
  try {
    reply = await client.get(aclPath(object));
  } catch (error) {
    if (meansAbsent(error)) return absentAcl(object, error.reason);
    const optional = focus.length > 0 && focus.every((each) => each.optional);
    if (optional && isDenial(error)) return { ...snapshotOf(object, {}), partial: hiddenFrom(object) };
    // A job goes on denying after it is deleted.
    if (isDenial(error) && (await lookups.isGone(object))) return absentAcl(object, "It was deleted.");
    throw readFault(error, { ...object, id: focus[0]?.target.path ?? object.id });
  }
  const live = snapshotOf(object, reply);
  const isOpen =
    object.segment === "directories" && live.facts.has(fact(objectRef(object), group("users"), MANAGE));
  const isShared = isOpen && object.id === (await lookups.sharedId());
  return { ...live, context: { ...live.context, isShared } };
}

export function absentAcl(object: WorkspaceObject, reason: string): Acl {
  return { ...snapshotOf(object, {}), absent: absentFault(object, reason) };
}
