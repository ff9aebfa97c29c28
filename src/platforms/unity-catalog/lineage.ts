import { unlessRefused } from "../../connect/databricks/errors.ts";
import { type CatalogSnapshot, type Ownership, unitOf } from "./model.ts";
import { containersOf, type Securable } from "./securables.ts";

export interface Surroundings {
  read(unit: string): Promise<CatalogSnapshot>;
  metastore(): Promise<Securable>;
  metastoreAdmin(): Promise<Ownership>;
}

/** The schema and the catalog around a securable, less those whose grants the caller is refused. */
export async function containers(live: CatalogSnapshot, { read }: Surroundings): Promise<CatalogSnapshot[]> {
  const reads = containersOf(live.context.securable).map((each) => unlessRefused(read(unitOf(each))));
  return (await Promise.all(reads)).filter((container) => container !== undefined);
}

/** A securable, its containers and the metastore: the owner of any of them may change its grants. */
export async function* lineage(live: CatalogSnapshot, around: Surroundings): AsyncGenerator<CatalogSnapshot> {
  yield live;
  if (live.context.securable.type === "metastore") return;
  yield* await containers(live, around);
  const metastore = await unlessRefused(around.metastore().then((found) => around.read(unitOf(found))));
  if (metastore) yield metastore;
}
