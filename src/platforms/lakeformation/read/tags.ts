import { GetLFTagCommand, ListLFTagsCommand } from "@aws-sdk/client-lakeformation";
import { getOrCreate, sortedUnique } from "../../../engine/collections.ts";
import { bulleted, Fault } from "../../../engine/fault.ts";
import { type Client, pages, Refusal } from "../client.ts";
import { type Lake, Listings } from "./listings.ts";

interface Tag {
  readonly key: string;
  readonly owner: string;
}

/** Finds out whose LF-tags a declaration means. Only a tag that was found is remembered: a run may create one. */
export class TagOwners {
  readonly #lake: Lake;
  readonly #owners = new Map<string, Promise<string[]>>();

  constructor(lake: Lake) {
    this.#lake = lake;
  }

  /** The one account that has all of these keys. A local tag goes before any that is shared. */
  async of(keys: readonly string[]): Promise<string | Fault> {
    const owners = await Promise.all(keys.map((key) => this.#ownersOf(key)));
    const [owner, ...others] = (owners[0] ?? []).filter((each) =>
      owners.every((list) => list.includes(each)),
    );
    if (owner && others.length === 0) return owner;
    const found = bulleted(keys.map((key, index) => `${key}: ${owners[index]?.join(", ") || "no account"}`));
    if (owners.some((list) => list.length === 0)) {
      return new Fault(
        "An LF-tag cannot be found",
        `Create it in ${this.#lake.account}, or have its owner share it with DESCRIBE. The operator sees these owners:${found}`,
        { kind: "missing-object", at: ["object"] },
      );
    }
    return new Fault("The LF-tags have no single owner", `Set catalog_id to the one that is meant:${found}`, {
      at: ["object"],
    });
  }

  async #ownersOf(key: string): Promise<string[]> {
    const owners = await getOrCreate(this.#owners, key.toLowerCase(), () => this.#lookUp(key));
    if (owners.length === 0) this.#owners.delete(key.toLowerCase());
    return owners;
  }

  async #lookUp(TagKey: string): Promise<string[]> {
    const { client, account } = this.#lake;
    const local = await client.askOptional((sdk, options) =>
      sdk.send(new GetLFTagCommand({ TagKey }), options),
    );
    if (!(local instanceof Refusal)) return [local.CatalogId ?? account];
    const ownersAmong = (tags: readonly Tag[]): string[] =>
      sortedUnique(
        tags.flatMap(({ key, owner }) => (key.toLowerCase() === TagKey.toLowerCase() ? owner : [])),
      );
    const visible = await visibleTags(client, account);
    const listed = ownersAmong(visible instanceof Refusal ? [] : visible);
    if (listed.length > 0) return listed.includes(account) ? [account] : listed;
    // Grants name shared tags but need not name local ones, so they count only where no local one exists.
    return local.name === "EntityNotFoundException" ? ownersAmong(await this.#listGranted()) : [account];
  }

  async #listGranted(): Promise<Tag[]> {
    const listing = await new Listings(this.#lake, new Map()).whole({ ResourceType: "LF_TAG" });
    if (listing instanceof Refusal) return [];
    return [...listing.values()]
      .flatMap((holders) => [...holders.values()].flat())
      .flatMap(({ target }) =>
        target.kind === "tag" ? [{ key: target.key, owner: target.catalog ?? "" }] : [],
      );
  }
}

/** The account's own tags, and those that are shared with it. */
export async function visibleTags(client: Client, account: string): Promise<Tag[] | Refusal> {
  const tags: Tag[] = [];
  for await (const page of pages((NextToken) =>
    client.askOptional((sdk, options) =>
      sdk.send(new ListLFTagsCommand({ ResourceShareType: "ALL", NextToken }), options),
    ),
  )) {
    if (page instanceof Refusal) return page;
    for (const { TagKey = "", CatalogId = account } of page.LFTags ?? [])
      tags.push({ key: TagKey, owner: CatalogId });
  }
  return tags;
}
