import type { DatabricksClient, Query } from "../../connect/databricks/client.ts";
import { ApiError } from "../../connect/databricks/errors.ts";
import { FactSet } from "../../engine/fact-set.ts";
import { Fault } from "../../engine/fault.ts";
import { type Fact, fact } from "../../engine/model.ts";
import { isRefusal } from "./errors.ts";
import { deletedPrincipal, type Ownership, principalRef, securableRef, spellingOf } from "./model.ts";
import { canonicalPrivilege } from "./privileges.ts";
import { SECURABLE_TYPES, type Securable } from "./securables.ts";
import type { GrantChange } from "./steps.ts";

const BASE = "/api/2.1/unity-catalog";

/** An empty list is `{}`. */
interface GrantsPage<Privilege = string> {
  readonly privilege_assignments?: readonly {
    readonly principal?: string;
    readonly principal_id?: bigint | string;
    readonly privileges?: readonly Privilege[];
  }[];
  readonly next_page_token?: string;
}

interface EffectivePrivilege {
  readonly privilege: string;
  readonly inherited_from_type?: string;
}

function grantsPath({ type, name }: Securable, listing = "permissions"): string {
  const encoded = encodeURIComponent(name);
  return type === "share" ? `${BASE}/shares/${encoded}/${listing}` : `${BASE}/${listing}/${type}/${encoded}`;
}

export async function listGrants(client: DatabricksClient, securable: Securable): Promise<FactSet> {
  const query = securable.type === "share" ? {} : { include_deleted_principals: true };
  const pages = await allPages<string>(client, grantsPath(securable), query);
  return new FactSet(pages.flatMap((page) => factsIn(page, securable, (name) => name)));
}

/** What the containers grant, as facts on the securable. Its manager sees these even if not the containers' lists. */
export async function listInherited(client: DatabricksClient, securable: Securable): Promise<FactSet> {
  const pages = await allPages<EffectivePrivilege>(client, grantsPath(securable, "effective-permissions"));
  return new FactSet(
    pages.flatMap((page) =>
      factsIn(page, securable, (each) => (each.inherited_from_type ? each.privilege : [])),
    ),
  );
}

/** A page can be empty and still not be the last. */
async function allPages<Privilege>(
  client: DatabricksClient,
  path: string,
  query: Query = {},
): Promise<GrantsPage<Privilege>[]> {
  const pages: GrantsPage<Privilege>[] = [];
  const tokens = new Set<string>();
  for (let token: string | undefined; ; ) {
    const page: GrantsPage<Privilege> = await client.get(path, {
      max_results: 0,
      ...query,
      page_token: token,
    });
    pages.push(page);
    token = page.next_page_token;
    if (!token) return pages;
    if (tokens.has(token)) throw new Fault(`The pages of ${path} never end`, "One came twice. Run it again.");
    tokens.add(token);
  }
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
  return page.next_page_token ? undefined : new FactSet(factsIn(page, securable, (name) => name));
}

function onWire({ to, add, remove }: GrantChange): object {
  return {
    ...(to.kind === "deleted" ? { principal_id: BigInt(to.path.join()) } : { principal: spellingOf(to) }),
    ...(add.length > 0 && { add }),
    ...(remove.length > 0 && { remove }),
  };
}

function factsIn<Privilege>(
  page: GrantsPage<Privilege>,
  securable: Securable,
  nameOf: (privilege: Privilege) => string | [],
): Fact[] {
  const on = securableRef(securable);
  return (page.privilege_assignments ?? []).flatMap(({ principal, principal_id: id, privileges }) => {
    const name = principal || (id && deletedPrincipal(id));
    if (!name) return [];
    const to = principalRef(name, securable.type);
    return (privileges ?? []).flatMap(nameOf).map((privilege) => fact(on, to, canonicalPrivilege(privilege)));
  });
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

interface GroupList {
  readonly Resources?: readonly {
    readonly displayName?: string;
    readonly meta?: { readonly resourceType?: string };
  }[];
}

/** The groups that the workspace has for itself, on the first page of its groups. Only its admins are told. */
export async function listLocalGroups(client: DatabricksClient): Promise<string[]> {
  const query = { attributes: "displayName,meta", count: 10_000 };
  const { Resources = [] } = await client.get<GroupList>("/api/2.0/preview/scim/v2/Groups", query);
  return Resources.filter(({ meta }) => meta?.resourceType === "WorkspaceGroup").flatMap(
    ({ displayName }) => displayName ?? [],
  );
}

export async function isAccountGroup(client: DatabricksClient, name: string): Promise<boolean> {
  const query = { attributes: "displayName", filter: `displayName eq ${JSON.stringify(name)}` };
  const { Resources = [] } = await client.get<GroupList>("/api/2.0/account/scim/v2/Groups", query);
  return Resources.some(({ displayName }) => displayName === name);
}
