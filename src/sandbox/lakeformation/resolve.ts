import type { Database, Table, Tag } from "./catalog.ts";
import { absentOrForbidden, invalidInput, notFound } from "./errors.ts";
import type { Lake } from "./lake.ts";
import { EVERYTHING, type Selection, select } from "./selection.ts";
import { type Expression, ownerOf, type Scope, type Target, widerThan } from "./target.ts";
import type { Resource, WireTag } from "./wire.ts";

const MAX_EXPRESSION_BYTES = 900;

/** Finds what a request's `Resource` names, or throws as the service does. Catalog ids default to `account`. */
export function resolve(lake: Lake, account: string, resource: Resource): Scope {
  if (Object.values(resource).filter(Boolean).length !== 1) {
    throw invalidInput("Exactly one resource must be specified.");
  }
  const { TableWithColumns: columns, LFTag: lfTag } = resource;
  if (columns) {
    const table = findTable(lake, columns.CatalogId ?? account, columns.DatabaseName, columns.Name);
    return { target: tableTarget(table), over: selectColumns(lake, table, columns) };
  }
  if (lfTag) {
    const tag = findTag(lake, lfTag.CatalogId ?? account, lfTag.TagKey);
    return {
      target: { kind: "tag", catalog: tag.catalog, key: tag.key },
      over: selectValues(findValues(tag, lfTag.TagValues)),
    };
  }
  return { target: resolveWhole(lake, account, resource), over: EVERYTHING };
}

function resolveWhole(lake: Lake, account: string, resource: Resource): Target {
  const { Database, Table, DataCellsFilter, DataLocation, LFTagPolicy, LFTagExpression } = resource;
  if (Database) {
    const { catalog, database } = findDatabase(lake, Database.CatalogId ?? account, Database.Name);
    return { kind: "database", catalog, database };
  }
  if (Table) return resolveTable(lake, Table.CatalogId ?? account, Table);
  if (DataCellsFilter) {
    const { TableCatalogId = account, DatabaseName, TableName, Name } = DataCellsFilter;
    const { catalog, database, table } = findTable(lake, TableCatalogId, DatabaseName, TableName);
    const filter = lake.objects.filters.get([catalog, database, table], Name);
    if (!filter) throw invalidInput("Cell Filter not found");
    return { kind: "filter", catalog, database, table, name: filter.name };
  }
  if (DataLocation) return resolveLocation(lake, DataLocation.CatalogId ?? account, DataLocation.ResourceArn);
  if (LFTagPolicy) return resolvePolicy(lake, LFTagPolicy.CatalogId ?? account, LFTagPolicy);
  if (LFTagExpression) {
    const catalog = LFTagExpression.CatalogId ?? account;
    return { kind: "expression", catalog, name: findExpressionName(lake, catalog, LFTagExpression.Name) };
  }
  const catalog = resource.Catalog?.Id ?? account;
  if (!lake.identities.accounts.has(catalog) && !lake.objects.subCatalogs.has(catalog)) {
    throw absentOrForbidden();
  }
  return { kind: "catalog", catalog };
}

function resolveTable(lake: Lake, catalog: string, table: NonNullable<Resource["Table"]>): Target {
  const { DatabaseName, Name, TableWildcard } = table;
  if (Name && TableWildcard) throw invalidInput("Table name and table wildcard cannot both be present.");
  if (Name) return tableTarget(findTable(lake, catalog, DatabaseName, Name));
  if (!TableWildcard) throw invalidInput("Either table name or table wildcard must be present.");
  return { kind: "all-tables", catalog, database: findDatabase(lake, catalog, DatabaseName).database };
}

function resolveLocation(lake: Lake, catalog: string, written: string): Target {
  const bare = written.replace(/\/$/, "");
  const arn = { dropped: bare, kept: written, added: `${bare}/` }[lake.switches.get("locationSlash")];
  const target = { kind: "location", catalog, arn } as const;
  const registered = [target, ...widerThan(target)].some(
    (path) => path.kind === "location" && lake.objects.locations.get([catalog], path.arn) === path.arn,
  );
  if (!registered) throw invalidInput(`Please register the S3 path before granting on it: ${written}`);
  return target;
}

