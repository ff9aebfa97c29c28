import pLimit from "p-limit";
import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { isRefusal, unlessRefused } from "../../connect/databricks/errors.ts";
import { getOrCreate } from "../../engine/collections.ts";
import { isFault } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import { findOwner, type Listed, listSecurables } from "./client.ts";
import { refusalFault } from "./errors.ts";
import { type CatalogSnapshot, unitOf } from "./model.ts";
import { SECURABLE_TYPES, type Securable, type SecurableType, typesIn } from "./securables.ts";

const REQUESTS_AT_ONCE = 16;

/** Databricks fills these itself, and sets who may read them. */
const BUILT_IN = /^(samples|hive_metastore|__databricks_internal|[^.]+\.information_schema)(\.|$)/;

/** Whether a walk through the metastore would come upon it. */
export function isListable({ type, name }: Securable): boolean {
  const { parts, collections } = SECURABLE_TYPES[type];
  return type === "metastore" || (collections !== undefined && !(parts && BUILT_IN.test(name)));
}

/** Finds securables and their grants for one command, asking for nothing twice. No call reads several at once. */
export class Inventory {
  readonly #client: DatabricksClient;
  readonly #read: (unit: string) => Promise<CatalogSnapshot>;
  readonly #limit = pLimit(REQUESTS_AT_ONCE);
  readonly #listings = new Map<string, Promise<readonly Listed[]>>();
  readonly #readings = new Map<string, Promise<CatalogSnapshot | undefined>>();
  /** The containers, or else the metastore, in which a listing was refused. */
  readonly closed = new Set<Securable | undefined>();

  constructor(client: DatabricksClient, read: (unit: string) => Promise<CatalogSnapshot>) {
    this.#client = client;
    this.#read = read;
  }

  /** Without a container, those of the metastore. A container that does not exist has none. */
  list(type: SecurableType, container?: Securable): Promise<readonly Listed[]> {
    return getOrCreate(this.#listings, `${type}/${container?.name}`, async () => {
      try {
        return (await this.#limit(() => listSecurables(this.#client, type, container))).filter(isListable);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        const isGone = container && isFault(refusalFault(error, "read", container), "missing-object");
        if (!isGone) this.closed.add(container);
        return [];
      }
    });
  }

  async children(container?: Securable): Promise<Listed[]> {
    return (await Promise.all(typesIn(container).map((type) => this.list(type, container)))).flat();
  }

  /** All that lies in it, at any depth. */
  async contents(container?: Securable): Promise<Listed[]> {
    const children = await this.children(container);
    return [...children, ...(await Promise.all(children.map((child) => this.contents(child)))).flat()];
  }

  /** Its grants, with `partial` found out. Undefined if they are refused. No write may be built on this. */
  grants(securable: Securable): Promise<CatalogSnapshot | undefined> {
    const unit = unitOf(securable);
    const read = async (): Promise<CatalogSnapshot> => {
      const live = await this.#read(unit);
      return { ...live, partial: await live.doubt?.() };
    };
    return getOrCreate(this.#readings, unit, () => unlessRefused(this.#limit(read)));
  }

  async owner(securable: Securable): Promise<Ref | undefined> {
    const owner = await this.#limit(() => findOwner(this.#client, securable));
    return typeof owner === "string" ? undefined : owner;
  }

  async seesAll(securable: Securable): Promise<boolean> {
    const live = await this.grants(securable);
    return live !== undefined && live.partial === undefined;
  }
}
