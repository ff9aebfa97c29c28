import pLimit from "p-limit";
import { getOrCreate } from "../../../engine/collections.ts";
import { Fault, isFault } from "../../../engine/fault.ts";
import type { Platform } from "../../../engine/platform.ts";
import { UNITS_AT_ONCE } from "../../../engine/rollout/preview.ts";
import { ALL, formatBits } from "../../../platforms/adls/acl/entries.ts";
import type { Declaration } from "../../../platforms/adls/declaration.ts";
import { Inventory } from "../../../platforms/adls/inventory.ts";
import { ancestorsOf, type Location, textOf } from "../../../platforms/adls/location.ts";
import type { AdlsContext } from "../../../platforms/adls/model.ts";
import type { AdlsSettings } from "../../../platforms/adls/settings.ts";
import type { Answer, Route, Site } from "../../dialect.ts";
import { isLiteral, type Selector } from "../../names.ts";
import { Allowances, withoutCopies } from "./allowances.ts";
import { type Chain, NOT_SEEN, routesAt, routesByParent } from "./answers.ts";
import { declarationsOf } from "./declare.ts";
import { bitsOf, EVERYBODY, lettersOf, locate, objectAt } from "./names.ts";
import { spell } from "./spell.ts";
import { matching, pathsWithin } from "./survey.ts";

const NO_OBJECTS = "Data Lake Storage cannot be searched by principal";
const NAME_OBJECTS = "Name the paths in owns.objects or --objects, as in path:ACCOUNT/FILESYSTEM.";

export async function connect(
  platform: Platform<Declaration, AdlsContext>,
  settings: AdlsSettings,
  signal: AbortSignal,
): Promise<Site<Declaration, AdlsContext>> {
  const inventory = new Inventory(settings, signal);
  const { host, caller } = await inventory.connection();
  /** Of the plan that the last survey began. */
  let allowances = new Allowances();
  const matchedFiles = new Set<string>();

  const contexts = new Map<string, Promise<AdlsContext>>();
  const contextAt = (unit: string): Promise<AdlsContext> =>
    getOrCreate(contexts, unit, async () => (await platform.read(unit)).context);
  const chainTo = (at: Location): Promise<Chain> =>
    Promise.all([...ancestorsOf(at), at].map((each) => contextAt(textOf(each))));

  /** One account that cannot be read must not hide what the others hold. */
  async function routesWithin(selector: Selector, keeps: (route: Route) => boolean): Promise<Answer> {
    try {
      const { paths, unseen } = await pathsWithin(inventory, [selector]);
      const routes = await pLimit(UNITS_AT_ONCE).map(paths, async (at) => {
        const chain = await chainTo(at);
        return chain.every(hasAcl) ? routesAt(chain, caller).filter(keeps) : [];
      });
      return { routes: routes.flat(), unseen };
    } catch (error) {
      if (!isFault(error)) throw error;
      return { routes: [], unseen: [error.message] };
    }
  }

  return {
    server: host,
    identity: caller ? `user:${caller.id}` : "the account key",

    async list(selector) {
      const found = await matching(inventory, selector);
      for (const { kind, ...at } of found)
        if (kind === "file" && !isLiteral(selector)) matchedFiles.add(objectAt(at).key);
      return found.map(objectAt);
    },
    async survey({ objects }) {
      if (!objects) throw new Fault(NO_OBJECTS, NAME_OBJECTS, { at: ["owns"] });
      allowances = new Allowances();
      inventory.forget();
      const { paths, unseen } = await pathsWithin(inventory, objects);
      return { probes: paths.map((at) => ({ kind: "acl", at })), unseen };
    },

    async declare(grant) {
      const { on, options } = grant;
      allowances.add(grant);
      if (options.masked) return [];
      const { below, unseen } = options.recursive
        ? await inventory.tree(locate(on))
        : { below: [], unseen: [] };
      if (unseen.length > 0)
        throw new Fault("A recursive line must see its whole tree", unseen.join("\n"), { at: ["recursive"] });
      return declarationsOf(grant, matchedFiles.has(on.key) ? "file" : "directory", below);
    },
    spell(held, live) {
      const entry = spell(held, live);
      return entry && { ...entry, passive: allowances.covers(entry) };
    },
    abbreviate: (_, privileges) => [formatBits(bitsOf(privileges))],
    condense: withoutCopies,

    async whoCan(object, privilege) {
      const asked = lettersOf(privilege === undefined ? ALL : bitsOf([privilege]));
      if (asked.length === 0)
        throw new Fault(`${privilege} is no permission`, "Ask for read, write or execute.");
      const chain = await chainTo(locate(object));
      if (!chain.every(hasAcl)) {
        const why = chain.every(({ hierarchical }) => hierarchical)
          ? "does not exist"
          : "has no ACL, as its account has no hierarchical namespace";
        return { routes: [], unseen: [`${object.path.join("/")} ${why}.`], notes: NOT_SEEN };
      }
      const routes = [...routesAt(chain, caller), ...routesByParent(chain, caller)];
      return {
        routes: routes.filter((route) => asked.includes(route.privilege)),
        unseen: [],
        notes: NOT_SEEN,
      };
    },
    async access(matches, reach) {
      const isOpen = ({ principal, privilege }: Route): boolean =>
        principal === EVERYBODY && privilege !== "x";
      const selectors = reach.flatMap(({ objects = [] }) => objects);
      const answers = await Promise.all(
        selectors.map((each) => routesWithin(each, (route) => matches(route.principal) || isOpen(route))),
      );
      const routes = answers.flatMap((answer) => answer.routes);
      const open = routes.find(isOpen);
      return {
        routes: routes.filter(({ principal }) => matches(principal)),
        unseen: [
          ...answers.flatMap(({ unseen }) => unseen),
          ...(selectors.length === 0 ? [`${NO_OBJECTS}. ${NAME_OBJECTS}`] : []),
        ],
        notes: [
          ...NOT_SEEN,
          "Only the paths in owns.objects were searched. ACLs name principals by object id alone.",
          ...(open
            ? [`The entry other gives everybody access to some paths, such as ${open.on.path.join("/")}.`]
            : []),
        ],
      };
    },

    resources: (entries) =>
      pLimit(UNITS_AT_ONCE).map(entries, async ({ on }) => {
        const { origin, accountId, at } = await contextAt(textOf(locate(on)));
        if (accountId) return { type: "grantwise_adls_acl", id: `${origin}/${at.filesystem}/${at.path}` };
        throw new Fault(
          `The id of the storage account ${at.account} is not known`,
          "Each resource needs it. Use a login that is Reader on the account, in place of storage_access_key.",
        );
      }),
  };
}

function hasAcl({ exists, hierarchical }: AdlsContext): boolean {
  return exists && hierarchical;
}
