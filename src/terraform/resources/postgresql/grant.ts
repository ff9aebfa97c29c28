import { crc32 } from "node:zlib";
import { sortedUnique } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import {
  type Declaration,
  OBJECT_TYPES,
  type ObjectType,
} from "../../../platforms/postgresql/declaration.ts";
import { joinId, listsIn, splitId } from "../../../platforms/postgresql/import-id.ts";
import { postgresql } from "../../../platforms/postgresql/index.ts";
import { checkedName, checkedNames } from "../../../platforms/postgresql/names.ts";
import { isRoutine, parseSignature } from "../../../platforms/postgresql/signature.ts";
import type { Schema, ValuesOf } from "../../../schema/schema.ts";
import { defineResource } from "../../resource.ts";
import { declarePrivileges, observePrivileges, privilegesSchema, refuseMixedOptions } from "./privileges.ts";

const schema = {
  ...privilegesSchema,
  schema: { type: "string", identifies: true, description: "The schema, for itself and for what is in it." },
  object_type: {
    type: "string",
    required: true,
    identifies: true,
    oneOf: OBJECT_TYPES,
    description: "The kind of object. `table` covers views, partitions and foreign tables too.",
  },
  objects: {
    type: "set(string)",
    default: [],
    identifies: true,
    description:
      "Their names, or none for all in the schema. A routine may have its argument types: `area(int, int)`.",
  },
  columns: {
    type: "set(string)",
    default: [],
    identifies: true,
    description: "The columns, for the type `column`.",
  },
} as const satisfies Schema;

type Grant = ValuesOf<typeof schema>;

function hasSchema(type: ObjectType): boolean {
  return type !== "database" && !type.startsWith("foreign");
}

function checkShape({ object_type: type, schema, objects, columns }: Grant): void {
  const takesNone = type === "database" || type === "schema";
  const problems: [boolean, string, string][] = [
    [hasSchema(type) && !schema, "schema", "needs a schema"],
    [takesNone && objects.length > 0, "objects", "takes no objects"],
    [type.startsWith("foreign") && objects.length === 0, "objects", "needs its name in objects"],
    [type === "column" && objects.length !== 1, "objects", "needs exactly one table in objects"],
    [type === "column" && columns.length === 0, "columns", "needs columns"],
    [type !== "column" && columns.length > 0, "columns", "takes no columns"],
  ];
  const [, argument, problem] = problems.find(([found]) => found) ?? [];
  if (argument)
    throw new Fault(`A grant on a ${type} ${problem}`, `Correct ${argument}, or object_type.`, {
      at: [argument],
    });
}

/** HashiCorp's SDK lists a set by its members' checksums, compared as text. */
function inVendorOrder(names: readonly string[]): string[] {
  const checksum = (name: string): string => String(crc32(name));
  return names.toSorted((a, b) => (checksum(a) < checksum(b) ? -1 : 1));
}

export const grant = defineResource({
  description: "The privileges of one role on some objects of one type.",
  platform: postgresql,
  schema,
  overwrites: true,
  movesInPlace: true,

  declare(values): Declaration {
    checkShape(values);
    const { object_type: type, objects } = values;
    for (const text of objects) checkedName(isRoutine(type) ? parseSignature(text).name : text, "objects");
    return {
      kind: "privileges",
      type,
      schema: hasSchema(type) ? checkedName(values.schema ?? "", "schema") : "",
      objects: sortedUnique(objects),
      columns: checkedNames(values.columns, "columns"),
      ...declarePrivileges(values),
    };
  },

  amend(declared, { prior, planned }) {
    const isSameKind = prior?.object_type === planned.object_type;
    if (!isSameKind || prior.objects.length === 0 || planned.objects.length > 0) return declared;
    throw new Fault(
      `An empty list of objects means every ${planned.object_type} in the schema`,
      `This block named ${prior.objects.join(", ")}. To grant on none, remove the block. To grant on all, ` +
        "give the block a new name, without a moved block.",
      { at: ["objects"] },
    );
  },

  observe: observePrivileges,

  id: ({ role, database, schema, object_type: type, objects, columns }) =>
    [
      role,
      database,
      ...(hasSchema(type) ? [schema] : []),
      type,
      ...inVendorOrder(objects),
      ...inVendorOrder(columns),
    ].join("_"),

  // The vendor stores an empty set as null, even one that is configured.
  upgrade: ({ objects, columns }) => ({ objects, columns }),

  importing: {
    forms: [
      "role/database/schema/object_type, with an empty schema where the type has none",
      "role/database/schema/object_type/object,object",
      "role/database/schema/column/table/column,column/privilege",
    ],
    parse(id) {
      const [role, database, schema, type] = splitId(id);
      const [objects = [], columns = [], privileges = [], extra] = listsIn(id).slice(4);
      const object_type = OBJECT_TYPES.find((known) => known === type);
      if (!object_type || extra !== undefined) return undefined;
      return { role, database, schema: schema || null, object_type, objects, columns, privileges };
    },
    check: refuseMixedOptions,
    format: ({ role, database, schema, object_type, objects, columns }) =>
      joinId(role, database, schema, object_type, objects, columns).replace(/\/+$/, ""),
  },

  pointers: ({ objects, object_type: type }) => ({
    subject: "role",
    grantee: "role",
    grants: "privileges",
    object: objects?.length > 0 ? "objects" : type === "database" ? "database" : "schema",
  }),
});
