import { Fault } from "../../../engine/fault.ts";
import { type Grant, isSubCatalog, type Target } from "../../../platforms/lakeformation/declaration.ts";
import { EVERYTHING, isEverything } from "../../../platforms/lakeformation/selection.ts";
import { type Permissions, TARGET_BLOCKS, type TargetBlock } from "./schema.ts";

type Scope = Pick<Grant, "target" | "over">;

export function blockOf(values: Permissions): TargetBlock | undefined {
  return TARGET_BLOCKS.find((name) => values[name]?.length > 0);
}

export function scopeOf(values: Permissions): Scope {
  const names = ["catalog_resource", ...TARGET_BLOCKS];
  const given = [
    ...(values.catalog_resource ? names.slice(0, 1) : []),
    ...TARGET_BLOCKS.filter((name) => values[name].length > 0),
  ];
  if (given.length !== 1) {
    throw invalid(
      given.length === 0 ? "The grant has no target" : `The grant has several targets: ${given.join(", ")}`,
      `Set exactly one of: ${names.join(", ")}.`,
    );
  }
  const { target, over } = namedScope(values);
  // Only an account id may be sent as the catalog of a request, so a sub-catalog goes into the target.
  const inherited = isSubCatalog(values.catalog_id) ? values.catalog_id : null;
  return { target: { ...target, catalog: target.catalog ?? inherited }, over };
}

export function requestCatalogOf({ catalog_id: id }: Permissions): string | null {
  if (id === null || isSubCatalog(id)) return null;
  if (/^\d{12}$/.test(id)) return id;
  throw new Fault(
    `${JSON.stringify(id)} is no catalog id`,
    "Give an account's 12 digits, or a sub-catalog's id.",
    {
      at: ["catalog_id"],
    },
  );
}

function namedScope(values: Permissions): Scope {
  const [columns] = values.table_with_columns;
  if (columns) {
    const { catalog_id: catalog, database_name: database, name: table, wildcard } = columns;
    const { column_names: only, excluded_column_names: excluded } = columns;
    if (wildcard === only.length > 0 || (!wildcard && excluded.length > 0)) {
      throw invalid(
        "The columns are unclear",
        "Set column_names, or else wildcard = true and any excluded_column_names.",
      );
    }
    const over = { except: wildcard, names: (wildcard ? excluded : only).toSorted() };
    // People copy this form from a listing, where it stands for SELECT on all tables.
    if (table === "ALL_TABLES" && isEverything(over))
      return { target: { kind: "all-tables", catalog, database }, over };
    return { target: { kind: "table", catalog, database, table }, over };
  }
  const [tag] = values.lf_tag;
  if (!tag) return { target: wholeTarget(values), over: EVERYTHING };
  const names = tag.values.includes("*") ? ["*"] : tag.values.toSorted();
  return { target: { kind: "tag", catalog: tag.catalog_id, key: tag.key }, over: { except: false, names } };
}

function wholeTarget(values: Permissions): Target {
  const {
    database: [database],
    table: [table],
    data_location: [location],
    data_cells_filter: [filter],
  } = values;
  const {
    lf_tag_expression: [expression],
    lf_tag_policy: [policy],
  } = values;
  if (database) return { kind: "database", catalog: database.catalog_id, database: database.name };
  if (location) return { kind: "location", catalog: location.catalog_id, arn: location.arn };
  if (expression) return { kind: "expression", catalog: expression.catalog_id, name: expression.name };
  if (filter) {
    const { table_catalog_id: catalog, database_name, table_name, name } = filter;
    return { kind: "filter", catalog, database: database_name, table: table_name, name };
  }
  if (table) {
    const { catalog_id: catalog, database_name, name, wildcard } = table;
    // The vendor's provider has stored the listed name of a wildcard.
    if (wildcard && ["", "ALL_TABLES"].includes(name))
      return { kind: "all-tables", catalog, database: database_name };
    if (!wildcard && name) return { kind: "table", catalog, database: database_name, table: name };
    throw invalid("The table is unclear", "Set either name or wildcard = true.");
  }
  if (!policy) return { kind: "catalog", catalog: null };
  const { catalog_id: catalog, resource_type: type, expression: terms, expression_name: name } = policy;
  if ((name === null) === (terms.length === 0)) {
    throw invalid("The tag policy is unclear", "Give either expression blocks or expression_name.");
  }
  if (name !== null) return { kind: "named-policy", catalog, type, name };
  return { kind: "policy", catalog, type, terms: terms.toSorted((a, b) => (a.key < b.key ? -1 : 1)) };
}

function invalid(summary: string, detail: string): Fault {
  return new Fault(summary, detail, { at: ["object"] });
}
