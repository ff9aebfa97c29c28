import { getOrCreate, groupBy } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import { type Ref, ref } from "../../../engine/model.ts";
import { type Found, type Inventory, isFolder, ROOT } from "../../../platforms/databricks/inventory.ts";
import { formatId, typeOf, type WorkspaceObject } from "../../../platforms/databricks/model.ts";
import type { Segment } from "../../../platforms/databricks/object-types.ts";
import { isLiteral, literalOf, matches, objectOf, type Selector } from "../../names.ts";
import { suggestion } from "../../suggest.ts";
import {
  isInTree,
  isLive,
  kindOf,
  type LiveRef,
  NAMED_SEGMENTS,
  pathOf,
  SINGLETONS,
  segmentOf,
  singletonOf,
  treeRef,
} from "./names.ts";

const MOST_SUGGESTED = 50;

interface Index {
  readonly byId: ReadonlyMap<string, Found>;
  readonly byName: ReadonlyMap<string, readonly Found[]>;
}

/** Finds the objects that a policy names, and remembers what a policy calls each one that it has found. */
export class Objects {
  /** What any listing so far has lacked. */
  readonly unseen = new Set<string>();
  readonly #inventory: Inventory;
  readonly #indexes = new Map<Segment, Promise<Index>>();
  readonly #known = new Map<string, LiveRef>();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    for (const found of SINGLETONS) this.#note({ ...ref(found.name), found, synonyms: [] });
    this.#note(treeRef(ROOT));
  }

  known(object: WorkspaceObject): LiveRef | undefined {
    return this.#known.get(formatId(object));
  }

  /** The one object that a name means. */
  async find(object: Ref): Promise<LiveRef> {
    if (isLive(object)) return this.known(object.found) ?? object;
    const [first, ...others] = await this.#called(object);
    const { noun, tree } = typeOf({ segment: segmentOf(object.kind) });
    if (first && others.length === 0 && first.kind === object.kind) return first;
    if (first && tree)
      throw fault(`${first.found.name} is not a ${noun}`, `Write ${first.kind} as its kind.`);
    if (tree) throw fault(`Cannot find ${noun} ${pathOf(object)}`, "Nothing is at that path.");
    const [name = ""] = object.path;
    if (first) {
      const ids = [first, ...others].map(({ found }) => found.id).join(", ");
      throw fault(`More than one ${noun} is called ${name}`, `Name the one that is meant by its id: ${ids}.`);
    }
    const names = [...(await this.#index(segmentOf(object.kind))).byName.keys()];
    const advice = names.length > 0 && names.length <= MOST_SUGGESTED ? suggestion(name, names) : "";
    throw fault(
      `Cannot find ${noun} ${name}`,
      `The operator sees none with that name or id. ${advice}`.trim(),
    );
  }

  /** Each as the selector spells it. A `*` is matched against names, never against ids. */
  async matching(selector: Selector): Promise<LiveRef[]> {
    const { kind, path } = selector;
    if (isLiteral(selector)) {
      const called = await this.#called(objectOf(selector));
      return called.filter((each) => each.kind === kind).map((each) => ({ ...each, ...objectOf(selector) }));
    }
    if (isInTree(kind)) return (await this.#glob(path)).filter((each) => each.kind === kind);
    const { byId } = await this.#index(segmentOf(kind));
    return [...byId.values()]
      .filter(({ name }) => path.every((pattern) => matches(pattern, name)))
      .map((found) => ({ ...ref(kind, found.name), found, synonyms: [] }));
  }

  /** All that is in a folder, at any depth. */
  async below(folder: LiveRef): Promise<LiveRef[]> {
    const children = await this.#children(folder);
    return children.concat((await Promise.all(children.map((child) => this.below(child)))).flat());
  }

  async all(): Promise<LiveRef[]> {
    await Promise.all([...NAMED_SEGMENTS.map((segment) => this.#index(segment)), this.below(treeRef(ROOT))]);
    return [...this.#known.values()];
  }

  async #called(object: Ref): Promise<LiveRef[]> {
    const { kind, path } = object;
    if (isInTree(kind)) {
      const found = await this.#inventory.at(pathOf(object));
      return found ? [this.#note(treeRef(found))] : [];
    }
    const single = singletonOf(kind);
    const found = single ? [single] : await this.#listed(segmentOf(kind), path[0] ?? "");
    return found.flatMap((each) => this.known(each) ?? []);
  }

  async #listed(segment: Segment, text: string): Promise<readonly Found[]> {
    const { byId, byName } = await this.#index(segment);
    const found = byId.get(text);
    if (found) return [found];
    if (!(await this.#inventory.ofType(segment)).isRefused) return byName.get(text) ?? [];
    // With no listing to say otherwise, it is taken for an id.
    const guess = { segment, id: text, name: text };
    return [this.#note({ ...ref(kindOf(segment), text), found: guess, synonyms: [] }).found];
  }

  #index(segment: Segment): Promise<Index> {
    return getOrCreate(this.#indexes, segment, async () => {
      const { objects, unseen } = await this.#inventory.ofType(segment);
      for (const sentence of unseen) this.unseen.add(sentence);
      const byId = new Map(objects.map((found) => [found.id, found]));
      const byName = groupBy([...byId.values()], ({ name }) => name);
      for (const found of byId.values()) {
        const [id, name] = [ref(kindOf(segment), found.id), ref(kindOf(segment), found.name)];
        // An id always means its own object, whatever another is called.
        const synonyms = byId.has(found.name) ? [id] : [id, name];
        const isPlain =
          synonyms.length > 1 && byName.get(found.name)?.length === 1 && !found.name.includes("*");
        this.#note({ ...(isPlain ? name : id), found, synonyms });
      }
      return { byId, byName };
    });
  }

  /** Lists only the folders below the first `*`. */
  async #glob(path: Selector["path"]): Promise<LiveRef[]> {
    const plain = path.findIndex((pattern) => literalOf(pattern) === undefined);
    let reached = await this.#called(objectOf({ kind: "directory", path: path.slice(0, plain) }));
    for (const pattern of path.slice(plain)) {
      const children = await Promise.all(reached.map((folder) => this.#children(folder)));
      reached = children.flat().filter((child) => matches(pattern, child.path.at(-1) ?? ""));
    }
    return reached;
  }

  async #children({ found }: LiveRef): Promise<LiveRef[]> {
    if (!isFolder(found)) return [];
    const { objects, unseen } = await this.#inventory.inside(found.name);
    for (const sentence of unseen) this.unseen.add(sentence);
    return objects.map((child) => this.#note(treeRef(child)));
  }

  #note(object: LiveRef): LiveRef {
    return getOrCreate(this.#known, formatId(object.found), () => object);
  }
}

function fault(summary: string, detail: string): Fault {
  return new Fault(summary, detail, { kind: "missing-object", at: ["on"] });
}
