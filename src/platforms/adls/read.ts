import pLimit from "p-limit";
import { FactSet } from "../../engine/fact-set.ts";
import { Fault } from "../../engine/fault.ts";
import type { Snapshot } from "../../engine/platform.ts";
import type { Protection } from "./access.ts";
import { isEmpty, part } from "./acl/entries.ts";
import { inherited, type PathKind, PLAIN_DIRECTORY } from "./acl/rules.ts";
import type { Dfs, FilesystemInfo, Listed } from "./client/dfs.ts";
import { Memo } from "./client/memo.ts";
import type { Declaration } from "./declaration.ts";
import { ancestorsOf, type Location, textOf } from "./location.ts";
import { type AdlsContext, type Descendant, factsOf, pathRef, type Seen } from "./model.ts";
import { granteesOf, needsHierarchy } from "./resolve.ts";

/** How many paths of a tree a plan checks. Each costs a request. */
const SAMPLE_SIZE = 50;

const AT_ONCE = 25;

const NOBODY: Protection = { owner: "", group: "", acl: {} };

type Found = Awaited<ReturnType<Dfs["accessControl"]>>;

export function absent(at: Location, fault: Fault): Snapshot<AdlsContext> {
  const context = {
    at,
    origin: "",
    accountId: undefined,
    hierarchical: true,
    exists: false,
    protection: NOBODY,
  };
  return { facts: new FactSet(), context, absent: fault };
}

/** Assembles snapshots from replies, each of which is asked for once until its path is forgotten. */
export class Reader {
  readonly #protections = new Memo<Found>();
  readonly #filesystems = new Memo<FilesystemInfo | undefined>();
  readonly #kinds = new Memo<PathKind>();
  readonly #samples = new Memo<Descendant[]>();
  /** The directories that this run's creates make on their way. */
  readonly implied = new Set<string>();

  forget(at: Location): void {
    for (const memo of [this.#protections, this.#filesystems, this.#kinds, this.#samples])
      memo.forget(textOf(at));
  }

  forgetAll(): void {
    for (const memo of [this.#protections, this.#filesystems, this.#kinds, this.#samples]) memo.clear();
  }

  async read(dfs: Dfs, focus: readonly Declaration[]): Promise<Snapshot<AdlsContext>> {
    const { at, account } = dfs;
    const key = textOf(at);
    const isFilesystem = focus.some(({ kind }) => kind === "filesystem");
    const info = isFilesystem ? await this.#filesystems.get(key, () => dfs.filesystem()) : undefined;
    // Until a filesystem exists, only a refused ACL call can show that its account is flat.
    const mayBeFlat = account.hierarchical === undefined && focus.some(needsHierarchy);
    const asksAcl = !isFilesystem || (info ? info.hierarchical : mayBeFlat);
    const found = asksAcl ? await this.#protection(dfs) : info ? "flat" : "no filesystem";
    if (found === "no filesystem" && !isFilesystem) {
      const detail = "Create it first, or correct the name.";
      return absent(
        at,
        new Fault(`The filesystem ${at.account}/${at.filesystem} does not exist`, detail, {
          kind: "missing-object",
          at: ["subject"],
        }),
      );
    }

    const exists = typeof found === "object" || info !== undefined;
    const hierarchical = found !== "flat" && account.hierarchical !== false;
    const creates =
      !exists && hierarchical && focus.some(({ kind }) => kind === "filesystem" || kind === "directory");
    const details =
      typeof found === "object"
        ? await this.#details(dfs, focus, found)
        : creates
          ? await this.#newborn(dfs)
          : {};
    const context: AdlsContext = {
      at,
      origin: account.origin,
      accountId: account.id,
      hierarchical,
      exists,
      implied: this.implied.has(key),
      protection: NOBODY,
      ...details,
    };
    const ref = pathRef(at);
    const { owner, group, acl } = context.protection;
    const settings = {
      owner,
      group,
      ...(info && { properties: info.properties, encryptionScope: info.encryptionScope }),
    };
    return {
      facts: new FactSet(factsOf(ref, acl)),
      entities: new Map(exists ? [[ref.key, { ref, settings }]] : []),
      context,
    };
  }

  /** A path that is as declared costs no further request, unless it is the top of a tree. */
  async #details(
    dfs: Dfs,
    focus: readonly Declaration[],
    protection: Protection,
  ): Promise<Partial<AdlsContext>> {
    const key = textOf(dfs.at);
    const { acl } = protection;
    const gainsGrantee = ({ kind, traverse, inTree, entries = {} }: Declaration): boolean =>
      kind !== "traverse" &&
      !inTree &&
      !traverse &&
      granteesOf(part(entries, "access")).some((tag) => ((entries[tag] ?? 0) & ~(acl[tag] ?? 0)) !== 0);
    const needsDirectory = ({ kind, accountId, entries = {} }: Declaration): boolean =>
      (kind === "directory" && !accountId) || !isEmpty(part(entries, "default"));
    const mayBeFile = isEmpty(part(acl, "default")) && focus.some(needsDirectory);
    const [ancestors, kind, sample] = await Promise.all([
      focus.some(gainsGrantee) ? this.#ancestors(dfs) : undefined,
      mayBeFile ? this.#kinds.get(key, () => dfs.kind()) : undefined,
      focus.some(({ recursive }) => recursive) ? this.#samples.get(key, () => sampleOf(dfs)) : undefined,
    ]);
    return { protection, ancestors, kind, sample };
  }

  /** Directories in between inherit the nearest default ACL, and pass it on unchanged. */
  async #newborn(dfs: Dfs): Promise<Partial<AdlsContext>> {
    const ancestors = await this.#ancestors(dfs);
    const nearest = ancestors.at(-1);
    return {
      ancestors,
      protection: { ...NOBODY, acl: nearest ? inherited(nearest.acl, "directory") : PLAIN_DIRECTORY },
    };
  }

  async #ancestors(dfs: Dfs): Promise<Seen[]> {
    const seen = ancestorsOf(dfs.at).map(async ({ path }) => {
      const found = await this.#protection(dfs.on(path));
      return typeof found === "object" ? [{ ...found, path }] : [];
    });
    return (await Promise.all(seen)).flat();
  }

  #protection(dfs: Dfs): Promise<Found> {
    return this.#protections.get(textOf(dfs.at), () => dfs.accessControl());
  }
}

async function sampleOf(dfs: Dfs): Promise<Descendant[]> {
  const first: Listed[] = [];
  for await (const listed of dfs.descendants(SAMPLE_SIZE)) if (first.push(listed) === SAMPLE_SIZE) break;
  return readEach(dfs, first);
}

/** A listing has no ACLs. A path that goes before its own is read is left out. */
export async function readEach(dfs: Dfs, paths: readonly Listed[]): Promise<Descendant[]> {
  const read = await pLimit(AT_ONCE).map(paths, async ({ path, kind }) => {
    const found = await dfs.on(path).accessControl();
    return typeof found === "object" ? [{ ...found, path, kind }] : [];
  });
  return read.flat();
}
