import type { Catalog } from "../../../platforms/postgresql/context.ts";
import type { Declaration } from "../../../platforms/postgresql/declaration.ts";
import { postgresql } from "../../../platforms/postgresql/index.ts";
import type { Dialect } from "../../dialect.ts";
import { accountDeclaration, declarationsOf } from "./declare.ts";
import { isReserved, parents, principalOf, roleOf } from "./names.ts";

export const dialect: Dialect<Declaration, Catalog, typeof postgresql.settings> = {
  entry: postgresql,
  kinds: {
    database: { description: "A database.", parts: ["database"] },
    schema: { description: "A schema.", parts: ["database", "schema"] },
    table: {
      description: "A table, a view, a partition or a foreign table.",
      parts: ["database", "schema", "table"],
    },
    sequence: { description: "A sequence.", parts: ["database", "schema", "sequence"] },
    routine: {
      description: "A function or a procedure, with its argument types if it is overloaded.",
      parts: ["database", "schema", "routine"],
    },
    foreign_data_wrapper: { description: "A foreign data wrapper.", parts: ["database", "wrapper"] },
    foreign_server: { description: "A foreign server.", parts: ["database", "server"] },
    role: { description: "The memberships of a role.", parts: ["role"] },
  },
  options: {
    future: {
      type: "text",
      description:
        "Grant on the tables, sequences, routines, types or schemas that are created there from now on.",
    },
    creator: { type: "text", description: "With future: the role that creates them." },
    grantable: {
      type: "flag",
      extends: true,
      description: "WITH GRANT OPTION, or WITH ADMIN OPTION for roles.",
    },
  },
  loginOptions: { locked: { type: "flag", description: "The role cannot log in." } },

  principal: (text) => principalOf(roleOf(text)),
  isReserved,
  parents,

  check: (grant) => void declarationsOf(grant),
  checkAccount: (account) => void accountDeclaration(account),
  connect: async (platform, settings) => (await import("./site.ts")).connect(platform, settings),
};
