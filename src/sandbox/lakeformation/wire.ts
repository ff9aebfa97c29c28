import * as z from "zod";
import { invalidInput } from "./errors.ts";

const name = z.string().min(1).max(255);
const names = z.array(z.string());
const CatalogId = name.optional();
const tag = z.object({ TagKey: z.string().min(1).max(128), TagValues: names.min(1).max(50) });
const principal = z.object({ DataLakePrincipalIdentifier: name });

export const resource = z
  .object({
    Catalog: z.object({ Id: CatalogId }),
    Database: z.object({ CatalogId, Name: name }),
    Table: z.object({
      CatalogId,
      DatabaseName: name,
      Name: name.optional(),
      TableWildcard: z.object({}).optional(),
    }),
    TableWithColumns: z.object({
      CatalogId,
      DatabaseName: name,
      Name: name,
      ColumnNames: names.optional(),
      ColumnWildcard: z.object({ ExcludedColumnNames: names.optional() }).optional(),
    }),
    DataLocation: z.object({ CatalogId, ResourceArn: z.string() }),
    DataCellsFilter: z.object({ TableCatalogId: CatalogId, DatabaseName: name, TableName: name, Name: name }),
    LFTag: tag.extend({ CatalogId }),
    LFTagPolicy: z.object({
      CatalogId,
      ResourceType: z.enum(["DATABASE", "TABLE"]),
      Expression: z.array(tag).optional(),
      ExpressionName: name.optional(),
    }),
    LFTagExpression: z.object({ CatalogId, Name: name }),
  })
  .partial();

export const change = z.object({
  Principal: principal,
  Resource: resource,
  Permissions: names,
  PermissionsWithGrantOption: names.optional(),
  Condition: z.object({ Expression: z.string().max(3000).optional() }).optional(),
});

export const inCatalog = z.object({ CatalogId });

export const batch = inCatalog.extend({
  Entries: z.array(change.extend({ Id: name, Permissions: names.default([]) })),
});

export const paged = inCatalog.extend({
  MaxResults: z.number().int().min(1).max(1000).optional(),
  NextToken: z.string().optional(),
});

export const listRequest = paged.extend({
  Principal: principal.optional(),
  Resource: resource.optional(),
  ResourceType: z
    .enum([
      "CATALOG",
      "DATABASE",
      "TABLE",
      "DATA_LOCATION",
      "LF_TAG",
      "LF_TAG_POLICY",
      "LF_TAG_POLICY_DATABASE",
      "LF_TAG_POLICY_TABLE",
      "LF_NAMED_TAG_EXPRESSION",
    ])
    .optional(),
  IncludeRelated: z.string().optional(),
});

export type Resource = z.infer<typeof resource>;
export type WireTag = z.infer<typeof tag>;
/** The body of GrantPermissions and RevokePermissions. */
export type Change = z.infer<typeof change>;
export type Paged = z.infer<typeof paged>;
export type ListRequest = z.infer<typeof listRequest>;

export interface Row extends Change {
  readonly PermissionsWithGrantOption: string[];
  readonly AdditionalDetails?: { readonly ResourceShare: readonly string[] };
  readonly LastUpdated?: number;
  readonly LastUpdatedBy?: string;
}

export function parse<Shape extends z.ZodType>(shape: Shape, input: unknown): z.output<Shape> {
  const result = shape.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `Value at '${path.join(".")}' failed to satisfy constraint: ${message}`,
  );
  throw invalidInput(`${problems.length} validation error detected: ${problems.join("; ")}`);
}
