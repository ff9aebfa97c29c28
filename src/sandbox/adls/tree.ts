import type { Acl } from "./acl.ts";
import type { PathKind } from "./acl-rules.ts";
import { refuse } from "./errors.ts";

const MAX_PATH_LENGTH = 1024;
const NO_CONTENT = Buffer.alloc(0);

export interface Protection {
  readonly owner: string;
  readonly group: string;
  readonly acl: Acl;
  readonly sticky: boolean;
}

let lastVersion = 0;

/** When a path or a filesystem last changed. A change of ACL, mode or owner does not count as one. */
export interface Revision {
  readonly version: number;
  readonly modified: number;
}

export function nextRevision(): Revision {
  return { version: ++lastVersion, modified: Date.now() };
}

/** A file or a directory. */
export class PathNode {
  readonly kind: PathKind;
  readonly created = Date.now();
  protection: Protection;
  revision = nextRevision();
  content: Buffer = NO_CONTENT;
  /** Appended, but not yet flushed. */
  pending: Buffer = NO_CONTENT;
  #name = "";
  #parent: PathNode | undefined;
  #children: Map<string, PathNode> | undefined;
  #sorted: PathNode[] | undefined;

  constructor(kind: PathKind, protection: Protection) {
    this.kind = kind;
    this.protection = protection;
  }

  get parent(): PathNode | undefined {
    return this.#parent;
  }

  /** From the filesystem's root, whose own path is empty. */
  get path(): string {
    const above = this.#parent?.path;
    return above ? `${above}/${this.#name}` : this.#name;
  }

  get isEmpty(): boolean {
    return !this.#children?.size;
  }

  child(name: string): PathNode | undefined {
    return this.#children?.get(name);
  }

  find(names: readonly string[]): PathNode | undefined {
    return names.reduce<PathNode | undefined>((node, name) => node?.child(name), this);
  }

  /** Puts `node` into this directory, in place of any child of that name. */
  attach(name: string, node: PathNode): PathNode {
    node.detach();
    node.#name = name;
    node.#parent = this;
    this.#children ??= new Map();
    this.#children.set(name, node);
    this.#sorted = undefined;
    return node;
  }

  detach(): void {
    if (!this.#parent) return;
    this.#parent.#children?.delete(this.#name);
    this.#parent.#sorted = undefined;
    this.#parent = undefined;
  }

  *ancestors(): Generator<PathNode> {
    for (let node = this.#parent; node; node = node.#parent) yield node;
  }

  /**
   * This path and `depth` levels under it, parents first and siblings by name. The walk starts at the
   * relative path `from`, or just after the place where that used to be, without visiting what lies before.
   */
  *walk(from: readonly string[] = [], depth = Number.POSITIVE_INFINITY): Generator<PathNode> {
    const [first, ...rest] = from;
    if (first === undefined) yield this;
    if (depth === 0 || !this.#children) return;
    this.#sorted ??= [...this.#children.values()].sort((a, b) => (a.#name < b.#name ? -1 : 1));
    const children = this.#sorted;
    for (let at = PathNode.#seek(children, first ?? ""); at < children.length; at++) {
      const child = children[at] as PathNode;
      yield* child.walk(child.#name === first ? rest : [], depth - 1);
    }
  }

  /** The index of the first node whose name is not before `name`. */
  static #seek(sorted: readonly PathNode[], name: string): number {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle] as PathNode).#name < name) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Spare slashes mean nothing, which is why `/`, `//` and `/%2F` all name the root. */
export function splitPath(path: string): string[] {
  const names = path.split("/").filter((name) => name !== "");
  if (path.length > MAX_PATH_LENGTH || names.some((name) => /^\.\.?$|\p{Cc}/u.test(name))) {
    refuse("InvalidResourceName");
  }
  return names;
}
