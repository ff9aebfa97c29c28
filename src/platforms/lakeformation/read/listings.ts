import {
  type DataLakeResourceType,
  ListPermissionsCommand,
  type ListPermissionsRequest,
  type ListPermissionsResponse,
} from "@aws-sdk/client-lakeformation";
import { getOrCreate } from "../../../engine/collections.ts";
import { type Client, pages, Refusal } from "../client.ts";
import { type Grant, isPolicy, type Target } from "../declaration.ts";
import { targetRef } from "../model.ts";
import { EVERYTHING, type Selection } from "../selection.ts";
import { grantOf, resourceOf } from "../wire.ts";

/** One account's permissions in one region. */
export interface Lake {
  readonly client: Client;
  readonly region: string;
  readonly account: string;
  /** The top-level `CatalogId` of requests, where it is not the caller's. */
  readonly catalog?: string;
}

/** Never with a principal: that asks for effective permissions, which both add to stored ones and hide some. */
export type Query = Pick<ListPermissionsRequest, "ResourceType" | "Resource">;

/** Rows by their target's key, or `CONDITIONAL`, and then by principal. */
export type Listing = ReadonlyMap<string, ReadonlyMap<string, readonly Grant[]>>;

export const CONDITIONAL = "conditional";
export const UNFILTERED: Query = {};

const TYPES: Partial<Record<Target["kind"], DataLakeResourceType>> = {
  catalog: "CATALOG",
  database: "DATABASE",
  table: "TABLE",
  "all-tables": "TABLE",
  location: "DATA_LOCATION",
  tag: "LF_TAG",
  expression: "LF_NAMED_TAG_EXPRESSION",
};

/** Cell filters have no type, so for them this is the unfiltered listing. */
export function byType(target: Target): Query {
  return { ResourceType: isPolicy(target) ? `LF_TAG_POLICY_${target.type}` : TYPES[target.kind] };
}

/** Columns are refused as a filter, and their rows come with the table's. */
export function byResource({ target, over }: { readonly target: Target; readonly over: Selection }): Query {
  return { Resource: resourceOf(target, target.kind === "table" ? EVERYTHING : over) };
}

/** Over a network, sending and parsing this many rows costs about as much as one more request. */
const ROWS_PER_REQUEST = 500;

/** The stored grants as of one moment. Each listing is fetched once, however many ask for it. */
export class Listings {
  readonly #lake: Lake;
  readonly #costs: Map<string, number>;
  readonly #fetched = new Map<string, Promise<Listing | Refusal | undefined>>();
  readonly #spared = new Map<string, Set<string>>();

  /** `costs` outlives this: it has the least that each listing is known to cost, in requests. */
  constructor(lake: Lake, costs: Map<string, number>) {
    this.#lake = lake;
    this.#costs = costs;
  }

  async whole(query: Query): Promise<Listing | Refusal> {
    const key = JSON.stringify(query);
    const listing = await getOrCreate(this.#fetched, key, () => this.#fetch(query, Number.POSITIVE_INFINITY));
    return listing ?? this.whole(query);
  }

  /**
   * A listing that would spare some narrower ones, if it is the better buy. It is given up once it has
   * cost as much as all that it could have spared, so a crowded account is never read for a few grants.
   */
  ifCheaper(query: Query, narrower: readonly Query[]): Promise<Listing | undefined> {
    const spared = getOrCreate(this.#spared, JSON.stringify(query), () => new Set());
    for (const each of narrower) spared.add(JSON.stringify(each));
    return this.within(query, spared.size);
  }

  /** A listing, unless it is refused or costs more than `budget` requests. */
  async within(query: Query, budget: number): Promise<Listing | undefined> {
    const key = JSON.stringify(query);
    if (!this.#fetched.has(key) && budget > (this.#costs.get(key) ?? 1)) {
      this.#fetched.set(key, this.#fetch(query, budget));
    }
    const listing = await this.#fetched.get(key);
    return listing instanceof Refusal ? undefined : listing;
  }

  async #fetch(query: Query, budget: number): Promise<Listing | Refusal | undefined> {
    const key = JSON.stringify(query);
    const { region, account } = this.#lake;
    const listing = new Map<string, Map<string, Grant[]>>();
    let cost = 0;
    try {
      for await (const page of pages((NextToken) => this.#page({ ...query, NextToken }))) {
        if (page instanceof Refusal) return page;
        const rows = page.PrincipalResourcePermissions ?? [];
        for (const grant of rows.flatMap((row) => grantOf(row, account) ?? [])) {
          const shelf = grant.condition ? CONDITIONAL : targetRef(region, grant.target).key;
          const holders = getOrCreate(listing, shelf, () => new Map());
          getOrCreate(holders, grant.principal, (): Grant[] => []).push(grant);
        }
        cost += 1 + rows.length / ROWS_PER_REQUEST;
        if (page.NextToken && cost >= budget) {
          // Doubling keeps all the attempts together cheaper than the last.
          this.#costs.set(key, 2 * cost);
          this.#fetched.delete(key);
          return undefined;
        }
      }
    } catch (error) {
      this.#fetched.delete(key);
      throw error;
    }
    if (!query.Resource) this.#costs.set(key, cost);
    return listing;
  }

  #page(request: ListPermissionsRequest): Promise<ListPermissionsResponse | Refusal> {
    const { client, catalog: CatalogId } = this.#lake;
    const command = (): ListPermissionsCommand =>
      new ListPermissionsCommand({ ...request, CatalogId, MaxResults: 1000 });
    // The unfiltered listing is the way round any other.
    const ask = request.ResourceType || request.Resource ? "askOptional" : "ask";
    return client[ask]((sdk, options) => sdk.send(command(), options));
  }
}
