import pLimit from "p-limit";
import type { Ref } from "../../../engine/model.ts";
import type { Platform, Snapshot } from "../../../engine/platform.ts";
import { ClosedDatabase } from "../../../platforms/postgresql/client/errors.ts";
import type { Catalog } from "../../../platforms/postgresql/context.ts";
import type { Declaration } from "../../../platforms/postgresql/declaration.ts";
import { nameOf } from "../../../platforms/postgresql/describe.ts";
import { literalOf, matches, type Pattern } from "../../names.ts";
import { isSystem } from "./names.ts";

export type Live = Snapshot<Catalog>;

const DATABASES_AT_ONCE = 8;

export function objectsOf({ context, absent }: Live, kind: string): Ref[] {
  return absent ? [] : [...context.objects.values()].map(({ ref }) => ref).filter((ref) => ref.kind === kind);
}

export function isNamed({ path }: Ref, patterns: readonly Pattern[]): boolean {
  return patterns.some((pattern) => literalOf(pattern) === path.at(-1));
}

/** The databases or schemas that some patterns match. A `*` never reaches into the server's own. */
export function matching(objects: readonly Ref[], patterns: readonly Pattern[]): Ref[] {
  const isMatched = ({ path }: Ref): boolean =>
    patterns.some((pattern) => matches(pattern, path.at(-1) ?? ""));
  return objects.filter((object) => isNamed(object, patterns) || (!isSystem(object) && isMatched(object)));
}

export interface Visit {
  readonly read: ReadonlyMap<string, Live>;
  /** By each database that was closed to the operator, a sentence that says so. */
  readonly closed: ReadonlyMap<string, string>;
}

/** Reads the databases that some patterns match. One that is named must let the operator in. */
export async function visit(
  platform: Platform<Declaration, Catalog>,
  cluster: Live,
  patterns: readonly Pattern[],
  focus?: readonly Declaration[],
): Promise<Visit> {
  const [read, closed] = [new Map<string, Live>(), new Map<string, string>()];
  await pLimit(DATABASES_AT_ONCE).map(
    matching(objectsOf(cluster, "database"), patterns),
    async (database) => {
      const [name = ""] = database.path;
      try {
        read.set(name, await platform.read(name, focus));
      } catch (error) {
        if (!(error instanceof ClosedDatabase) || isNamed(database, patterns)) throw error;
        closed.set(name, `What is in ${nameOf(database)} was not read. ${error.summary}.`);
      }
    },
  );
  return { read, closed };
}
