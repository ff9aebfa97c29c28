import { sortedUnique } from "../../../engine/collections.ts";
import type { Outcome } from "../../../engine/outcome.ts";
import { check } from "../../../platforms/lakeformation/check.ts";
import type { Declaration } from "../../../platforms/lakeformation/declaration.ts";
import { lakeFormation } from "../../../platforms/lakeformation/index.ts";
import { type LakeContext, selectionOf } from "../../../platforms/lakeformation/model.ts";
import { principalName } from "../../../platforms/lakeformation/principals.ts";
import { permissionName } from "../../../platforms/lakeformation/privileges.ts";
import { isNothing } from "../../../platforms/lakeformation/selection.ts";
import { defineResource } from "../../resource.ts";
import { formatId, IMPORT_FORMS, parseId } from "./import-id.ts";
import { type Permissions, schema } from "./schema.ts";
import { blockOf, requestCatalogOf, scopeOf } from "./target.ts";

/** The region, the account and the target's owner, where the block leaves them out. */
function whereabouts(values: Permissions, { claim, context }: Outcome<LakeContext>): Partial<Permissions> {
  const site = { region: context.region, account_id: context.account };
  const block = blockOf(values);
  if (!block || block === "data_cells_filter") return site;
  const [, owner = context.account] = (claim.wants[0] ?? claim.owns[0])?.on?.path ?? [];
  return {
    ...site,
    [block]: values[block].map((each) => ({ ...each, catalog_id: each.catalog_id ?? owner })),
  };
}

export const permissions = defineResource({
  description: "The Lake Formation permissions of one principal on one target.",
  platform: lakeFormation,
  schema,
  movesInPlace: true,

  declare(values): Declaration {
    const declared = {
      principal: principalName(values.principal),
      ...scopeOf(values),
      permissions: sortedUnique(values.permissions.map(permissionName)),
      options: sortedUnique(values.permissions_with_grant_option.map(permissionName)),
      authoritative: values.authoritative !== false,
      region: values.region,
      catalog: requestCatalogOf(values),
      account: values.account_id,
      recorded: values.id !== null,
    };
    // A state says what was found, which may be what no configuration could ask for.
    if (!declared.recorded) check(declared);
    return declared;
  },

  observe(values, { held }) {
    const names = (option: boolean): string[] =>
      sortedUnique(held.filter((fact) => fact.option === option).map(({ name }) => name));
    const found = { permissions: names(false), permissions_with_grant_option: names(true) };
    const over = selectionOf(held.filter(({ option }) => !option));
    if (isNothing(over)) return found;
    const columns = {
      wildcard: over.except,
      column_names: over.except ? [] : over.names,
      excluded_column_names: over.except ? over.names : [],
    };
    return {
      ...found,
      table_with_columns: values.table_with_columns.map((block) => ({ ...block, ...columns })),
    };
  },

  id: formatId,
  computed: whereabouts,
  // A tag that cannot be found yet may be created by this run, or shared before the apply.
  predict: (values, preview) => (preview.claim.obstacle ? {} : whereabouts(values, preview)),

  // The values come with their defaults, so this stores an empty set where the vendor stored null.
  upgrade: ({ permissions_with_grant_option, table_with_columns }) => ({
    permissions_with_grant_option,
    table_with_columns,
  }),

  // Where the vendor's refresh finds no row of its own among those listed, it keeps the id and clears the target.
  isVoid: (values) => !values.catalog_resource && !blockOf(values),

  importing: { forms: IMPORT_FORMS, parse: parseId, format: formatId },

  pointers: (values) => ({
    subject: "principal",
    grantee: "principal",
    grants: "permissions",
    options: "permissions_with_grant_option",
    object: blockOf(values) ?? "catalog_resource",
  }),
});
