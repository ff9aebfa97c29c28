import { FactSet } from "../../engine/fact-set.ts";
import { Fault, firstBulleted, isFault } from "../../engine/fault.ts";
import { ref } from "../../engine/model.ts";
import type { Session, Snapshot } from "../../engine/platform.ts";
import type { Dfs } from "./client/dfs.ts";
import type { Declaration } from "./declaration.ts";
import { ancestorsOf, type Location, locationOf, textOf } from "./location.ts";
import { type AdlsContext, factsOf } from "./model.ts";
import type { Reader } from "./read.ts";
import type { Request } from "./steps.ts";
import { strays, type Walk } from "./tree.ts";
import { refuseWideningBelow } from "./widening.ts";
import { write } from "./write.ts";

interface Means {
  readonly reader: Reader;
  read(unit: string, focus: readonly Declaration[]): Promise<Snapshot<AdlsContext>>;
  connect(at: Location, accountId: string | undefined, signal: AbortSignal): Promise<Dfs>;
}

export function sessionOn(
  unit: string,
  { reader, read, connect }: Means,
  signal: AbortSignal,
): Session<Declaration, AdlsContext, Request> {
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
      await refuseWideningBelow(dfs, walks, context?.sample ?? []);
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
