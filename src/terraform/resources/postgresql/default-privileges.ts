import { Fault } from "../../../engine/fault.ts";
import { DEFAULT_TYPES, type Declaration } from "../../../platforms/postgresql/declaration.ts";
import { joinId, splitId } from "../../../platforms/postgresql/import-id.ts";
import { postgresql } from "../../../platforms/postgresql/index.ts";
import { checkedName, checkedRole } from "../../../platforms/postgresql/names.ts";
import { defineResource } from "../../resource.ts";
import { declarePrivileges, observePrivileges, privilegesSchema, refuseMixedOptions } from "./privileges.ts";

export const defaultPrivileges = defineResource({
  description: "The privileges that one role gets on the objects that another creates from now on.",
  platform: postgresql,
  schema: {
    ...privilegesSchema,
    owner: {
      type: "string",
      required: true,
      identifies: true,
      description: "The role that creates the objects.",
    },
    schema: {
      type: "string",
      identifies: true,
      description: "The schema. Left out, it is the whole database.",
    },
    object_type: {
      type: "string",
      required: true,
      identifies: true,
      oneOf: DEFAULT_TYPES,
      description: "The kind of object. `function` and `routine` are the same, and cover procedures.",
    },
  },
  overwrites: true,
  movesInPlace: true,

  declare(values): Declaration {
    const { object_type: type, schema } = values;
    if (type === "schema" && schema) {
      throw new Fault("Schemas are not created in a schema", "Remove schema, or correct object_type.", {
        at: ["schema"],
      });
    }
    return {
      kind: "defaults",
      type,
      schema: schema ? checkedName(schema, "schema") : "",
      owner: checkedRole(values.owner, "owner"),
      ...declarePrivileges(values),
    };
  },

  observe: observePrivileges,
  id: ({ role, database, schema, owner, object_type }) =>
    [role, database, schema || "noschema", owner, object_type].join("_"),

  importing: {
    forms: ["role/database/schema/owner/object_type, with an empty schema for the whole database"],
    parse(id) {
      const [role, database, schema, owner, type, extra] = splitId(id);
      const object_type = DEFAULT_TYPES.find((known) => known === type);
      if (!object_type || extra !== undefined) return undefined;
      return { role, database, schema: schema || null, owner, object_type, privileges: [] };
    },
    check: refuseMixedOptions,
    format: ({ role, database, schema, owner, object_type }) =>
      joinId(role, database, schema, owner, object_type),
  },

  pointers: () => ({ subject: "role", grantee: "role", grants: "privileges", object: "owner" }),
});
