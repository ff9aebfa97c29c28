import { getOrCreate } from "../../../engine/collections.ts";
import type { Ref } from "../../../engine/model.ts";
import type { Platform } from "../../../engine/platform.ts";
import type { MysqlContext } from "../../../platforms/mysql/context.ts";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { Inventory, isListed, type Listed } from "../../../platforms/mysql/inventory.ts";
import { accountRef } from "../../../platforms/mysql/model.ts";
import { isRole } from "../../../platforms/mysql/routes.ts";
import type { MysqlSettings } from "../../../platforms/mysql/settings.ts";
import type { Site } from "../../dialect.ts";
import { literalOf } from "../../names.ts";
import { access, whoCan } from "./answers.ts";
import { accountDeclaration, declarationsOf } from "./declare.ts";
import { accountName, objectOf, principalOf } from "./names.ts";
import { resources } from "./resources.ts";
import { abbreviate, spell, spellAccount } from "./spell.ts";

const UNIT = "server";
/** A `*` never reaches into these. */
const SYSTEM_DATABASES = ["mysql", "sys", "information_schema", "performance_schema"];

export async function connect(
  platform: Platform<Declaration, MysqlContext>,
  settings: MysqlSettings,
  signal: AbortSignal,
): Promise<Site<Declaration, MysqlContext>> {
  const inventory = new Inventory(settings, signal);
  const server = await inventory.server();
  /** As of the last survey. */
  let existing = new Set<string>();
  const listings = new Map<Listed, Promise<Ref[]>>();
  const objects = (kind: Listed): Promise<Ref[]> =>
    getOrCreate(listings, kind, () => inventory.objects(kind));

  return {
    server: inventory.address,
    instance: server.instance,
    identity: principalOf(server.caller),
    caseless: server.foldsNames,

    async list({ kind, path: [first] }) {
      if (kind === "role") {
        const live = await platform.read(UNIT);
        return (await inventory.accounts())
          .filter((account) => isRole(account, live))
          .map((role) => objectOf(role, server));
      }
      const named = first && literalOf(first);
      const all = isListed(kind) ? await objects(kind) : [];
      return all.filter(({ path: [database = ""] }) =>
        named === undefined ? !SYSTEM_DATABASES.includes(database) : database === named,
      );
    },
    async survey({ hasPrincipal }) {
      const accounts = await inventory.accounts();
      existing = new Set(accounts.map(({ key }) => key));
      const probes = accounts
        .filter((account) => hasPrincipal(principalOf(account)))
        .map(
          ({ path: [user = "", host = null] }): Declaration => ({
            kind: "roles",
            grantee: { user, host },
            roles: [],
            grantable: false,
            authoritative: true,
          }),
        );
      return { probes };
    },

    declare: (grant) => declarationsOf(grant, server),
    declareAccount(account) {
      const { key } = accountRef(server, accountName(account.name, server));
      return [accountDeclaration(account, server, !existing.has(key))];
    },
    spell,
    spellAccount,
    abbreviate: (on, privileges) => abbreviate(on, privileges, server),

    async whoCan(object, privilege) {
      const answer = whoCan(await platform.read(UNIT), object, privilege);
      if (!isListed(object.kind) || (await objects(object.kind)).some(({ key }) => key === object.key))
        return answer;
      const unseen = `The ${object.kind} ${object.path.join(".")} does not exist, or is hidden from ${principalOf(server.caller)}.`;
      return { ...answer, unseen: [unseen] };
    },
    access: async (matches) => access(await platform.read(UNIT), matches),
    resources: (entries, listed) => resources(entries, listed, server),
    close: () => inventory.close(),
  };
}
