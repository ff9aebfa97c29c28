import pMemoize from "p-memoize";
import { databricksClient } from "../../../connect/databricks/client.ts";
import { readDirectory } from "../../../connect/databricks/directory.ts";
import type { DatabricksSettings } from "../../../connect/databricks/settings.ts";
import { groupBy } from "../../../engine/collections.ts";
import type { Ref } from "../../../engine/model.ts";
import type { Platform } from "../../../engine/platform.ts";
import { readProbes } from "../../../engine/rollout/preview.ts";
import type { Declaration } from "../../../platforms/databricks/declaration.ts";
import { missingGrantee } from "../../../platforms/databricks/errors.ts";
import { type Found, Inventory } from "../../../platforms/databricks/inventory.ts";
import { type AclContext, formatId } from "../../../platforms/databricks/model.ts";
import { namedAs } from "../../../platforms/databricks/wire.ts";
import type { Site } from "../../dialect.ts";
import { isLiteral, type Selector, selectorText } from "../../names.ts";
import { access, refOf, whoCan } from "./answers.ts";
import { declare, probe } from "./declare.ts";
import { isLive, KINDS } from "./names.ts";
import { principalRef } from "./principals.ts";
import { isShared, spell } from "./spell.ts";
import { Objects } from "./survey.ts";

type Survey = Awaited<ReturnType<Site<Declaration>["survey"]>>;

export async function connect(
  platform: Platform<Declaration, AclContext>,
  settings: DatabricksSettings,
  signal: AbortSignal,
): Promise<Site<Declaration, AclContext>> {
  const client = await databricksClient(settings, signal);
  const caller = await client.caller();
  const objects = new Objects(new Inventory(client));
  const directory = pMemoize(() => readDirectory(client, "workspace"));
  const listed = pMemoize(async () => {
    const { principals } = await directory();
    return {
      keys: new Set(principals.map((each) => refOf(each).key)),
      byKind: groupBy(principals, ({ kind }) => kind),
    };
  });

  /** Each kind is listed or hidden apart, and a listing of one may be the caller's own record. */
  async function requirePrincipal(to: Ref, found: Found): Promise<void> {
    const { keys, byKind } = await listed();
    const entry = namedAs(to);
    const kind = entry.group_name ? "group" : entry.user_name ? "user" : "service-principal";
    if (keys.has(to.key) || (byKind.get(kind)?.length ?? 0) <= 1) return;
    // Whoever holds an entry exists, listed or not.
    if ((await platform.read(formatId(found))).facts.within({ to }).length === 0) throw missingGrantee(entry);
  }

  /** What is named outright must be readable. What a `*` or a folder brings along may be hidden. */
  async function probesOf(selector: Selector): Promise<Survey> {
    const named = await objects.matching(selector);
    const below = (await Promise.all(named.map((each) => objects.below(each)))).flat();
    const isMissing = named.length === 0 && isLiteral(selector);
    return {
      probes: [
        ...named.map(({ found }) => probe(found, !isLiteral(selector))),
        ...below.map(({ found }) => probe(found, true)),
      ],
      unseen: isMissing
        ? [`${selectorText(selector, { kinds: KINDS })} does not exist, or is hidden from ${caller.name}.`]
        : [],
    };
  }

  async function survey(selectors: readonly Selector[] | undefined): Promise<Required<Survey>> {
    const parts: Survey[] = selectors
      ? await Promise.all(selectors.map(probesOf))
      : [{ probes: (await objects.all()).map(({ found }) => probe(found, true)) }];
    const isFiltered = !caller.isAdmin && !selectors?.every(isLiteral);
    return {
      probes: parts.flatMap(({ probes }) => probes),
      unseen: [
        ...parts.flatMap(({ unseen = [] }) => unseen),
        ...objects.unseen,
        ...(isFiltered
          ? [`${caller.name} is no workspace admin, so listings show only what it may see.`]
          : []),
      ],
    };
  }

  return {
    server: client.host,
    identity: caller.name,

    list: async (selector) =>
      (await objects.matching(selector)).filter(({ found }) => isLiteral(selector) || !isShared(found)),
    survey: (reach) => survey(reach.objects),

    async declare(grant) {
      const { found } = await objects.find(grant.on);
      await requirePrincipal(principalRef(grant.to), found);
      return [declare(grant, found)];
    },
    spell(fact, { context }) {
      const on = objects.known(context.object);
      return on && spell(fact, on);
    },

    async whoCan(object, privilege) {
      const on = await objects.find(object);
      const [live, people] = await Promise.all([platform.read(formatId(on.found)), directory()]);
      return whoCan(on, privilege, live, objects, people);
    },
    async access(matches) {
      const [{ probes, unseen }, people] = await Promise.all([survey(undefined), directory()]);
      const lives = await readProbes(platform, probes);
      const answer = access(lives, matches, objects, people);
      return { ...answer, unseen: [...answer.unseen, ...unseen] };
    },
    resources: (entries) =>
      entries.flatMap(({ on }) =>
        isLive(on) ? { type: "databricks_permissions", id: formatId(on.found) } : [],
      ),
  };
}