function resolvePolicy(lake: Lake, catalog: string, policy: NonNullable<Resource["LFTagPolicy"]>): Target {
  const { ResourceType: type, Expression: inline = [], ExpressionName: name } = policy;
  if ((name === undefined) === (inline.length === 0)) {
    throw invalidInput("Exactly one of Expression and ExpressionName must be specified.");
  }
  const bytes = Buffer.byteLength(inline.map((term) => term.TagKey + term.TagValues.join("")).join(""));
  if (bytes > MAX_EXPRESSION_BYTES) {
    throw invalidInput(`The LF-Tag expression exceeds the limit of ${MAX_EXPRESSION_BYTES} bytes.`);
  }
  const match = name ? findExpressionName(lake, catalog, name) : resolveExpression(lake, catalog, inline);
  return { kind: "policy", catalog, type, match };
}

export function resolveExpression(lake: Lake, catalog: string, terms: readonly WireTag[]): Expression {
  const expression = terms.map(({ TagKey, TagValues }) => {
    const tag = findTag(lake, catalog, TagKey);
    return { key: tag.key, values: findValues(tag, TagValues) };
  });
  if (new Set(expression.map(({ key }) => key)).size < expression.length) {
    throw invalidInput("Duplicate tag keys are not allowed in an expression.");
  }
  return expression.sort((a, b) => (a.key < b.key ? -1 : 1));
}

export function tableTarget({ catalog, database, table }: Table): Target {
  return { kind: "table", catalog, database, table };
}

export function selectValues(values: readonly string[]): Selection {
  return values.includes("*") ? EVERYTHING : select("only", values);
}

export function findTag(lake: Lake, catalog: string, key: string): Tag {
  const tag = lake.objects.tags.get([ownerOf(catalog)], key);
  if (!tag) throw notFound("Tag key does not exist");
  return tag;
}

export function findValues(tag: Tag, written: readonly string[]): readonly string[] {
  if (written.includes("*")) return ["*"];
  const values = written.map((value) => {
    const found = tag.values.find((candidate) => candidate.toLowerCase() === value.toLowerCase());
    if (found === undefined) throw notFound("Tag value does not exist");
    return found;
  });
  return select("only", values).names;
}

function findExpressionName(lake: Lake, catalog: string, name: string): string {
  const found = lake.objects.expressions.get([catalog], name);
  if (!found) throw notFound("LF-Tag expression does not exist");
  return found.name;
}

function findDatabase(lake: Lake, catalog: string, name: string): Database {
  const found = lake.objects.database({ catalog, database: fold(lake, name) });
  if (found?.database !== fold(lake, name)) throw absentOrForbidden();
  return found;
}

function findTable(lake: Lake, catalog: string, database: string, name: string): Table {
  const found = lake.objects.table({ ...findDatabase(lake, catalog, database), table: name });
  if (found?.table !== fold(lake, name)) throw absentOrForbidden();
  return found;
}

function selectColumns(
  lake: Lake,
  { columns = [], partitionKeys = [] }: Table,
  { ColumnNames = [], ColumnWildcard }: NonNullable<Resource["TableWithColumns"]>,
): Selection {
  if ((ColumnWildcard === undefined) === (ColumnNames.length === 0)) {
    throw invalidInput("Exactly one of column names and column wildcard must be present.");
  }
  const names = (ColumnWildcard?.ExcludedColumnNames ?? ColumnNames).map((name) => fold(lake, name));
  const unknown = names.find((name) => !columns.includes(name) && !partitionKeys.includes(name));
  if (unknown !== undefined) {
    throw invalidInput(`cannot grant/revoke permission on non-existent column: ${unknown}`);
  }
  if (ColumnWildcard && names.some((name) => partitionKeys.includes(name))) {
    throw invalidInput("Partition keys cannot be excluded.");
  }
  return select(ColumnWildcard ? "except" : "only", names);
}

function fold(lake: Lake, name: string): string {
  return lake.switches.get("nameCase") === "folded" ? name.toLowerCase() : name;
}
