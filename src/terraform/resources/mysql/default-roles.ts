import { sortedUnique } from "../../../engine/collections.ts";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { mysql } from "../../../platforms/mysql/index.ts";
import { roleText } from "../../../platforms/mysql/model.ts";
import { roleName, userName } from "../../../platforms/mysql/names.ts";
import { common, defineResource } from "../../resource.ts";
import { accountId, accountImport, accountSchema } from "./account.ts";

export const defaultRoles = defineResource({
  description: "The roles that are active when an account logs in. Each must be granted to it.",
  platform: mysql,
  schema: {
    id: common.id,
    ...accountSchema,
    roles: { type: "set(string)", required: true, description: "The default roles. MariaDB allows one." },
    authoritative: common.authoritative,
    allow_lockout: common.allow_lockout,
  },
  overwrites: true,
  movesInPlace: true,

  declare: ({ user, host, roles, authoritative }): Declaration => ({
    kind: "default-roles",
    grantee: userName(user, host),
    roles: sortedUnique(roles.map((name) => roleName(name, "roles"))),
    grantable: false,
    authoritative: authoritative !== false,
  }),
  observe: (_, { held }) => ({ roles: held.map(({ on }) => roleText(on)) }),
  id: accountId,
  importing: accountImport,
  pointers: () => ({ subject: "user", grantee: "user", grants: "roles" }),
});
