import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { ApiError, isRefusal, lacksCall } from "../../connect/databricks/errors.ts";
import { LAG } from "../../connect/databricks/lag.ts";
import { getOrCreate } from "../../engine/collections.ts";
import { Fault } from "../../engine/fault.ts";
import { History } from "../../engine/lag.ts";
import { type Fact, fact } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import type { Declaration } from "./declaration.ts";
import { describeRef } from "./describe.ts";
import {
  absentFault,
  hiddenFrom,
  isDenial,
  meansAbsent,
  missingGrantee,
  pinnedBy,
  readFault,
  unknownGrantee,
  writeFault,
} from "./errors.ts";
import type { Lookups } from "./lookups.ts";
import { type AclContext, formatId, group, nameOf, objectRef, type WorkspaceObject } from "./model.ts";
import { MANAGE } from "./object-types.ts";
import type { AclWrite } from "./steps.ts";
import { type AclReply, aclPath, entryOf, isAcl, snapshotOf } from "./wire.ts";

type Acl = Snapshot<AclContext>;

/** Sends some entries, and gives what is then stored, unless the reply does not say. */
type Send = (method: "PUT" | "PATCH", entries: readonly Fact[]) => Promise<Acl | undefined>;

export function absentAcl(object: WorkspaceObject, reason: string): Acl {
  return { ...snapshotOf(object, {}), absent: absentFault(object, reason) };
}

/** Reads and writes the lists of permissions. */
export class Acls {
  readonly #client: DatabricksClient;
  readonly #lookups: Lookups;
  readonly #signal: AbortSignal;
  readonly #histories = new Map<string, History>();
  /** A list can outlive its object, which then only a write finds out. */
  readonly #gone = new Map<string, Acl>();

  constructor(client: DatabricksClient, lookups: Lookups, signal: AbortSignal) {
    this.#signal = signal;
    this.#client = client;
    this.#lookups = lookups;
  }

  async read(object: WorkspaceObject, focus: readonly Declaration[]): Promise<Acl> {
    const fetch = (): Promise<Acl> => this.#fetch(object, focus);
    const unit = formatId(object);
    return this.#gone.get(unit) ?? this.#histories.get(unit)?.current(fetch, this.#signal) ?? fetch();
  }

  /** Gives what is now stored, unless the reply does not say. */
  async write(live: Acl, request: AclWrite, applications: ReadonlySet<string>): Promise<Acl | undefined> {
    const { object } = live.context;
    const unit = formatId(object);
    const history = getOrCreate(this.#histories, unit, () => new History(LAG.ms));
    const send: Send = (method, entries) => this.#send(method, object, entries, applications);
    try {
      const stored = await addOrReplace(live, request, send);
      if (stored) history.record(live.facts, stored.facts);
      else history.forget();
      return stored;
    } catch (error) {
      if (!isRefusal(error)) history.forget();
      if (!meansAbsent(error)) throw writeFault(error, object);
      // The engine reads again, and is then told that the object is gone.
      this.#gone.set(unit, absentAcl(object, error.reason));
      throw new Fault(`${unit} is gone`, error.reason, { kind: "interrupted" });
    }
  }

  async #fetch(object: WorkspaceObject, focus: readonly Declaration[]): Promise<Acl> {
    let reply: AclReply;
    try {
      reply = await this.#client.get(aclPath(object));
    } catch (error) {
      if (meansAbsent(error)) return absentAcl(object, error.reason);
      const optional = focus.length > 0 && focus.every((each) => each.optional);
      if (optional && isDenial(error)) return { ...snapshotOf(object, {}), partial: hiddenFrom(object) };
      // A job goes on denying after it is deleted.
      if (isDenial(error) && (await this.#lookups.isGone(object)))
        return absentAcl(object, "It was deleted.");
      throw readFault(error, { ...object, id: focus[0]?.target.path ?? object.id });
    }
    const live = snapshotOf(object, reply);
    const isOpen =
      object.segment === "directories" && live.facts.has(fact(objectRef(object), group("users"), MANAGE));
    const isShared = isOpen && object.id === (await this.#lookups.sharedId());
    return { ...live, context: { ...live.context, isShared } };
  }

  async #send(
    method: "PUT" | "PATCH",
    object: WorkspaceObject,
    entries: readonly Fact[],
    applications: ReadonlySet<string>,
  ): Promise<Acl | undefined> {
    const list = entries.map((entry) => entryOf(entry, applications));
    try {
      const reply = await this.#client.write<AclReply>(method, aclPath(object), {
        access_control_list: list,
      });
      return isAcl(reply, list.length) ? snapshotOf(object, reply) : undefined;
    } catch (error) {
      const unknown = unknownGrantee(error, list);
      throw unknown
        ? missingGrantee(unknown, `Nothing was changed on ${describeRef(objectRef(object))}. `)
        : error;
    }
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
    pinned?.level === name && nameOf(to) === (to.kind === "login" ? pinned.name.toLowerCase() : pinned.name)
  );
}
