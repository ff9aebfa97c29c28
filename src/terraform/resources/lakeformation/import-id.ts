import { chunks } from "../../../engine/collections.ts";
import { decode, grantId } from "../../../platforms/lakeformation/import-id.ts";
import type { Permissions } from "./schema.ts";
import { blockOf, scopeOf } from "./target.ts";

export const IMPORT_FORMS = [
  "principal|catalog",
  "principal|database|name",
  "principal|table|database|name, with * for all tables",
  "principal|table_with_columns|database|name",
  "principal|data_location|arn",
  "principal|data_cells_filter@owner|database|table|name",
  "principal|lf_tag|key|value,value",
  "principal|lf_tag_expression|name",
  "principal|lf_tag_policy|TABLE|key|value,value, with more keys and values as needed",
  "principal|lf_tag_policy|TABLE|expression name",
  "any of these with @owner or @owner@region after the kind, as in table@111122223333",
];

export function formatId(values: Permissions): string {
  const { principal, region } = values;
  return grantId({ principal, ...scopeOf(values) }, region, blockOf(values) === "table_with_columns");
}

export function parseId(id: string): Partial<Permissions> | undefined {
  const [principal = "", head = "", ...parts] = id.trim().split("|");
  const [kind = "", catalog, region] = decode(head).split("@");
  const target = parts.includes("") ? undefined : parseTarget(kind, catalog || null, parts);
  return target && { id, principal: decode(principal), permissions: [], region: region || null, ...target };
}

function parseTarget(
  kind: string,
  catalog_id: string | null,
  parts: readonly string[],
): Partial<Permissions> | undefined {
  const [first = "", second = "", third = ""] = parts.map(decode);
  const list = (text = ""): string[] => text.split(",").map(decode);
  const table = { catalog_id, database_name: first, name: second };
  switch (`${kind} ${parts.length}`) {
    case "catalog 0":
      return { catalog_resource: true, catalog_id };
    case "database 1":
      return { database: [{ catalog_id, name: first }] };
    case "table 2":
      return {
        table: [second === "*" ? { ...table, name: "", wildcard: true } : { ...table, wildcard: false }],
      };
    case "table_with_columns 2":
      return {
        table_with_columns: [{ ...table, wildcard: true, column_names: [], excluded_column_names: [] }],
      };
    case "data_location 1":
      return { data_location: [{ catalog_id, arn: first }] };
    case "data_cells_filter 3":
      if (!catalog_id) return undefined;
      return {
        data_cells_filter: [
          { table_catalog_id: catalog_id, database_name: first, table_name: second, name: third },
        ],
      };
    case "lf_tag 2":
      return { lf_tag: [{ catalog_id, key: first, values: list(parts[1]) }] };
    case "lf_tag_expression 1":
      return { lf_tag_expression: [{ catalog_id, name: first }] };
  }
  if (kind !== "lf_tag_policy" || (first !== "DATABASE" && first !== "TABLE")) return undefined;
  const policy = { catalog_id, resource_type: first } as const;
  if (parts.length === 2) return { lf_tag_policy: [{ ...policy, expression: [], expression_name: second }] };
  if (parts.length === 1 || parts.length % 2 === 0) return undefined;
  const expression = chunks(parts.slice(1), 2).map(([key = "", values]) => ({
    key: decode(key),
    values: list(values),
  }));
  return { lf_tag_policy: [{ ...policy, expression, expression_name: null }] };
}
