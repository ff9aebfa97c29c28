import pMemoize from "p-memoize";
import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { ApiError, isRefusal, lacksCall } from "../../connect/databricks/errors.ts";
import { allPages, type Page } from "../../connect/databricks/pages.ts";
import { meansAbsent } from "./errors.ts";
import { type Item, LISTINGS, type Listing } from "./listings.ts";
import { typeOf, type WorkspaceObject } from "./model.ts";
import type { Segment } from "./object-types.ts";

export interface Found extends WorkspaceObject {
  /** In the folder tree, its path. Elsewhere several objects may have the same one. */
  readonly name: string;
  readonly creator?: string;
}

export interface Findings {
  readonly objects: readonly Found[];
  /** What could not be listed, as sentences. */
  readonly unseen: readonly string[];
  readonly isRefused?: boolean;
}

interface Status {
  readonly object_id: bigint | string;
  readonly object_type?: string;
  readonly path?: string;
}

export const ROOT: Found = { segment: "directories", id: "0", name: "/" };

const IN_TREE: Readonly<Record<string, Segment>> = {
  DIRECTORY: "directories",
  NOTEBOOK: "notebooks",
  FILE: "files",
  REPO: "repos",
};

/** The objects that the caller can see. Each listing is made once. */
export class Inventory {
  readonly #client: DatabricksClient;
  readonly #listed = new Map<string, Found>();

  /** Of a type outside the folder tree. */
  readonly ofType = pMemoize((segment: Segment) =>
    attempt(`Objects of the type ${typeOf({ segment }).noun}`, () => this.#listType(segment)),
  );
  /** What is directly in a folder or a repo. */
  readonly inside = pMemoize((path: string) =>
    attempt(`The contents of ${path}`, () => this.#listFolder(path)),
  );
  /** Undefined if nothing is there. A denial is thrown. */
  readonly at = pMemoize(async (path: string) => this.#listed.get(path) ?? this.#status(path));

  constructor(client: DatabricksClient) {
    this.#client = client;
  }

  async #listType(segment: Segment): Promise<Found[]> {
    const listing = LISTINGS[segment];
    if (!listing) return [];
    return Promise.all(
      (await this.#pages(listing)).map(async (item) => {
        const id = String(listing.id(item) ?? (await this.#modelId(String(item.name))));
        const creator = item.creator_user_name?.toString();
        return { segment, id, name: String(listing.name(item) || id), creator };
      }),
    );
  }

  async #pages({ path, field, query, numbered }: Listing): Promise<Item[]> {
    const itemsOf = (page: Item): Item[] => (Array.isArray(page[field]) ? page[field] : []);
    if (!numbered) return (await allPages<Item & Page>(this.#client, `/api/${path}`, query)).flatMap(itemsOf);
    const items = new Map<unknown, Item>();
    for (let page = 1; ; page += 1) {
      const before = items.size;
      const reply = await this.#client.get<Item>(`/api/${path}`, { ...query, page });
      for (const item of itemsOf(reply)) items.set(item.id, item);
      if (items.size === before) return [...items.values()];
    }
  }

  async #modelId(name: string): Promise<string> {
    const reply = await this.#client.get<{ readonly registered_model_databricks: { readonly id: string } }>(
      "/api/2.0/mlflow/databricks/registered-models/get",
      { name },
    );
    return reply.registered_model_databricks.id;
  }

  async #listFolder(path: string): Promise<Found[]> {
    const reply = await this.#client.get<{ readonly objects?: readonly Status[] }>(
      "/api/2.0/workspace/list",
      {
        path,
      },
    );
    const objects = (reply.objects ?? []).flatMap((status) => foundFrom(status, path) ?? []);
    for (const object of objects) this.#listed.set(object.name, object);
    return objects;
  }

  async #status(path: string): Promise<Found | undefined> {
    if (path === ROOT.name) return ROOT;
    try {
      return foundFrom(await this.#client.get("/api/2.0/workspace/get-status", { path }), path);
    } catch (error) {
      if (meansAbsent(error)) return undefined;
      throw error;
    }
  }
}

export function isFolder({ segment }: WorkspaceObject): boolean {
  return segment === "directories" || segment === "repos";
}

/** Dashboards, queries and experiments are in the tree too, but under other ids than their permissions have. */
function foundFrom(
  { object_id: id, object_type: kind = "", path }: Status,
  asked: string,
): Found | undefined {
  const segment = IN_TREE[kind];
  return segment && { segment, id: String(id), name: (path ?? asked).replace(/^\/Workspace(?=\/)/, "") };
}

async function attempt(what: string, list: () => Promise<Found[]>): Promise<Findings> {
  try {
    return { objects: await list(), unseen: [] };
  } catch (error) {
    if (!(error instanceof ApiError) || !isRefusal(error)) throw error;
    // A workspace that lacks a product has none of its objects.
    const isNone = error.code === "FEATURE_DISABLED" || lacksCall(error);
    const unseen = isNone ? [] : [`${what} could not be listed. ${error.detail}`];
    return { objects: [], unseen, isRefused: true };
  }
}
