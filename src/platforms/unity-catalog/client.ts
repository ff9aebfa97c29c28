import type { DatabricksClient, Query } from "../../connect/databricks/client.ts";
import { ApiError, isRefusal } from "../../connect/databricks/errors.ts";
import { allPages, type Page } from "../../connect/databricks/pages.ts";
import { FactSet } from "../../engine/fact-set.ts";
import type { Ref } from "../../engine/model.ts";
import { isAboutPrincipal } from "./errors.ts";
import { type Ownership, principalRef, securableRef } from "./model.ts";
import { containersOf, SECURABLE_TYPES, type Securable, type SecurableType } from "./securables.ts";
import type { GrantChange } from "./steps.ts";
import { direct, type EffectivePrivilege, factsIn, type GrantsPage, onWire, type Source } from "./wire.ts";

const BASE = "/api/2.1/unity-catalog";

/** The server chooses the size. Calls with no pages are to be withdrawn. */
const PAGED = { max_results: 0 };

function grantsPath({ type, name }: Securable, listing = "permissions"): string {
  const encoded = encodeURIComponent(name);
  return type === "share" ? `${BASE}/shares/${encoded}/${listing}` : `${BASE}/${listing}/${type}/${encoded}`;
}

export async function listGrants(client: DatabricksClient, securable: Securable): Promise<FactSet> {
  const query = securable.type === "share" ? PAGED : { ...PAGED, include_deleted_principals: true };
  const pages = await allPages<GrantsPage>(client, grantsPath(securable), query);
  return new FactSet(pages.flatMap((page) => factsIn(page, securable, direct(securable))));
}

/** What the containers grant, as facts on them. A securable's manager sees these even if not the containers' lists. */
export async function listInherited(client: DatabricksClient, securable: Securable): Promise<FactSet> {
  const path = grantsPath(securable, "effective-permissions");
  const pages = await allPages<GrantsPage<EffectivePrivilege>>(client, path, PAGED);
  const sourceOf = ({ privilege, inherited_from_type: from }: EffectivePrivilege): Source[] =>
    containersOf(securable)
      .filter(({ type }) => type === from?.toLowerCase())
      .map((container) => [securableRef(container), privilege]);
  return new FactSet(pages.flatMap((page) => factsIn(page, securable, sourceOf)));
}

/** Returns the resulting grants, less those of deleted principals, unless the reply has only some of them. */
export async function patchGrants(
  client: DatabricksClient,
  securable: Securable,
  changes: readonly GrantChange[],
): Promise<FactSet | undefined> {
  const page = await client.write<GrantsPage>("PATCH", grantsPath(securable), {
    changes: changes.map(onWire),
  });
  return page.next_page_token ? undefined : new FactSet(factsIn(page, securable, direct(securable)));
}

/** Whether the server says that it does not know a principal. Asked about its grants, it does so without a write. */
export async function isUnknown(
  client: DatabricksClient,
  principal: string,
  on: Securable,
): Promise<boolean> {
  try {
    await client.get(grantsPath(on), { ...PAGED, principal });
    return false;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return error instanceof ApiError && isAboutPrincipal(error);
  }
}

export interface Listed extends Securable {
  readonly owner?: Ref;
}

type RecordsPage = Page & Readonly<Record<string, readonly { name?: string; owner?: string }[] | undefined>>;

const LISTING_QUERIES: Readonly<Record<string, Query>> = {
  tables: { omit_columns: true, omit_properties: true },
  // Storage credentials would come too, and they have a collection of their own.
  credentials: { purpose: "SERVICE" },
};

/** The securables of one type, in a catalog or a schema or else in the metastore, that the caller may see. */
export async function listSecurables(
  client: DatabricksClient,
  type: SecurableType,
  container: Securable | undefined,
): Promise<Listed[]> {
  const path = container?.name.split(".") ?? [];
  const [catalog_name, schema_name] = path;
  const lists = (SECURABLE_TYPES[type].collections ?? []).map(async (collection) => {
    const query = { ...PAGED, catalog_name, schema_name, ...LISTING_QUERIES[collection] };
    const pages = await allPages<RecordsPage>(client, `${BASE}/${collection}`, query);
    const field = collection === "models" ? "registered_models" : collection.replaceAll("-", "_");
    return pages.flatMap((page) => page[field] ?? []);
  });
  return (await Promise.all(lists)).flat().map(({ name = "", owner }) => ({
    type,
    name: [...path, name.toLowerCase()].join("."),
    owner: owner ? principalRef(owner) : undefined,
  }));
}

export async function findOwner(client: DatabricksClient, { type, name }: Securable): Promise<Ownership> {
  const { collections = [] } = SECURABLE_TYPES[type];
  const records = collections.map((collection) => `${collection}/${encodeURIComponent(name)}`);
  for (const record of type === "metastore" ? ["metastore_summary"] : records) {
    try {
      const { owner } = await client.get<{ owner?: string }>(`${BASE}/${record}`);
      if (owner) return principalRef(owner);
    } catch (error) {
      if (error instanceof ApiError && error.status === 403) return "hidden";
      if (!isRefusal(error)) throw error;
    }
  }
  return "unknown";
}

export async function findMetastore(client: DatabricksClient): Promise<Securable> {
  const { metastore_id = "" } = await client.get<{ metastore_id?: string }>(
    `${BASE}/current-metastore-assignment`,
  );
  return { type: "metastore", name: metastore_id.toLowerCase() };
}
