import { allows, type Caller, demand, Level, mayAssign, type Operation, type Ownership } from "./access.ts";
import { type Acl, formatAcl, STICKY } from "./acl.ts";
import { aclOfMode, type Creation, changeMode, checkFits, initialAcl, replaceAcl } from "./acl-rules.ts";
import { type ErrorCode, refuse } from "./errors.ts";
import type { AdlsSwitches } from "./switches.ts";
import { nextRevision, PathNode, type Protection } from "./tree.ts";

export interface AccessControl extends Ownership {
  readonly acl?: Acl | undefined;
  readonly mode?: number | undefined;
}

/** Sees what is at the destination, once the caller is authorised, and may refuse. */
type Check = (existing: PathNode | undefined) => void;

export function checkFilesystemName(name: string): void {
  if (!/^(\$root|(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*)$/.test(name)) refuse("InvalidResourceName");
}

/** A container and its paths. Each change is authorised, and a refused one changes nothing. */
export class Filesystem {
  readonly root: PathNode;
  readonly hierarchical: boolean;
  revision = nextRevision();
  /** As in `x-ms-properties`. */
  properties = "";
  encryptionScope = "$account-encryption-key";
  readonly #switches: AdlsSwitches;
  readonly #protections = new Map<string, Protection>();

  constructor(creator: Caller, hierarchical: boolean, switches: AdlsSwitches) {
    this.hierarchical = hierarchical;
    this.#switches = switches;
    const { id } = creator;
    this.root = new PathNode("directory", { owner: id, group: id, acl: aclOfMode(0o750), sticky: false });
  }

  allows(caller: Caller, operation: Operation, node: PathNode): boolean {
    if (!this.hierarchical && caller.level < Level.contributor) {
      return caller.level === Level.reader && ["lookUp", "inspect", "read", "list"].includes(operation);
    }
    return allows(caller, operation, node, this.#switches);
  }

  /** A caller who could not have seen the path gets 403, whether or not it exists. */
  open(
    caller: Caller,
    operation: Operation,
    names: readonly string[],
    absent: ErrorCode = "PathNotFound",
  ): PathNode {
    const { node, missing } = this.#descend(names);
    if (missing.length === 0) {
      demand(this.allows(caller, operation, node));
      return node;
    }
    demand(this.allows(caller, "lookUp", node));
    return refuse(absent);
  }

  /** Creates missing parents too, and overwrites a path of the same kind. */
  create(
    caller: Caller,
    names: readonly string[],
    creation: Creation & Ownership,
    check: Check = () => {},
  ): PathNode {
    const name = names.at(-1) ?? refuse("InvalidUri");
    const { node: nearest, missing } = this.#descend(names.slice(0, -1));
    const existing = missing.length === 0 ? nearest.child(name) : undefined;
    demand(existing ? this.allows(caller, "move", existing) : this.allows(caller, "create", nearest));
    const { group } = nearest.protection;
    demand(mayAssign(caller, creation, { owner: caller.id, group }, this.#switches));
    check(existing);
    if (nearest.kind === "file" || (existing && existing.kind !== creation.kind)) refuse("PathConflict");

    // Missing parents all get the same ACL, and pass on the default ACL that they inherit unchanged.
    const protect = (what: Creation & Ownership): Protection =>
      this.#shared({
        owner: what.owner ?? caller.id,
        group: what.group ?? group,
        acl: initialAcl(nearest.protection.acl, what, this.#switches),
        sticky: Boolean((what.mode ?? 0) & STICKY),
      });
    const protection = protect(creation);
    if (existing?.kind === "directory") {
      if (!this.#switches.get("recreateKeepsAcl")) existing.protection = protection;
      existing.revision = nextRevision();
      return existing;
    }
    const parent = missing.reduce(
      (above, step) =>
        above.attach(step, new PathNode("directory", protect({ kind: "directory", umask: creation.umask }))),
      nearest,
    );
    return parent.attach(name, new PathNode(creation.kind, protection));
  }

  /** A path that moves keeps its ACL, whatever its new parent's default is. */
  move(caller: Caller, source: PathNode, names: readonly string[], check: Check): void {
    const name = names.at(-1) ?? refuse("InvalidUri");
    const parent = this.root.find(names.slice(0, -1)) ?? refuse("RenameDestinationParentPathNotFound");
    const existing = parent.child(name);
    demand(existing ? this.allows(caller, "move", existing) : this.allows(caller, "create", parent));
    check(existing);
    if (!source.parent || [parent, ...parent.ancestors()].includes(source)) refuse("InvalidDestinationPath");
    if (parent.kind === "file" || (existing && existing.kind !== source.kind)) refuse("PathConflict");
    if (existing && !existing.isEmpty) refuse("PathAlreadyExists");
    parent.attach(name, source);
  }

  /** The caller must already have been allowed `setAcl`. The sticky bit survives a new ACL. */
  setAccessControl(caller: Caller, node: PathNode, sent: AccessControl): void {
    const now = node.protection;
    demand(mayAssign(caller, sent, now, this.#switches));
    let { acl, sticky } = now;
    if (sent.acl) {
      checkFits(node.kind, sent.acl);
      acl = replaceAcl(acl, sent.acl, this.#switches);
    }
    if (sent.mode !== undefined) {
      acl = changeMode(acl, sent.mode);
      sticky = Boolean(sent.mode & STICKY);
    }
    node.protection = this.#shared({
      owner: sent.owner ?? now.owner,
      group: sent.group ?? now.group,
      acl,
      sticky,
    });
  }

  storeAcl(node: PathNode, acl: Acl): void {
    node.protection = this.#shared({ ...node.protection, acl });
  }

  /** The deepest path on the way that exists, and the names that lead on from it. */
  #descend(names: readonly string[]): { node: PathNode; missing: readonly string[] } {
    let node = this.root;
    for (const [at, name] of names.entries()) {
      const child = node.child(name);
      if (!child) return { node, missing: names.slice(at) };
      node = child;
    }
    return { node, missing: [] };
  }

  /** A large tree has few distinct ACLs, so each is held once. */
  #shared(protection: Protection): Protection {
    const { owner, group, sticky, acl } = protection;
    const key = `${owner} ${group} ${sticky} ${formatAcl(acl)}`;
    const known = this.#protections.get(key);
    if (!known) this.#protections.set(key, protection);
    return known ?? protection;
  }
}
