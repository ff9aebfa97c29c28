import { randomUUID } from "node:crypto";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { mysql } from "../../../platforms/mysql/index.ts";
import { userName } from "../../../platforms/mysql/names.ts";
import { common, defineResource } from "../../resource.ts";
import { accountId, accountSchema } from "./account.ts";
import { refuseEmptyPassword } from "./user-credentials.ts";

export const userPassword = defineResource({
  description: "The password of an account that exists. Destroying it changes nothing.",
  platform: mysql,
  schema: {
    id: common.id,
    ...accountSchema,
    plaintext_password: {
      type: "string",
      sensitive: true,
      computed: true,
      description: "Kept in the state as it is. Without it, a random UUID is used.",
    },
    retain_old_password: {
      type: "bool",
      description: "The present password keeps working as a second one. MySQL only.",
    },
    allow_lockout: common.allow_lockout,
  },

  check: refuseEmptyPassword,
  declare: ({ user, host }): Declaration => ({
    kind: "password",
    account: userName(user, host),
    settings: {},
  }),
  amend(declared, { prior, planned }) {
    const password = planned.plaintext_password;
    if (!password) return declared;
    if (password === prior?.plaintext_password) return { ...declared, standingPassword: password };
    return {
      ...declared,
      credentials: { password, oldPassword: planned.retain_old_password ? "retain" : undefined },
    };
  },
  generate: ({ plaintext_password }) => ({ plaintext_password: plaintext_password ?? randomUUID() }),
  observe: () => ({}),
  id: accountId,
  pointers: () => ({ subject: "user", grants: "plaintext_password" }),
});
