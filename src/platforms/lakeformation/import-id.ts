import type { Grant, Target } from "./declaration.ts";
import { isEverything, type Selection } from "./selection.ts";

/** The kinds under the names of the vendor's blocks. */
const BLOCKS: Record<Target["kind"], string> = {
  catalog: "catalog",
  database: "database",
  "all-tables": "table",
  table: "table",
  filter: "data_cells_filter",
  location: "data_location",
  tag: "lf_tag",
  expression: "lf_tag_expression",
  policy: "lf_tag_policy",
  "named-policy": "lf_tag_policy",
};

/** Only what would be taken for a separator, or trimmed, is escaped, so that an id can be typed. */
function encode(name: string): string {
  return name.replace(/[%|,]| $/g, encodeURIComponent);
}

export function decode(text: string): string {
  return text.replace(/%(25|7C|2C|20)/gi, decodeURIComponent);
}

/** The id by which Terraform imports what a principal holds on a target. */
export function grantId(
  { principal, target, over }: Pick<Grant, "principal" | "target" | "over">,
  region: string | null,
  byColumns: boolean = target.kind === "table" && !isEverything(over),
): string {
  const block = byColumns ? "table_with_columns" : BLOCKS[target.kind];
  const kind = [block, target.catalog ?? "", region ?? ""].join("@").replace(/@+$/, "");
  const parts = [[principal], [kind], ...partsOf(target, over)];
  return parts.map((names) => names.map(encode).join(",")).join("|");
}

function partsOf(target: Target, over: Selection): (readonly string[])[] {
  switch (target.kind) {
    case "catalog":
      return [];
    case "database":
      return [[target.database]];
    case "all-tables":
      return [[target.database], ["*"]];
    case "table":
      return [[target.database], [target.table]];
    case "filter":
      return [[target.database], [target.table], [target.name]];
    case "location":
      return [[target.arn]];
    case "tag":
      return [[target.key], over.names];
    case "expression":
      return [[target.name]];
    case "named-policy":
      return [[target.type], [target.name]];
    case "policy":
      return [[target.type], ...target.terms.flatMap(({ key, values }) => [[key], values.toSorted()])];
  }
}
