import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { ApiError, lacksCall } from "../../connect/databricks/errors.ts";
import type { Fact } from "../../engine/model.ts";
import { nameOf } from "./describe.ts";
import { missingGrantee, pinnedBy, unknownGrantee } from "./errors.ts";
import { type Acl, objectRef, spellingOf, type WorkspaceObject } from "./model.ts";
import { MANAGE } from "./object-types.ts";
import type { AclWrite } from "./steps.ts";
import { type AclReply, aclPath, entryOf, isAcl, snapshotOf } from "./wire.ts";

/** Sends some entries, and gives what is then stored, unless the reply does not say. */
type Send = (method: "PUT" | "PATCH", entries: readonly Fact[]) => Promise<Acl | undefined>;

/** Gives what is now stored, unless the reply does not say. `applications` are the known service principals. */
export function writeAcl(
  client: DatabricksClient,
  live: Acl,
  request: AclWrite,
  applications: ReadonlySet<string>,
): Promise<Acl | undefined> {
  const { object } = live.context;
  return addOrReplace(live, request, (method, entries) =>
    sendEntries(client, method, object, entries, applications),
  );
}

async function sendEntries(
  client: DatabricksClient,
  method: "PUT" | "PATCH",
  object: WorkspaceObject,
  entries: readonly Fact[],
  applications: ReadonlySet<string>,
): Promise<Acl | undefined> {
  const list = entries.map((entry) => entryOf(entry, applications));
  try {
    const reply = await client.write<AclReply>(method, aclPath(object), {
      access_control_list: list,
    });
    return isAcl(reply, list.length) ? snapshotOf(object, reply) : undefined;
  } catch (error) {
    const unknown = unknownGrantee(error, list);
    throw unknown ? missingGrantee(unknown, `Nothing was changed on ${nameOf(objectRef(object))}. `) : error;
  }
}

/** The vendor's provider sends only PUT, so that is the one call that every type is known to have. */
async function addOrReplace(
  live: Acl,
  { entries, additions }: AclWrite,
  send: Send,
): Promise<Acl | undefined> {
  try {
    if (additions) return await send("PATCH", additions);
  } catch (error) {
    if (!(error instanceof ApiError && (error.status === 404 || lacksCall(error)))) throw error;
  }
  return replace(live, entries, send);
}

/** `insisted` are the entries that the server has so far refused to do without. */
async function replace(
  live: Acl,
  entries: readonly Fact[],
  send: Send,
  insisted: readonly Fact[] = [],
): Promise<Acl | undefined> {
  const sent = [...entries, ...insisted];
  const isLeftOut = ({ to }: Fact): boolean => !sent.some((entry) => entry.to.key === to.key);
  try {
    const stored = await send("PUT", sent);
    // An object's owner comes back as a manager. Anything else that lingers is a revoke that did not take.
    const isBack = (each: Fact): boolean =>
      each.to.kind === "login" && each.name === MANAGE && isLeftOut(each);
    return stored && { ...stored, pinned: [...insisted, ...stored.facts.within({ only: isBack })] };
  } catch (error) {
    const pinned = live.facts.within({ only: isLeftOut }).find((each) => isInsistedOn(each, error));
    if (!pinned) throw error;
    return replace(live, entries, send, [...insisted, pinned]);
  }
}

function isInsistedOn({ to, name }: Fact, error: unknown): boolean {
  const pinned = pinnedBy(error);
  return (
    pinned?.level === name &&
    spellingOf(to) === (to.kind === "login" ? pinned.name.toLowerCase() : pinned.name)
  );
}
