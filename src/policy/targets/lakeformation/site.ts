import { openAwsSession } from "../../../connect/aws-session.ts";
import type { AwsSettings } from "../../../connect/aws-settings.ts";
import { groupBy } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import { pairOf, type Ref, ref } from "../../../engine/model.ts";
import type { Platform } from "../../../engine/platform.ts";
import { Client } from "../../../platforms/lakeformation/client.ts";
import type { Declaration } from "../../../platforms/lakeformation/declaration.ts";
import { type Holding, type LakeContext, refsOf } from "../../../platforms/lakeformation/model.ts";
import { Inventory } from "../../../platforms/lakeformation/read/inventory.ts";
import type { Site } from "../../dialect.ts";
import { isLiteral, matches, type Selector } from "../../names.ts";
import { access, unseenBy, whoCan } from "./answers.ts";
import { declarationsOf, probeOf } from "./declare.ts";
import { objectOf, splitOwner, withOwner } from "./objects.ts";
import { merged, parsePrivileges, privilegeText } from "./privileges.ts";
import { isShare, resources, spell } from "./spell.ts";

export async function connect(
  platform: Platform<Declaration, LakeContext>,
  settings: AwsSettings,
  signal: AbortSignal,
): Promise<Site<Declaration, LakeContext>> {
  const aws = await openAwsSession(settings);
  const client = new Client(aws.configFor("lakeformation"), signal);
  const inventory = new Inventory(aws, client);
  const region = await client.region();
  const { account, caller } = (await platform.read(region, [])).context;
  const everything = async (): Promise<LakeContext> => (await platform.read(region)).context;
  /** The pairs that hold a share or a creator's permissions, as of the last survey. */
  let ungoverned = new Set<string>();

  return {
    server: `Lake Formation of ${account} in ${region}`,
    identity: caller.arn,
    list: lister(inventory, account),

    async survey({ objects = [], hasPrincipal, hasObject }) {
      for (const { path } of objects) refuseOwnAccount(path[0]?.[0] ?? "", account);
      const context = await everything();
      const within = [...context.holdings.values()].filter(
        ({ principal, target }) => hasPrincipal(principal) && hasObject(objectOf(target, account)),
      );
      const byCreation = await Promise.all(within.map((held) => inventory.wasCreatedBy(held)));
      const created = within.filter((_, index) => byCreation[index]);
      const pair = (held: Holding): string => pairOf(refsOf(region, held));
      ungoverned = new Set([...created, ...within.filter((held) => isShare(held, account))].map(pair));
      const probes = within.flatMap((held) => (ungoverned.has(pair(held)) ? [] : held.rows.map(probeOf)));
      return { probes, unseen: [...unseenBy(context), ...creatorsAmong(created, account)] };
    },
    declare: declarationsOf,
    spell: (fact, live) => (ungoverned.has(pairOf(fact)) ? undefined : spell(fact, live)),
    abbreviate: (_, privileges) => merged(parsePrivileges(privileges)).map(privilegeText),

    whoCan: async (object, privilege) => whoCan(await everything(), inventory, object, privilege),
    access: async (isAsked) => access(await everything(), inventory, isAsked),
    resources: (entries) => resources(entries, account),
    close: async () => aws.close(),
  };
}

/** No listing says how a row came to be, so one that was granted in full is left alone too. */
function creatorsAmong(created: readonly Holding[], account: string): string[] {
  return [...groupBy(created, ({ principal }) => principal)].map(([principal, [first, ...more]]) => {
    const { kind, path } = objectOf(first.target, account);
    const where = `the ${kind} ${path.join(".")}${more.length > 0 ? ` and ${more.length} more` : ""}`;
    return `${principal} is taken for the creator of ${where}, as it holds every permission there with the grant option. Nothing is revoked there.`;
  });
}

/** Such a selector would own nothing. */
function refuseOwnAccount(name: string, account: string): void {
  if (!name.startsWith(`${account}::`) && name !== account) return;
  throw new Fault(`${account} is this account`, `Leave it out of ${name}. Only another catalog is named.`);
}

/** A `*` stays within one catalog, which is the account's own unless another is named. */
function lister(inventory: Inventory, account: string): (selector: Selector) => Promise<Ref[]> {
  return async (selector) => {
    const {
      kind,
      path: [first = [""]],
    } = selector;
    const [owner] = splitOwner(`${first[0]}*`);
    const spelt = (name: string): string => withOwner(owner, name.toLowerCase());
    if (kind === "tag")
      return (await inventory.tagKeys(owner ?? account, account)).map((key) => ref(kind, spelt(key)));
    if (!["database", "all_tables", "table"].includes(kind)) {
      if (isLiteral(selector)) return [];
      throw new Fault(
        `A * cannot stand for a ${kind}`,
        "Name each one. It finds databases, tables and tags.",
      );
    }
    // The tables that Glue lists under a link are its target's, and take no grant by the link's name.
    const found = (await inventory.databases(owner))
      .filter(({ name, form }) => matches(first, spelt(name)) && (kind === "database" || form !== "link"))
      .map(({ name }) => name);
    if (kind !== "table") return found.map((name) => ref(kind, spelt(name)));
    const inside = found.map(async (name) => {
      const tables = await inventory.tables(owner, name);
      return tables.map((table) => ref(kind, spelt(name), table.name.toLowerCase()));
    });
    return (await Promise.all(inside)).flat();
  };
}
