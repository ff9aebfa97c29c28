import { openAwsSession } from "../../../connect/aws/session.ts";
import type { AwsSettings } from "../../../connect/aws/settings.ts";
import { pairOf } from "../../../engine/model.ts";
import type { Platform } from "../../../engine/platform.ts";
import { Client } from "../../../platforms/lakeformation/client.ts";
import type { Declaration } from "../../../platforms/lakeformation/declaration.ts";
import { Inventory } from "../../../platforms/lakeformation/inventory.ts";
import { type Holding, type LakeContext, refsOf } from "../../../platforms/lakeformation/model.ts";
import type { Site } from "../../dialect.ts";
import { access, unseenBy, whoCan } from "./answers.ts";
import { declarationsOf, probeOf } from "./declare.ts";
import { objectOf } from "./names.ts";
import { merged, parsePrivileges, privilegeText } from "./privileges.ts";
import { resources } from "./resources.ts";
import { isShare, spell } from "./spell.ts";
import { creatorsAmong, lister, refuseOwnAccount } from "./survey.ts";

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
