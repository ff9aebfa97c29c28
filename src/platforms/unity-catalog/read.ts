import pMemoize from "p-memoize";
import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { unlessRefused } from "../../connect/databricks/errors.ts";
import { getOrCreate } from "../../engine/collections.ts";
import { FactSet, type Facts } from "../../engine/fact-set.ts";
import { isFault } from "../../engine/fault.ts";
import { type Identity, identityOf } from "./access.ts";
import { findMetastore, findOwner, listGrants, listInherited } from "./client.ts";
import { otherMetastore, refusalFault } from "./errors.ts";
import type { Surroundings } from "./lineage.ts";
import { type CatalogSnapshot, securableIn, unitOf } from "./model.ts";
import { containersOf, type Securable } from "./securables.ts";
import { showsOthers, whyPartial } from "./visibility.ts";

/** Reads a securable's grants in one request a page. All else is looked up only for whoever asks. */
export class Reader implements Surroundings {
  readonly #client: DatabricksClient;
  /** As last seen, by name. Who sees all of a schema's grants sees all inside it, which spares asking of each table. */
  readonly #schemas = new Map<string, CatalogSnapshot>();
  readonly #samples = new Map<string, CatalogSnapshot>();
  readonly metastore = pMemoize(() => findMetastore(this.#client));
  readonly metastoreAdmin = pMemoize(() => findOwner(this.#client, { type: "metastore", name: "" }));

  constructor(client: DatabricksClient) {
    this.#client = client;
  }

  readonly read = async (unit: string): Promise<CatalogSnapshot> => {
    const securable = securableIn(unit);
    try {
      if (securable.type === "metastore") await this.#requireAssigned(securable);
      return this.snapshot(securable, await listGrants(this.#client, securable));
    } catch (error) {
      const fault = refusalFault(error, "read", securable);
      if (!isFault(fault, "missing-object")) throw fault;
      const { facts, context } = this.snapshot(securable, new FactSet());
      return { facts, context, absent: fault };
    }
  };

  snapshot(securable: Securable, facts: Facts): CatalogSnapshot {
    const live: CatalogSnapshot = {
      facts,
      context: {
        securable,
        listed: facts,
        owner:
          securable.type === "metastore"
            ? this.metastoreAdmin
            : pMemoize(() => findOwner(this.#client, securable)),
        inherited: pMemoize(
          async () => (await unlessRefused(listInherited(this.#client, securable))) ?? new FactSet(),
        ),
      },
      doubt: pMemoize(() => this.#doubt(live)),
      suspicion: () => this.#suspicion(live),
    };
    if (securable.type === "schema") this.#schemas.set(securable.name, live);
    return live;
  }

  /** A token that is limited to Unity Catalog may not ask who it is. */
  async caller(): Promise<Identity | undefined> {
    const caller = await unlessRefused(this.#client.caller());
    return caller && identityOf(caller.name, caller.groups);
  }

  async #doubt(live: CatalogSnapshot): Promise<string | undefined> {
    const [container] = containersOf(live.context.securable);
    const schema = container && this.#schemas.get(container.name);
    if (schema && (await schema.doubt?.()) === undefined) return undefined;
    const caller = await this.caller();
    return caller && whyPartial(live, caller, this);
  }

  /**
   * Whoever plans with too little is seldom short of it on one securable alone. So if the first list that needs
   * checking in a catalog, or of a type outside catalogs, proves whole, the others are taken to be.
   */
  async #suspicion(live: CatalogSnapshot): Promise<string | undefined> {
    const { securable } = live.context;
    const caller = await this.caller();
    if (!caller || showsOthers(live, caller)) return undefined;
    const catalog = containersOf(securable).at(-1);
    const sample = getOrCreate(this.#samples, catalog ? unitOf(catalog) : securable.type, () => live);
    return (await sample.doubt?.()) && live.doubt?.();
  }

  /** A workspace reaches only its own metastore, so another id is a mistake and not a missing object. */
  async #requireAssigned(declared: Securable): Promise<void> {
    const assigned = await this.metastore();
    if (assigned.name !== declared.name) throw otherMetastore(declared, assigned);
  }
}
