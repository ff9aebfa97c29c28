import { Fault } from "../../../engine/fault.ts";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { mysql } from "../../../platforms/mysql/index.ts";
import { roleName } from "../../../platforms/mysql/names.ts";
import { common, defineResource } from "../../resource.ts";

export const role = defineResource({
  description: "A role.",
  platform: mysql,
  schema: {
    id: common.id,
    name: { type: "string", required: true, identifies: true, description: "The role's name." },
    allow_lockout: common.allow_lockout,
  },

  declare: ({ name }): Declaration => ({ kind: "role", name: roleName(name, "name") }),
  observe: () => ({}),
  id: ({ name }) => name,

  importing: {
    forms: ["name"],
    parse: (name) => ({ name }),
    format: ({ name }) => name,
    check({ entity, claim }) {
      // On MySQL, DROP ROLE would drop a user just the same.
      if (entity?.settings.role === "yes") return;
      throw new Fault(
        "That is a user, and not a role",
        `${claim.subject} has a login. Import it as a mysql_user.`,
      );
    },
  },
  pointers: () => ({ subject: "name" }),
});
