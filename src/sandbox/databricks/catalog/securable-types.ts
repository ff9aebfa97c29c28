export const ALL = "ALL_PRIVILEGES";

/** What ALL_PRIVILEGES neither gives nor takes with it. */
export const BEYOND_ALL: ReadonlySet<string> = new Set([
  "MANAGE",
  "READ_METADATA",
  "EXTERNAL_USE_SCHEMA",
  "EXTERNAL_USE_LOCATION",
]);

export interface SecurableType {
  /** The type of its container. */
  readonly within?: "metastore" | "catalog" | "schema";
  /** Without a list, any privilege is accepted. */
  readonly privileges?: readonly string[];
  /** Its type in URLs, where that is another type's: a view is a `table`. */
  readonly addressedAs?: "table" | "function";
  /** The collection that lists it, after `/api/`, and the field of the reply. */
  readonly listing?: readonly [path: string, field: string];
}

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** The privileges of a type that also has ALL_PRIVILEGES and MANAGE. */
function managed(text: string): string[] {
  return [ALL, "MANAGE", ...words(text)];
}

function listed(collection: string, field = collection.replaceAll("-", "_")): SecurableType["listing"] {
  return [`2.1/unity-catalog/${collection}`, field];
}

const SCHEMA = managed(`
  USE_SCHEMA APPLY_TAG CREATE_TABLE CREATE_VOLUME CREATE_FUNCTION CREATE_MODEL CREATE_MATERIALIZED_VIEW
  SELECT MODIFY REFRESH EXECUTE READ_VOLUME WRITE_VOLUME EXTERNAL_USE_SCHEMA READ_METADATA`);
const SERVICE = managed("APPLY_TAG EXECUTE READ_METADATA");
const VIEW = { within: "schema", addressedAs: "table", privileges: managed("APPLY_TAG SELECT") } as const;

const TYPES = {
  metastore: {
    listing: listed("metastores"),
    privileges: words(`
      CREATE_CATALOG CREATE_CLEAN_ROOM CREATE_CONNECTION CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_METADATA
      CREATE_PROVIDER CREATE_RECIPIENT CREATE_SHARE CREATE_SERVICE_CREDENTIAL CREATE_STORAGE_CREDENTIAL
      MANAGE_ALLOWLIST SET_SHARE_PERMISSION USE_MARKETPLACE_ASSETS USE_PROVIDER USE_RECIPIENT USE_SHARE`),
  },
  catalog: {
    within: "metastore",
    listing: listed("catalogs"),
    privileges: [...SCHEMA, ...words("USE_CATALOG CREATE_SCHEMA BROWSE")],
  },
  schema: { within: "catalog", listing: listed("schemas"), privileges: SCHEMA },
  table: { within: "schema", listing: listed("tables"), privileges: managed("APPLY_TAG SELECT MODIFY") },
  view: VIEW,
  foreign_table: VIEW,
  materialized_view: { ...VIEW, privileges: managed("APPLY_TAG SELECT REFRESH") },
  volume: {
    within: "schema",
    listing: listed("volumes"),
    privileges: managed("APPLY_TAG READ_VOLUME WRITE_VOLUME"),
  },
  function: { within: "schema", listing: listed("functions"), privileges: managed("EXECUTE") },
  model: {
    within: "schema",
    addressedAs: "function",
    listing: listed("models", "registered_models"),
    privileges: managed("EXECUTE APPLY_TAG CREATE_MODEL_VERSION"),
  },
  model_service: { within: "schema", privileges: SERVICE },
  model_provider_service: { within: "schema", privileges: SERVICE },
  mcp_service: { within: "schema", privileges: SERVICE },
  secret: { within: "schema" },
  external_location: {
    within: "metastore",
    listing: listed("external-locations"),
    privileges: managed(`
      BROWSE READ_FILES WRITE_FILES CREATE_EXTERNAL_TABLE CREATE_EXTERNAL_VOLUME CREATE_MANAGED_STORAGE
      CREATE_FOREIGN_SECURABLE EXTERNAL_USE_LOCATION`),
  },
  storage_credential: {
    within: "metastore",
    listing: listed("storage-credentials"),
    privileges: managed("CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_TABLE READ_FILES WRITE_FILES"),
  },
  credential: {
    within: "metastore",
    listing: listed("credentials"),
    privileges: managed("ACCESS CREATE_CONNECTION"),
  },
  connection: {
    within: "metastore",
    listing: listed("connections"),
    privileges: managed("USE_CONNECTION CREATE_FOREIGN_CATALOG"),
  },
  share: { within: "metastore", listing: listed("shares"), privileges: ["SELECT"] },
  recipient: { within: "metastore", listing: listed("recipients") },
  provider: { within: "metastore", listing: listed("providers") },
  pipeline: { within: "metastore" },
  clean_room: { within: "metastore", listing: ["2.0/clean-rooms", "clean_rooms"] },
  external_metadata: {
    within: "metastore",
    listing: ["2.0/lineage-tracking/external-metadata", "external_metadata"],
  },
} satisfies Record<string, SecurableType>;

export type SecurableKind = keyof typeof TYPES;

export const securableTypes: Readonly<Record<SecurableKind, SecurableType>> = TYPES;
export const securableKinds = Object.keys(TYPES) as SecurableKind[];

export function urlType(kind: SecurableKind): SecurableKind {
  return securableTypes[kind].addressedAs ?? kind;
}

/** As error messages name a type: `External Location`. */
export function title(kind: SecurableKind): string {
  return urlType(kind)
    .replaceAll("_", " ")
    .replaceAll(/\b\w/g, (letter) => letter.toUpperCase());
}

export function nameParts(kind: SecurableKind): number {
  const { within } = securableTypes[kind];
  return within === "catalog" || within === "schema" ? nameParts(within) + 1 : 1;
}
