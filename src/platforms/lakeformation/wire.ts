import type {
  GrantPermissionsRequest,
  Permission,
  PrincipalResourcePermissions,
  Resource,
} from "@aws-sdk/client-lakeformation";
import type { Grant, Target } from "./declaration.ts";
import { EVERYTHING, isEverything, type Selection } from "./selection.ts";

/** The name under which a table wildcard is listed. No request may use it. */
const ALL_TABLES = "ALL_TABLES";

export function requestOf({ principal, target, over, permissions, options }: Grant): GrantPermissionsRequest {
  return {
    Principal: { DataLakePrincipalIdentifier: principal },
    Resource: resourceOf(target, over),
    Permissions: permissions as Permission[],
    PermissionsWithGrantOption: options as Permission[],
  };
}

export function resourceOf(target: Target, over: Selection): Resource {
  const CatalogId = target.catalog ?? undefined;
  const names = [...over.names];
  switch (target.kind) {
    case "catalog":
      return { Catalog: CatalogId?.includes(":") ? { Id: CatalogId } : {} };
    case "database":
      return { Database: { CatalogId, Name: target.database } };
    case "all-tables":
      return { Table: { CatalogId, DatabaseName: target.database, TableWildcard: {} } };
    case "table": {
      const table = { CatalogId, DatabaseName: target.database, Name: target.table };
      if (isEverything(over)) return { Table: table };
      const columns = over.except
        ? { ColumnWildcard: { ExcludedColumnNames: names } }
        : { ColumnNames: names };
      return { TableWithColumns: { ...table, ...columns } };
    }
    case "filter": {
      const { database: DatabaseName, table: TableName, name: Name } = target;
      return { DataCellsFilter: { TableCatalogId: CatalogId, DatabaseName, TableName, Name } };
    }
    case "location":
      return { DataLocation: { CatalogId, ResourceArn: target.arn } };
    case "tag":
      return { LFTag: { CatalogId, TagKey: target.key, TagValues: names } };
    case "expression":
      return { LFTagExpression: { CatalogId, Name: target.name } };
    case "named-policy":
      return { LFTagPolicy: { CatalogId, ResourceType: target.type, ExpressionName: target.name } };
    case "policy": {
      const Expression = target.terms.map(({ key, values }) => ({ TagKey: key, TagValues: [...values] }));
      return { LFTagPolicy: { CatalogId, ResourceType: target.type, Expression } };
    }
  }
}

export function grantOf(row: PrincipalResourcePermissions, account: string): Grant | undefined {
  const { Principal, Resource = {}, Permissions = [], PermissionsWithGrantOption = [], Condition } = row;
  const target = targetOf(Resource, account);
  const principal = Principal?.DataLakePrincipalIdentifier;
  if (!target || !principal) return undefined;
  return {
    principal,
    target,
    over: overOf(Resource),
    permissions: Permissions,
    options: PermissionsWithGrantOption,
    condition: Condition?.Expression || undefined,
  };
}

function overOf({ TableWithColumns: columns, LFTag: tag }: Resource): Selection {
  if (tag) return { except: false, names: tag.TagValues ?? [] };
  if (columns?.ColumnNames?.length) return { except: false, names: columns.ColumnNames };
  return columns ? { except: true, names: columns.ColumnWildcard?.ExcludedColumnNames ?? [] } : EVERYTHING;
}

function targetOf(resource: Resource, account: string): Target | undefined {
  const {
    Catalog,
    Database,
    DataCellsFilter: filter,
    DataLocation,
    LFTag,
    LFTagExpression,
    LFTagPolicy,
  } = resource;
  const table = resource.Table ?? resource.TableWithColumns;
  const owned = Database ?? table ?? DataLocation ?? LFTag ?? LFTagExpression ?? LFTagPolicy;
  const catalog = owned?.CatalogId ?? filter?.TableCatalogId ?? Catalog?.Id ?? account;
  if (Database) return { kind: "database", catalog, database: Database.Name ?? "" };
  if (table) {
    const { DatabaseName: database = "", Name: name = ALL_TABLES } = table;
    if (name === ALL_TABLES || resource.Table?.TableWildcard)
      return { kind: "all-tables", catalog, database };
    return { kind: "table", catalog, database, table: name };
  }
  if (filter) {
    const { DatabaseName: database = "", TableName = "", Name: name = "" } = filter;
    return { kind: "filter", catalog, database, table: TableName, name };
  }
  if (DataLocation) return { kind: "location", catalog, arn: DataLocation.ResourceArn ?? "" };
  if (LFTag) return { kind: "tag", catalog, key: LFTag.TagKey ?? "" };
  if (LFTagExpression) return { kind: "expression", catalog, name: LFTagExpression.Name ?? "" };
  if (LFTagPolicy) {
    const { ResourceType: type = "TABLE", Expression = [], ExpressionName: name } = LFTagPolicy;
    if (name) return { kind: "named-policy", catalog, type, name };
    const terms = Expression.map(({ TagKey = "", TagValues = [] }) => ({ key: TagKey, values: TagValues }));
    return { kind: "policy", catalog, type, terms };
  }
  return Catalog && { kind: "catalog", catalog };
}
