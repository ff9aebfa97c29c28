import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { Fault } from "../../engine/fault.ts";
import { type Fact, fact } from "../../engine/model.ts";
import { pause } from "../../engine/pause.ts";
import type { Snapshot } from "../../engine/platform.ts";
import { absentFault, hiddenFrom, isDenial, meansAbsent, pinnedBy, readFault, writeFault } from "./errors.ts";
import type { Lookups } from "./lookups.ts";
import { type AclContext, formatId, group, nameOf, objectRef, type WorkspaceObject } from "./model.ts";
import { MANAGE } from "./object-types.ts";
import { type AclReply, aclPath, entryOf, isAcl, snapshotOf } from "./wire.ts";

type Acl = Snapshot<AclContext>;

/** How long a read may still show what a write has replaced. */
export const LAG_MS = 60_000;

/** Short, as each entry that was really removed by hand costs this wait. */
const SECOND_LOOKS_MS = [100, 400];

interface LastWrite {
  readonly stored: Acl;
  /** The lists that this process has replaced. */
  readonly superseded: ReadonlySet<string>;
  readonly at: number;
}

export function absentAcl(object: WorkspaceObject, reason: string): Acl {
  return { ...snapshotOf(object, {}), absent: absentFault(object, reason) };
}

/** Reads and replaces the lists of permissions. */
export class Acls {
  readonly #client: DatabricksClient;
  readonly #lookups: Lookups;
  readonly #signal: AbortSignal;
  readonly #lastWrites = new Map<string, LastWrite>();

  constructor(client: DatabricksClient, lookups: Lookups, signal: AbortSignal) {
    this.#signal = signal;
    this.#client = client;
    this.#lookups = lookups;
  }

  /** A list built on a lagging read would take back the last write, so that write's reply stands in for one. */
  async read(object: WorkspaceObject, optional: boolean): Promise<Acl> {
    const live = await this.#fetch(object, optional);
    const last = this.#lastWrites.get(formatId(object));
    const lags =
      last && !live.absent && Date.now() - last.at < LAG_MS && last.superseded.has(fingerprint(live));
    if (lags) return last.stored;
    if (live.absent || live.partial) return live;
    return { ...live, doubt: (missing = []) => this.#findLag(object, missing) };
  }

  /** An entry that an earlier command wrote may be missing only because reads lag, and a destroy would leave it. */
  async #findLag(object: WorkspaceObject, missing: readonly Fact[]): Promise<string | undefined> {
    for (const delay of missing.length > 0 ? SECOND_LOOKS_MS : []) {
      await pause(delay, this.#signal);
      const { facts } = await this.read(object, false);
      if (missing.some((entry) => facts.has(entry)))
        return `Reads of ${formatId(object)} lag behind a recent change, so what was last applied is taken to hold.`;
    }
    return undefined;
  }

  /** Gives what is now stored, unless the reply does not say. */
  async replace(
    live: Acl,
    entries: readonly Fact[],
    applications: ReadonlySet<string>,
  ): Promise<Acl | undefined> {
    const { object } = live.context;
    const sent = [...entries];
    const reply = await this.#put(live, sent, applications);
    if (!isAcl(reply)) return undefined;
    const stored = snapshotOf(object, reply);
    this.#note(live, stored);

    // A cluster's owner comes back as a manager. Anything else that lingers is a revoke that did not take.
    const isBack = ({ to, name }: Fact): boolean =>
      to.kind === "login" && name === MANAGE && !sent.some((entry) => entry.to.key === to.key);
    return { ...stored, pinned: [...sent.slice(entries.length), ...stored.facts.within({ only: isBack })] };
  }

  async #fetch(object: WorkspaceObject, optional: boolean): Promise<Acl> {
    let reply: AclReply;
    try {
      reply = await this.#client.get(aclPath(object));
    } catch (error) {
      if (meansAbsent(error)) return absentAcl(object, error.reason);
      if (optional && isDenial(error)) return { ...snapshotOf(object, {}), partial: hiddenFrom(object) };
      // A job goes on denying after it is deleted.
      if (isDenial(error) && (await this.#lookups.isGone(object)))
        return absentAcl(object, "It was deleted.");
      throw readFault(error, object);
    }
    const live = snapshotOf(object, reply);
    const isOpen =
      object.segment === "directories" && live.facts.has(fact(objectRef(object), group("users"), MANAGE));
    const isShared = isOpen && object.id === (await this.#lookups.sharedId());
    return { ...live, context: { ...live.context, isShared } };
  }

  /** Appends to `entries` each one that the server refuses to do without. */
  async #put(live: Acl, entries: Fact[], applications: ReadonlySet<string>): Promise<AclReply> {
    const { object } = live.context;
    try {
      const list = entries.map((entry) => entryOf(entry, applications));
      return await this.#client.write("PUT", aclPath(object), { access_control_list: list });
    } catch (error) {
      if (meansAbsent(error)) {
        // A list can outlive its object. The engine reads again, and is then told that the object is gone.
        this.#note(live, absentAcl(object, error.reason));
        throw new Fault(`${formatId(object)} is gone`, error.reason, { kind: "interrupted" });
      }
      const pinned = insistedOn(error, live, entries);
      if (!pinned) throw writeFault(error, object);
      entries.push(pinned);
      return this.#put(live, entries, applications);
    }
  }

  #note(before: Acl, stored: Acl): void {
    const unit = formatId(before.context.object);
    const superseded = new Set(this.#lastWrites.get(unit)?.superseded).add(fingerprint(before));
    this.#lastWrites.set(unit, { stored, superseded, at: Date.now() });
  }
}

function insistedOn(error: unknown, { facts }: Acl, sent: readonly Fact[]): Fact | undefined {
  const pinned = pinnedBy(error);
  if (!pinned) return undefined;
  const left = facts.within({
    only: ({ to, name }) => name === pinned.level && !sent.some((entry) => entry.to.key === to.key),
  });
  return left.find(
    ({ to }) => nameOf(to) === (to.kind === "login" ? pinned.name.toLowerCase() : pinned.name),
  );
}

function fingerprint({ facts }: Acl): string {
  return facts
    .within({})
    .map(({ key }) => key)
    .sort()
    .join();
}
