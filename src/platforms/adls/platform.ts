import { isFault } from "../../engine/fault.ts";
import type { Platform, Snapshot } from "../../engine/platform.ts";
import { refuseEmpty } from "../../schema/settings.ts";
import { Accounts } from "./client/accounts.ts";
import { Dfs } from "./client/dfs.ts";
import { complete } from "./complete.ts";
import { canonicalId, checkObjectId, type Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { guard, type Operator } from "./guard.ts";
import { type Location, locationOf } from "./location.ts";
import type { AdlsContext } from "./model.ts";
import { absent, Reader } from "./read.ts";
import { place, resolve } from "./resolve.ts";
import { sessionOn } from "./session.ts";
import type { AdlsSettings } from "./settings.ts";
import { type Request, steps } from "./steps.ts";

/** Empty, each would leave the choice of a login or a host to something else. */
const NEVER_EMPTY = [
  "tenant_id",
  "client_id",
  "client_secret",
  "client_certificate",
  "client_certificate_path",
  "oidc_token",
  "msi_endpoint",
  "storage_access_key",
  "storage_endpoint",
] as const;

export function openAdls(
  settings: AdlsSettings,
  stopped: AbortSignal,
): Platform<Declaration, AdlsContext, Request> {
  refuseEmpty(settings, NEVER_EMPTY, []);
  checkObjectId(settings.operator, "operator");
  const accounts = new Accounts(settings, stopped);
  const reader = new Reader();

  const connect = async (at: Location, accountId: string | undefined, signal: AbortSignal): Promise<Dfs> =>
    new Dfs(await accounts.open(at.account, accountId), at, signal);

  async function read(unit: string, focus: readonly Declaration[] = []): Promise<Snapshot<AdlsContext>> {
    const at = locationOf(unit);
    try {
      return await reader.read(
        await connect(at, focus.findLast(({ accountId }) => accountId)?.accountId, stopped),
        focus,
      );
    } catch (error) {
      if (isFault(error, "missing-object")) return absent(at, error);
      throw error;
    }
  }

  /** Of a named operator nothing is known but its id, so it is taken to have neither groups nor roles. */
  async function operatorsAt({ at, accountId }: AdlsContext): Promise<Operator[]> {
    const dfs = await connect(at, accountId, stopped);
    const { caller } = dfs.account;
    const named = canonicalId(settings.operator);
    return [
      ...(caller?.id ? [{ ...caller, hasRole: (): Promise<boolean> => dfs.hasDataRole() }] : []),
      ...(named && named !== caller?.id
        ? [{ id: named, groups: [], hasRole: async (): Promise<boolean> => false }]
        : []),
    ];
  }

  return {
    place: async (declared) => place(declared),
    read,
    // What a path costs to read depends on what is declared for it, and the reader shares the replies.
    focusedReads: Number.POSITIVE_INFINITY,
    resolve,
    complete,
    guard: async (goal, { declared }) => guard(goal, declared, await operatorsAt(goal.live.context)),
    steps,
    // The service has no lock, and an ETag does not change with the ACL.
    exclusively: (unit, work, signal) => work(sessionOn(unit, { reader, read, connect }, signal)),
    describe,
    name: nameOf,
  };
}
