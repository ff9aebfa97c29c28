import pMemoize from "p-memoize";
import type { DatabricksClient } from "../../connect/databricks/client.ts";
import { FactSet, type Facts } from "../../engine/fact-set.ts";
import { isFault } from "../../engine/fault.ts";
import { type Identity, identityOf } from "./access.ts";
import { findMetastore, findOwner, listGrants, listInherited } from "./api.ts";
import { ifRefused, otherMetastore, refusalFault } from "./errors.ts";
import type { Surroundings } from "./lineage.ts";
import { type CatalogSnapshot, securableIn } from "./model.ts";
import { containersOf, type Securable } from "./securables.ts";
import { whyPartial } from "./sight.ts";

/** Reads a securable's grants in one request a page. All else is looked up only for whoever asks. */
export class Reader implements Surroundings {
  readonly #client: DatabricksClient;
  /** As last seen, by name. Who sees all of a schema's grants sees all inside it, which spares asking of each table. */
  readonly #schemas = new Map<string, CatalogSnapshot>();
  readonly metastore = pMemoize(() => findMetastore(this.#client));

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
        owner: pMemoize(() => findOwner(this.#client, securable)),
        inherited: pMemoize(() => listInherited(this.#client, securable).catch(ifRefused(new FactSet()))),
      },
      doubt: pMemoize(() => this.#doubt(live)),
    };
    if (securable.type === "schema") this.#schemas.set(securable.name, live);
    return live;
  }

  async caller(): Promise<Identity> {
    const { name, groups } = await this.#client.caller();
    return identityOf(name, groups);
  }

  async #doubt(live: CatalogSnapshot): Promise<string | undefined> {
    const [container] = containersOf(live.context.securable);
    const schema = container && this.#schemas.get(container.name);
    if (schema && (await schema.doubt?.()) === undefined) return undefined;
    return whyPartial(live, await this.caller(), this);
  }

  /** A workspace reaches only its own metastore, so another id is a mistake and not a missing object. */
  async #requireAssigned(declared: Securable): Promise<void> {
    const assigned = await this.metastore();
    if (assigned.name !== declared.name) throw otherMetastore(declared, assigned);
  }
}
