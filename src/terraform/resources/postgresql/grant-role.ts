import type { Declaration } from "../../../platforms/postgresql/declaration.ts";
import { joinId, splitId } from "../../../platforms/postgresql/import-id.ts";
import { postgresql } from "../../../platforms/postgresql/index.ts";
import { checkedRole } from "../../../platforms/postgresql/names.ts";
import { common, defineResource } from "../../resource.ts";

export const grantRole = defineResource({
  description: "The membership of one role in another.",
  platform: postgresql,
  schema: {
    id: common.id,
    role: { type: "string", required: true, identifies: true, description: "The member." },
    grant_role: {
      type: "string",
      required: true,
      identifies: true,
      description: "The role that it is given.",
    },
    with_admin_option: {
      type: "bool",
      default: false,
      identifies: true,
      description: "Whether the member may give the role to others.",
    },
    allow_lockout: common.allow_lockout,
  },
  overwrites: true,
  movesInPlace: true,

  declare: ({ role, grant_role, with_admin_option: admin }): Declaration => ({
    kind: "membership",
    member: checkedRole(role, "role"),
    role: checkedRole(grant_role, "grant_role"),
    admin,
  }),

  observe: (_, { held }) => ({ with_admin_option: held.some(({ option }) => option) }),
  id: ({ role, grant_role, with_admin_option }) => [role, grant_role, with_admin_option].join("_"),

  importing: {
    forms: ["role/grant_role"],
    parse(id) {
      const [role, grant_role, extra] = splitId(id);
      return grant_role && extra === undefined ? { role, grant_role } : undefined;
    },
    format: ({ role, grant_role }) => joinId(role, grant_role),
  },

  pointers: () => ({
    subject: "role",
    grantee: "role",
    granted: "grant_role",
    grants: "grant_role",
    object: "grant_role",
  }),
});
