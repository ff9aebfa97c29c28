import { Fault } from "../../engine/fault.ts";
import { ALL, MANAGE, READ_METADATA } from "./privileges.ts";

interface SecurableRules {
  /** The parts of its full name, if it lives in a catalog or is one. */
  readonly parts?: 1 | 2 | 3;
  /** The collections, one of which has its record and so its owner. */
  readonly collections?: readonly string[];
  /** Those that the vendor documents. Without a list, nothing is known of them. */
  readonly privileges?: readonly string[];
}

const words = (text: string): string[] => text.trim().split(/\s+/);
const managed = (text: string): string[] => [ALL, MANAGE, READ_METADATA, ...words(text)];

const IN_SCHEMA = managed(`
  USE_SCHEMA APPLY_TAG CREATE_TABLE CREATE_VOLUME CREATE_FUNCTION CREATE_MODEL CREATE_MATERIALIZED_VIEW
  SELECT MODIFY REFRESH EXECUTE READ_VOLUME WRITE_VOLUME EXTERNAL_USE_SCHEMA`);
const SERVICE = { parts: 3, privileges: managed("APPLY_TAG EXECUTE") } as const;

const TYPES = {
  metastore: {
    privileges: words(`
      CREATE_CATALOG CREATE_CLEAN_ROOM CREATE_CONNECTION CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_METADATA
      CREATE_PROVIDER CREATE_RECIPIENT CREATE_SHARE CREATE_SERVICE_CREDENTIAL CREATE_STORAGE_CREDENTIAL
      MANAGE_ALLOWLIST SET_SHARE_PERMISSION USE_MARKETPLACE_ASSETS USE_PROVIDER USE_RECIPIENT USE_SHARE`),
  },
  catalog: {
    parts: 1,
    collections: ["catalogs"],
    privileges: [...IN_SCHEMA, ...words("USE_CATALOG CREATE_SCHEMA BROWSE")],
  },
  schema: { parts: 2, collections: ["schemas"], privileges: IN_SCHEMA },
  table: { parts: 3, collections: ["tables"], privileges: managed("APPLY_TAG SELECT MODIFY REFRESH") },
  volume: { parts: 3, collections: ["volumes"], privileges: managed("APPLY_TAG READ_VOLUME WRITE_VOLUME") },
  function: {
    parts: 3,
    collections: ["functions", "models"],
    privileges: managed("EXECUTE APPLY_TAG CREATE_MODEL_VERSION"),
  },
  model_service: SERVICE,
  model_provider_service: SERVICE,
  mcp_service: SERVICE,
  external_location: {
    collections: ["external-locations"],
    privileges: managed(`
      BROWSE READ_FILES WRITE_FILES CREATE_EXTERNAL_TABLE CREATE_EXTERNAL_VOLUME CREATE_MANAGED_STORAGE
      CREATE_FOREIGN_SECURABLE EXTERNAL_USE_LOCATION`),
  },
  storage_credential: {
    collections: ["storage-credentials"],
    privileges: managed("CREATE_EXTERNAL_LOCATION CREATE_EXTERNAL_TABLE READ_FILES WRITE_FILES"),
  },
  credential: { collections: ["credentials"], privileges: managed("ACCESS CREATE_CONNECTION") },
  connection: { collections: ["connections"], privileges: managed("USE_CONNECTION CREATE_FOREIGN_CATALOG") },
  share: { collections: ["shares"], privileges: ["SELECT"] },
  recipient: { collections: ["recipients"] },
  pipeline: {},
} as const satisfies Record<string, SecurableRules>;

/** As the API's URLs have it: a view is a `table`, and a registered model a `function`. */
export type SecurableType = keyof typeof TYPES;

export const SECURABLE_TYPES: Readonly<Record<SecurableType, SecurableRules>> = TYPES;

export interface Securable {
  readonly type: SecurableType;
  /** The full name in lower case, as it is stored. */
  readonly name: string;
}

const LONGEST_PART = 255;

export function parseSecurable(type: SecurableType, text: string): Securable {
  const parts = text.trim().toLowerCase().split(".").map(unquoted);
  const problem = problemWith(type, parts);
  if (!problem) return { type, name: parts.join(".") };
  throw new Fault(`${JSON.stringify(text)} cannot be the name of this ${typeName(type)}`, problem, {
    at: ["subject"],
  });
}

function problemWith(type: SecurableType, parts: readonly string[]): string | undefined {
  const expected = SECURABLE_TYPES[type].parts;
  if (expected && parts.length !== expected) {
    return `Write its full name, as ${[...["catalog", "schema"].slice(0, expected - 1), type].join(".")}.`;
  }
  if (parts.includes("")) return "It is empty, or a part of it is.";
  if (parts.some((part) => [...part].length > LONGEST_PART)) {
    return `A name has at most ${LONGEST_PART} characters.`;
  }
  const forbidden = expected ? /[ /\p{Cc}]/u : /[/\p{Cc}]/u;
  const [found] = forbidden.exec(parts.join()) ?? [];
  return found && `Unity Catalog allows no ${JSON.stringify(found)} in it.`;
}

/** Names are often copied from SQL, with its backticks. */
export function unquoted(name: string): string {
  return /^`([^`]*)`$/.exec(name)?.[1] ?? name;
}

export function typeName(type: string): string {
  return type.replaceAll("_", " ");
}

/** The types of what lies directly in a catalog, in a schema, or else in the metastore. */
export function typesIn(container: Securable | undefined): SecurableType[] {
  const depth = container ? SECURABLE_TYPES[container.type].parts : 0;
  return (Object.keys(TYPES) as SecurableType[]).filter(
    (type) => type !== "metastore" && (SECURABLE_TYPES[type].parts ?? 1) - 1 === depth,
  );
}

/** The schema and the catalog whose grants it inherits, innermost first. */
export function containersOf({ type, name }: Securable): Securable[] {
  const { parts = 1 } = SECURABLE_TYPES[type];
  if (parts === 1) return [];
  const container: Securable = {
    type: parts === 3 ? "schema" : "catalog",
    name: name.slice(0, name.lastIndexOf(".")),
  };
  return [container, ...containersOf(container)];
}
