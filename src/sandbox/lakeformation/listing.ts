import { isNarrower, mayList, maySee } from "./authority.ts";
import { effectiveRows } from "./effective.ts";
import { absentOrForbidden, invalidInput } from "./errors.ts";
import type { Holding } from "./holdings.ts";
import { type Identity, isOutside } from "./identities.ts";
import { index, type Section } from "./indexes.ts";
import type { Lake } from "./lake.ts";
import { listSource, pageOf, type Source } from "./paging.ts";
import { resolve } from "./resolve.ts";
import { listedRows } from "./rows.ts";
import { EVERYTHING, overlaps, type Selection } from "./selection.ts";
import { type Scope, type Target, widerThan } from "./target.ts";
import { type ListRequest, listRequest, parse, type Resource, type Row } from "./wire.ts";
import { accountNamed } from "./write-api.ts";

type Phases = readonly (readonly Section[])[];

const UNFILTERED: Phases = [
  ["catalog"],
  ["database", "table", "filter", "location", "tag", "expression", "DATABASE policy", "TABLE policy"],
  ["shared tag"],
];

const BY_TYPE: Record<NonNullable<ListRequest["ResourceType"]>, Phases> = {
  CATALOG: [["catalog"]],
  // The first page of databases has been seen to come back empty.
  DATABASE: [[], ["database"]],
  TABLE: [["table"]],
  DATA_LOCATION: [["location"]],
  LF_TAG: [["tag"], ["shared tag"]],
  LF_TAG_POLICY: [["DATABASE policy"], ["TABLE policy"]],
  LF_TAG_POLICY_DATABASE: [["DATABASE policy"]],
  LF_TAG_POLICY_TABLE: [["TABLE policy"]],
  LF_NAMED_TAG_EXPRESSION: [["expression"]],
};

/** ListPermissions. With a Principal it works out effective permissions; without, it reads stored grants. */
export function listPermissions(lake: Lake, caller: Identity, input: unknown): object {
  const request = parse(listRequest, input);
  lake.holdings.publish(lake.now());
  const { items, NextToken } = pageOf(lake, request, sourcesFor(lake, caller, request));
  return { PrincipalResourcePermissions: items, NextToken };
}

function sourcesFor(lake: Lake, caller: Identity, request: ListRequest): Source<Row>[] {
  const { Principal, Resource, ResourceType } = request;
  const related = request.IncludeRelated?.toUpperCase() === "TRUE";
  if (Principal && !Resource) throw invalidInput("Resource is mandatory if Principal is set in the input.");
  if (Principal && related) throw invalidInput("Principal cannot be set along with IncludeRelated.");
  if (accountNamed(caller, request.CatalogId) !== caller.account) {
    if (lake.switches.get("foreignCatalogListing") === "refused") throw absentOrForbidden();
    return [];
  }
  if (!Resource) return bySection(lake, caller, ResourceType);

  const scope = resolveFilter(lake, caller, Resource);
  if (Principal) {
    const rows = effectiveRows(lake, caller, Principal.DataLakePrincipalIdentifier, scope);
    return [listSource(rows, (row) => [row])];
  }
  const { target, over } = scope;
  const showsNarrower = listsNarrower(lake, "narrowerByResource");
  return [target, ...widerThan(target), ...(related ? filtersOn(lake, target) : [])].map((on) =>
    stored(lake, caller, index.on(on), showsNarrower, over),
  );
}

function resolveFilter(lake: Lake, caller: Identity, resource: Resource): Scope {
  if (resource.TableWithColumns) throw invalidInput("TableWithColumns is not supported as a filter.");
  const table = resource.Table;
  const database = table && { catalog: table.CatalogId ?? caller.account, database: table.DatabaseName };
  if (database && lake.objects.database(database)?.linkTo) {
    throw invalidInput("Database cannot be a link for this operation when called on a table.");
  }
  const scope = resolve(lake, caller.account, resource);
  if (!maySee(lake, caller, scope.target)) throw absentOrForbidden();
  return scope;
}

function filtersOn(lake: Lake, target: Target): Target[] {
  if (target.kind !== "table") return [];
  const filters = lake.objects.filters.list([target.catalog, target.database, target.table]);
  return filters.map(({ name }) => ({ ...target, kind: "filter", name }));
}

function bySection(lake: Lake, caller: Identity, type: ListRequest["ResourceType"]): Source<Row>[] {
  const databaseOnly = type === "LF_TAG_POLICY" && lake.switches.get("policyType") === "database-only";
  const phases = type ? BY_TYPE[databaseOnly ? "LF_TAG_POLICY_DATABASE" : type] : UNFILTERED;
  const showsNarrower = listsNarrower(lake, type ? "narrowerByType" : "narrowerUnfiltered");
  return phases.flatMap((sections, at) => [
    ...(at > 0 ? [{ endsPhase: true, from: () => [] }] : []),
    ...sections.map((section) => stored(lake, caller, index.listed(caller.account, section), showsNarrower)),
  ]);
}

function listsNarrower(
  lake: Lake,
  by: "narrowerUnfiltered" | "narrowerByType" | "narrowerByResource",
): boolean {
  const onlyIn = lake.switches.get("narrowerOnlyIn");
  return onlyIn === "off" ? lake.switches.get(by) : onlyIn === "resource" && by === "narrowerByResource";
}

function stored(
  lake: Lake,
  caller: Identity,
  indexName: string,
  showsNarrower: boolean,
  over: Selection = EVERYTHING,
): Source<Row> {
  return {
    *from(serial) {
      for (const holding of lake.holdings.from(indexName, serial)) {
        const shown = mayList(lake, caller, holding) && (showsNarrower || !isNarrower(lake, holding));
        yield { serial: holding.serial, rows: shown ? storedRows(lake, holding, over) : [] };
      }
    },
  };
}

function storedRows(lake: Lake, holding: Holding, over: Selection): Row[] {
  const { principal, target, grantedIn, listed, updated, serial } = holding;
  const asConsumer = lake.switches.get("narrowerCatalogId") === "consumer" && isNarrower(lake, holding);
  const slot = asConsumer ? { ...holding, target: { ...target, catalog: grantedIn } } : holding;
  const share = `arn:aws:ram:us-east-1:${grantedIn}:resource-share/sandbox-${serial}`;
  const extras = {
    ...(isOutside(grantedIn, principal) && { AdditionalDetails: { ResourceShare: [share] } }),
    ...(lake.switches.get("lastUpdated") && { LastUpdated: updated.at / 1000, LastUpdatedBy: updated.by }),
  };
  const rights = listed.filter((right) => overlaps(right.over, over));
  return listedRows(lake, slot, rights).map((row) => ({ ...row, ...extras }));
}
