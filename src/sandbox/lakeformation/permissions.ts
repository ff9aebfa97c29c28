import type { Catalog } from "./catalog.ts";
import { isEverything } from "./selection.ts";
import type { Scope } from "./target.ts";

export const DATABASE_PERMISSIONS = ["ALL", "ALTER", "CREATE_TABLE", "DESCRIBE", "DROP"];
export const TABLE_PERMISSIONS = ["ALL", "ALTER", "DELETE", "DESCRIBE", "DROP", "INSERT", "SELECT"];

const CATALOG = ["CREATE_CATALOG", "CREATE_DATABASE", "CREATE_LF_TAG", "CREATE_LF_TAG_EXPRESSION"];
const SUB_CATALOG = ["ALL", "ALTER", "CREATE_DATABASE", "DESCRIBE", "DROP", "SUPER_USER"];
const VIEW = ["ALL", "DESCRIBE", "DROP", "SELECT"];
const LINK = ["DESCRIBE", "DROP"];
const TAG_VALUES = ["ASSOCIATE", "DESCRIBE", "GRANT_WITH_LF_TAG_EXPRESSION"];
const LOCATION = ["DATA_LOCATION_ACCESS"];

export const KNOWN_PERMISSIONS = new Set(
  [DATABASE_PERMISSIONS, TABLE_PERMISSIONS, CATALOG, SUB_CATALOG, TAG_VALUES, LOCATION].flat(),
);

export function validPermissions(objects: Catalog, { target, over }: Scope): readonly string[] {
  switch (target.kind) {
    case "catalog":
      return target.catalog.includes(":") ? SUB_CATALOG : CATALOG;
    case "database":
      return objects.database(target)?.linkTo ? LINK : DATABASE_PERMISSIONS;
    case "all-tables":
      return TABLE_PERMISSIONS;
    case "table": {
      const table = objects.table(target);
      if (!isEverything(over)) return ["SELECT"];
      if (table?.linkTo) return LINK;
      return table?.view ? VIEW : TABLE_PERMISSIONS;
    }
    case "filter":
      return ["DESCRIBE", "DROP", "SELECT"];
    case "location":
      return LOCATION;
    case "tag":
      return isEverything(over) ? [...TAG_VALUES, "ALTER", "DROP"] : TAG_VALUES;
    case "expression":
      return ["ALTER", "DESCRIBE", "DROP", "GRANT_WITH_LF_TAG_EXPRESSION"];
    case "policy":
      return target.type === "DATABASE" ? DATABASE_PERMISSIONS : TABLE_PERMISSIONS;
  }
}
