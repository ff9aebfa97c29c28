import { crc32 } from "node:zlib";
import type { Right, Slot } from "./holdings.ts";
import type { Lake } from "./lake.ts";
import { TABLE_PERMISSIONS } from "./permissions.ts";
import { isEverything, type Selection } from "./selection.ts";
import type { Expression, Scope, Target } from "./target.ts";
import type { Resource, Row, WireTag } from "./wire.ts";

const LISTED_FOR_ALL = { off: ["ALL"], select: ["ALL", "SELECT"], every: TABLE_PERMISSIONS } as const;

/** Rights as the service lists them: SELECT splits off a table, and tags come back in an order of their own. */
export function listedRows(lake: Lake, slot: Slot, rights: readonly Right[]): Row[] {
  const { target } = slot;
  const onTables = target.kind === "table" || target.kind === "all-tables";
  const perPermission = target.kind === "tag" && lake.switches.get("tagRowPerPermission");
  const underAll = LISTED_FOR_ALL[onTables ? lake.switches.get("expandAll") : "off"];
  return toRows(
    slot,
    rights.flatMap((right) =>
      right.permission === "ALL" ? underAll.map((permission) => ({ ...right, permission })) : right,
    ),
    ({ permission, over }) =>
      onTables && permission === "SELECT"
        ? columnsResource(target, over)
        : listedResource(lake, requestResource({ target, over })),
    ({ permission }) => (perPermission ? permission : ""),
  );
}

/** Rights as the requests that would grant them, with none of a listing's habits. */
export function plainRows(slot: Slot, rights: readonly Right[]): Row[] {
  return toRows(slot, rights, ({ over }) => requestResource({ target: slot.target, over }));
}

function toRows(
  { principal, condition }: Slot,
  rights: readonly Right[],
  resourceOf: (right: Right) => Resource,
  splitBy?: (right: Right) => string,
): Row[] {
  const rows = new Map<string, Row>();
  for (const right of rights.toSorted((a, b) => (a.permission < b.permission ? -1 : 1))) {
    const Resource = resourceOf(right);
    const key = JSON.stringify([Resource, splitBy?.(right)]);
    const row = rows.get(key) ?? {
      Principal: { DataLakePrincipalIdentifier: principal },
      Resource,
      Permissions: [],
      PermissionsWithGrantOption: [],
      ...(condition !== undefined && { Condition: { Expression: condition } }),
    };
    const list: string[] = right.option ? row.PermissionsWithGrantOption : row.Permissions;
    if (!list.includes(right.permission)) list.push(right.permission);
    rows.set(key, row);
  }
  return [...rows.values()];
}

function requestResource({ target, over }: Scope): Resource {
  const CatalogId = target.catalog;
  switch (target.kind) {
    case "catalog":
      return { Catalog: { Id: CatalogId } };
    case "database":
      return { Database: { CatalogId, Name: target.database } };
    case "all-tables":
      return { Table: { CatalogId, DatabaseName: target.database, TableWildcard: {} } };
    case "table":
      if (!isEverything(over)) return columnsResource(target, over);
      return { Table: { CatalogId, DatabaseName: target.database, Name: target.table } };
    case "filter": {
      const { database: DatabaseName, table: TableName, name: Name } = target;
      return { DataCellsFilter: { TableCatalogId: CatalogId, DatabaseName, TableName, Name } };
    }
    case "location":
      return { DataLocation: { CatalogId, ResourceArn: target.arn } };
    case "tag":
      return {
        LFTag: { CatalogId, TagKey: target.key, TagValues: isEverything(over) ? ["*"] : [...over.names] },
      };
    case "expression":
      return { LFTagExpression: { CatalogId, Name: target.name } };
    case "policy": {
      const { type: ResourceType, match } = target;
      const by = typeof match === "string" ? { ExpressionName: match } : { Expression: wireTags(match) };
      return { LFTagPolicy: { CatalogId, ResourceType, ...by } };
    }
  }
}

function columnsResource(
  target: Extract<Target, { database: string }>,
  { mode, names }: Selection,
): Resource {
  const ColumnWildcard = names.length > 0 ? { ExcludedColumnNames: [...names] } : {};
  return {
    TableWithColumns: {
      CatalogId: target.catalog,
      DatabaseName: target.database,
      Name: "table" in target ? target.table : "ALL_TABLES",
      ...(mode === "only" ? { ColumnNames: [...names] } : { ColumnWildcard }),
    },
  };
}

function listedResource(lake: Lake, resource: Resource): Resource {
  const { Table, LFTag, LFTagPolicy } = resource;
  if (Table?.TableWildcard) return { Table: { ...Table, Name: "ALL_TABLES" } };
  if (LFTag) return { LFTag: listedTag(lake, LFTag) };
  if (!LFTagPolicy?.Expression) return resource;
  const terms = LFTagPolicy.Expression.map((term) => listedTag(lake, term));
  return { LFTagPolicy: { ...LFTagPolicy, Expression: shuffled(terms, ({ TagKey }) => TagKey) } };
}

export function wireTags(expression: Expression): WireTag[] {
  return expression.map(({ key, values }) => ({ TagKey: key, TagValues: [...values] }));
}

export function listedTag<Tag extends WireTag>(lake: Lake, tag: Tag): Tag {
  const spell = (text: string): string =>
    lake.switches.get("tagCase") === "lower" ? text.toLowerCase() : text;
  return { ...tag, TagKey: spell(tag.TagKey), TagValues: shuffled(tag.TagValues.map(spell), String) };
}

/** Neither the request's order nor the alphabet's, but the same on every read. */
function shuffled<Item>(items: readonly Item[], nameOf: (item: Item) => string): Item[] {
  return items.toSorted((a, b) => crc32(nameOf(a)) - crc32(nameOf(b)));
}
