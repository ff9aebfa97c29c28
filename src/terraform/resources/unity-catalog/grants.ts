import { unityCatalog } from "../../../platforms/unity-catalog/index.ts";
import type { Schema } from "../../../schema/schema.ts";
import { defineResource } from "../../resource.ts";
import { observedGrants } from "./observe.ts";
import { declaration, grantSchema, sharedSchema } from "./schema.ts";
import { argumentOf, parseTarget, securableOf, targetId, withoutBlanks } from "./target.ts";

const schema = {
  ...sharedSchema,
  grant: {
    nesting: "set",
    min: 1,
    members: grantSchema,
    description: "What one principal holds. Blocks for the same principal add up.",
  },
} as const satisfies Schema;

export const grants = defineResource({
  description: "All the grants on one Unity Catalog securable.",
  platform: unityCatalog,
  schema,
  overwrites: true,
  movesInPlace: true,

  declare: (values) => declaration(values, "securable", values.grant),
  observe: (values, { held }) => ({ grant: observedGrants(held, values.grant, securableOf(values)) }),
  id: targetId,
  // The vendor's provider lists a deleted principal with no name.
  upgrade: (values) => ({
    ...withoutBlanks(values),
    grant: values.grant.filter(({ principal }) => principal),
  }),

  importing: {
    forms: ["argument/name, such as table/main.sales.orders"],
    parse(id) {
      const [argument = "", name = "", ...rest] = id.split("/");
      return rest.length === 0 ? parseTarget(argument, name) : undefined;
    },
    format: targetId,
  },

  // Terraform cannot point into a set of blocks.
  pointers: (values) => ({ subject: argumentOf(values), grantee: argumentOf(values) }),
});
