import type { Block, Schema, ValuesOf } from "../../../schema/schema.ts";
import { common } from "../../resource.ts";

const owner = {
  type: "string",
  computed: true,
  identifies: true,
  description: "The owner's account id, or a sub-catalog such as `111122223333:s3tablescatalog/bucket`.",
} as const;
const tagOwner = {
  ...owner,
  description:
    "The tags' owner. By default the caller's account if it has them, or else the one that shares them.",
} as const;
const databaseName = { type: "string", required: true, description: "The database's name." } as const;
const tableName = { type: "string", required: true, description: "The table's name." } as const;
const term = {
  key: { type: "string", required: true, description: "The tag's key." },
  values: { type: "set(string)", required: true, description: "Any of these values, or `*` for all." },
} as const satisfies Schema;

function target<const Members extends Schema>(
  description: string,
  members: Members,
): Block & { readonly nesting: "list"; readonly members: Members } {
  return { nesting: "list", max: 1, identifies: true, description, members };
}

const targets = {
  database: target("A database, or a link to one.", { catalog_id: owner, name: databaseName }),
  table: target("A table, a view or a link, or all tables of a database.", {
    catalog_id: owner,
    database_name: databaseName,
    name: { type: "string", default: "", description: "The table's name." },
    wildcard: { type: "bool", default: false, description: "All tables, in place of `name`." },
  }),
  table_with_columns: target("Columns of a table.", {
    catalog_id: owner,
    database_name: databaseName,
    name: tableName,
    column_names: { type: "set(string)", default: [], description: "Exactly these columns." },
    wildcard: { type: "bool", default: false, description: "All columns, in place of `column_names`." },
    excluded_column_names: { type: "set(string)", default: [], description: "Left out of `wildcard`." },
  }),
  data_location: target("A registered location, or a path under one.", {
    catalog_id: owner,
    arn: { type: "string", required: true, description: "Such as `arn:aws:s3:::bucket/prefix`." },
  }),
  data_cells_filter: target("A filter on a table's rows and columns.", {
    table_catalog_id: { type: "string", required: true, description: owner.description },
    database_name: databaseName,
    table_name: tableName,
    name: { type: "string", required: true, description: "The filter's name." },
  }),
  lf_tag: target("Values of an LF-tag.", { catalog_id: tagOwner, ...term }),
  lf_tag_expression: target("A named LF-tag expression itself.", {
    catalog_id: owner,
    name: { type: "string", required: true, description: "The expression's name." },
  }),
  lf_tag_policy: target("The databases or tables whose tags match.", {
    catalog_id: tagOwner,
    resource_type: {
      type: "string",
      required: true,
      oneOf: ["DATABASE", "TABLE"],
      description: "What is matched.",
    },
    expression: { nesting: "set", members: term, description: "Tags that must all match." },
    expression_name: { type: "string", description: "A named expression, in place of `expression`." },
  }),
} as const satisfies Schema;

export const schema = {
  id: { ...common.id, description: "The import id, or the number that the vendor's provider stored." },
  principal: {
    type: "string",
    required: true,
    identifies: true,
    description: "An ARN, an account id, `<account>:IAMPrincipals` or `IAM_ALLOWED_PRINCIPALS`.",
  },
  permissions: {
    type: "set(string)",
    required: true,
    description: "All that the principal holds on the target.",
  },
  permissions_with_grant_option: {
    type: "set(string)",
    default: [],
    description: "Those of `permissions` that the principal may pass on.",
  },
  catalog_id: {
    type: "string",
    identifies: true,
    description: "The catalog or sub-catalog, for a target that names none. By default the caller's account.",
  },
  catalog_resource: { type: "bool", default: false, identifies: true, description: "The catalog itself." },
  ...targets,
  region: { type: "string", computed: true, identifies: true, description: "By default the provider's." },
  account_id: {
    type: "string",
    computed: true,
    description: "The account that made the grant. Credentials for another account are refused.",
  },
  authoritative: common.authoritative,
  allow_lockout: common.allow_lockout,
} as const satisfies Schema;

export type Permissions = ValuesOf<typeof schema>;
export type TargetBlock = keyof typeof targets;

export const TARGET_BLOCKS = Object.keys(targets) as TargetBlock[];
