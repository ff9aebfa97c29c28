import { unityCatalog } from "../../../platforms/unity-catalog/index.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { defineResource } from "../../resource.ts";
import { observedGrants } from "./observe.ts";
import { declaration, grantSchema, sharedSchema } from "./schema.ts";
import { argumentOf, parseTarget, securableOf, targetId, withoutBlanks } from "./target.ts";

const schema = {
  ...sharedSchema,
  principal: { ...grantSchema.principal, identifies: true },
  privileges: grantSchema.privileges,
} as const satisfies Schema;

function idOf(values: ValuesOf<typeof schema>): string {
  return `${targetId(values)}/${values.principal}`;
}

export const grant = defineResource({
  description: "The privileges of one principal on one Unity Catalog securable.",
  platform: unityCatalog,
  schema,
  overwrites: true,
  movesInPlace: true,

  declare: (values) => declaration(values, "principals", [values]),
  observe(values, { held }) {
    const [observed] = observedGrants(held, [values], securableOf(values));
    return { privileges: observed?.privileges ?? [] };
  },
  id: idOf,
  upgrade: withoutBlanks,

  importing: {
    forms: ["argument/name/principal, such as table/main.sales.orders/analysts"],
    parse(id) {
      const [argument = "", name = "", ...rest] = id.split("/");
      const target = parseTarget(argument, name);
      const principal = rest.join("/");
      return target && principal ? { ...target, principal, privileges: [] } : undefined;
    },
    format: idOf,
  },

  pointers: (values) => ({ subject: argumentOf(values), grantee: "principal", grants: "privileges" }),
});
