import { FactSet } from "../../engine/fact-set.ts";
import { Fault, firstBulleted, isFault } from "../../engine/fault.ts";
import { ref } from "../../engine/model.ts";
import type { Platform, Session, Snapshot } from "../../engine/platform.ts";
import { refuseEmpty } from "../../schema/settings.ts";
import { Accounts } from "./client/accounts.ts";
import { Dfs } from "./client/dfs.ts";
import { complete } from "./complete.ts";
import { canonicalId, checkObjectId, type Declaration } from "./declaration.ts";
import { describe, nameOf } from "./describe.ts";
import { guard, type Operator } from "./guard.ts";
import { ancestorsOf, type Location, locationOf, textOf } from "./location.ts";
import { type AdlsContext, factsOf } from "./model.ts";
import { absent, Reader } from "./read.ts";
import { place, resolve } from "./resolve.ts";
import type { AdlsSettings } from "./settings.ts";
import { type Request, steps } from "./steps.ts";
import { strays, type Walk } from "./tree.ts";
import { vetTree } from "./vet.ts";
import { write } from "./write.ts";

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

  function session(unit: string, signal: AbortSignal): Session<Declaration, AdlsContext, Request> {
    const at = locationOf(unit);
    let focus: readonly Declaration[] = [];
    let context: AdlsContext | undefined;
    const readAfresh = async (about: readonly Declaration[]): Promise<Snapshot<AdlsContext>> => {
      reader.forget(at);
      const live = await read(unit, about);
      [focus, context] = [about, live.context];
      return live;
    };
    return {
      read: readAfresh,
      async write(batch) {
        const dfs = await connect(at, context?.accountId, signal);
        const requests = batch.map(({ request }) => request);
        const walks = requests.filter((request) => request.call === "walk");
        await vetTree(dfs, walks, context?.sample ?? []);
        const missing = context?.exists ? [] : ancestorsOf(at).slice(context?.ancestors?.length);
        for (const above of missing) reader.implied.add(textOf(above));
        try {
          for (const request of requests) {
            await write(dfs, request).catch((error: unknown) => {
              if (!isFault(error, "exists") || !reader.implied.has(unit)) throw error;
            });
          }
        } finally {
          for (const changed of [at, ...missing]) reader.forget(changed);
          if (requests.some(({ call }) => call === "walk" || call === "delete")) reader.forgetAll();
        }
        return walks.length > 0 ? afterWalks(await readAfresh(focus), walks) : undefined;
      },
    };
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
    exclusively: (unit, work, signal) => work(session(unit, signal)),
    describe,
    name: nameOf,
  };
}

/** A walk counts as stored once the service has reported no failure, and a fresh sample agrees. */
function afterWalks(stored: Snapshot<AdlsContext>, walks: readonly Walk[]): Snapshot<AdlsContext> {
  const { at, sample = [] } = stored.context;
  const missed = new Set(walks.flatMap((walk) => strays(walk, sample)).map(({ path }) => `/${path}`));
  if (missed.size > 0) {
    throw new Fault(
      "The server does not hold what was written",
      `These paths differ after the recursive change:${firstBulleted([...missed])}\nIf their masks hold the entries back, declare the mask.`,
      { at: ["recursive"] },
    );
  }
  const walked = walks.flatMap(({ mode, entries }) => factsOf(ref(mode, textOf(at)), entries));
  return { ...stored, facts: new FactSet([...stored.facts.within({}), ...walked]) };
}
