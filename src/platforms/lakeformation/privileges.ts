import { isPolicy, isSubCatalog, type Target } from "./declaration.ts";
import { isEverything, type Selection } from "./selection.ts";

export const ALL = "ALL";

const DATABASE = ["ALTER", "CREATE_TABLE", "DESCRIBE", "DROP"];
const TABLE = ["ALTER", "DELETE", "DESCRIBE", "DROP", "INSERT", "SELECT"];
const CATALOG = ["CREATE_CATALOG", "CREATE_DATABASE", "CREATE_LF_TAG", "CREATE_LF_TAG_EXPRESSION"];
const TAG_VALUES = ["ASSOCIATE", "DESCRIBE", "GRANT_WITH_LF_TAG_EXPRESSION"];

/** What ALL stands for on a target. Empty where there is no such thing to spell out. */
export function underAll(target: Target): readonly string[] {
  const type = isPolicy(target) ? target.type.toLowerCase() : target.kind;
  if (type === "database") return DATABASE;
  return type === "table" || type === "all-tables" ? TABLE : [];
}

/** What can be granted on a target. Views and links take less, which only the service can tell. */
export function validPermissions(target: Target, over: Selection): readonly string[] {
  switch (target.kind) {
    case "catalog":
      // AWS publishes no full list for sub-catalogs.
      return isSubCatalog(target.catalog)
        ? [ALL, "ALTER", ...CATALOG, "DESCRIBE", "DROP", "SUPER_USER"]
        : CATALOG;
    case "filter":
      return ["DESCRIBE", "DROP", "SELECT"];
    case "location":
      return ["DATA_LOCATION_ACCESS"];
    case "tag":
      return over.names.includes("*") ? ["ALTER", "DROP", ...TAG_VALUES] : TAG_VALUES;
    case "expression":
      return ["ALTER", "DESCRIBE", "DROP", "GRANT_WITH_LF_TAG_EXPRESSION"];
    default:
      return isEverything(over) ? [ALL, ...underAll(target)] : ["SELECT"];
  }
}

export function permissionName(text: string): string {
  return text.trim().toUpperCase().replace(/\s+/g, "_");
}
