import * as z from "zod";
import { effectiveRights, maySee } from "./authority.ts";
import type { Database, Table } from "./catalog.ts";
import { accessDenied, notFound } from "./errors.ts";
import type { Identity } from "./identities.ts";
import type { Lake } from "./lake.ts";
import { listSource, pageOf } from "./paging.ts";
import type { Operations } from "./protocols.ts";
import { tableTarget } from "./resolve.ts";
import { includes } from "./selection.ts";
import { sharedOrOwn } from "./tag-api.ts";
import { ownerOf } from "./target.ts";
import { inCatalog, paged, parse } from "./wire.ts";

const gluePaged = paged.extend({ MaxResults: z.number().int().min(1).max(100).optional() });
const databasesRequest = gluePaged.extend({ ResourceShareType: z.enum(["FOREIGN", "ALL"]).optional() });
const databaseRequest = inCatalog.extend({ Name: z.string() });
const tablesRequest = gluePaged.extend({ DatabaseName: z.string() });
const tableRequest = databaseRequest.extend({ DatabaseName: z.string() });

/** The Data Catalog's read calls. They show only what Lake Formation lets the caller see. */
export function glueOperations(lake: Lake): Operations {
  return {
    GetCatalogs({ identity }, input) {
      const seen = listSource([...lake.objects.subCatalogs], (catalog) =>
        maySee(lake, identity, { kind: "catalog", catalog })
          ? [{ CatalogId: catalog, Name: catalog.split(/[:/]/).at(-1) }]
          : [],
      );
      const { items, NextToken } = pageOf(lake, parse(paged, input), [seen]);
      return { CatalogList: items, NextToken };
    },
    GetDatabases({ identity }, input) {
      const request = parse(databasesRequest, input);
      const catalogs = sharedOrOwn(lake, request.CatalogId ?? identity.account, request.ResourceShareType);
      const sources = catalogs.map((catalog) =>
        listSource(lake.objects.databases.list([catalog]), (database) =>
          seesDatabase(lake, identity, database) ? [wireDatabase(database)] : [],
        ),
      );
      const { items, NextToken } = pageOf(lake, request, sources);
      return { DatabaseList: items, NextToken };
    },
    GetDatabase({ identity }, input) {
      const { CatalogId, Name } = parse(databaseRequest, input);
      return { Database: wireDatabase(findDatabase(lake, identity, CatalogId, Name)) };
    },
    GetTables({ identity }, input) {
      const request = parse(tablesRequest, input);
      const found = findDatabase(lake, identity, request.CatalogId, request.DatabaseName);
      const { catalog, database } = found.linkTo ?? found;
      const seen = listSource(lake.objects.tables.list([catalog, database]), (table) =>
        maySee(lake, identity, tableTarget(table)) ? [wireTable(lake, identity, table)] : [],
      );
      const { items, NextToken } = pageOf(lake, request, [seen]);
      return { TableList: items, NextToken };
    },
    GetTable({ identity }, input) {
      const { CatalogId, DatabaseName, Name } = parse(tableRequest, input);
      const database = findDatabase(lake, identity, CatalogId, DatabaseName);
      const table = lake.objects.table({ ...(database.linkTo ?? database), table: Name });
      if (!table) throw notFound(`Table ${Name} not found.`);
      if (!maySee(lake, identity, tableTarget(table))) throw describeRequired(Name);
      return { Table: wireTable(lake, identity, table) };
    },
  };
}

function findDatabase(lake: Lake, caller: Identity, catalog: string | undefined, name: string): Database {
  const database = lake.objects.database({ catalog: catalog ?? caller.account, database: name });
  if (!database) throw notFound(`Database ${name} not found.`);
  if (!seesDatabase(lake, caller, database)) throw describeRequired(name);
  return database;
}

function seesDatabase(lake: Lake, caller: Identity, { catalog, database }: Database): boolean {
  return maySee(lake, caller, { kind: "database", catalog, database });
}

function describeRequired(name: string): Error {
  return accessDenied(`Insufficient Lake Formation permission(s): Required Describe on ${name}`);
}

function wireDatabase({ catalog, database, linkTo }: Database): object {
  const TargetDatabase = linkTo && { CatalogId: linkTo.catalog, DatabaseName: linkTo.database };
  return { CatalogId: catalog, Name: database, TargetDatabase };
}

function wireTable(lake: Lake, caller: Identity, table: Table): object {
  const { columns = [], partitionKeys = [], linkTo } = table;
  const seesAll = ownerOf(table.catalog) === caller.account && caller.access !== "ordinary";
  const rights = effectiveRights(lake, caller, tableTarget(table));
  const seen = columns.filter((column) => seesAll || rights.some(({ over }) => includes(over, column)));
  const typed = (names: readonly string[]): object[] => names.map((Name) => ({ Name, Type: "string" }));
  return {
    CatalogId: table.catalog,
    DatabaseName: table.database,
    Name: table.table,
    TableType: table.view ? "VIRTUAL_VIEW" : "EXTERNAL_TABLE",
    StorageDescriptor: { Columns: typed(seen) },
    PartitionKeys: typed(partitionKeys),
    TargetTable: linkTo && { CatalogId: linkTo.catalog, DatabaseName: linkTo.database, Name: linkTo.table },
  };
}
