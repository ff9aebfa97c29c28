import { Switches } from "../switches.ts";
import { KEY_HOLDER, type Operation, type Ownership } from "./access.ts";
import { type Acl, formatAcl, formatMode, parseAcl, parseMode } from "./acl.ts";
import { checkFits, modifyAcl, type PathKind } from "./acl-rules.ts";
import type { Cloud } from "./cloud.ts";
import { type AccessControl, checkFilesystemName, Filesystem } from "./filesystem.ts";
import { adlsSwitches } from "./switches.ts";
import type { Account, Identity } from "./tenant.ts";
import { type PathNode, splitPath } from "./tree.ts";

/** As they would be sent in `x-ms-acl`, `x-ms-permissions`, `x-ms-owner` and `x-ms-group`. */
export interface PathOptions extends Ownership {
  readonly acl?: string;
  readonly permissions?: string;
}

export interface PathInfo {
  readonly kind: PathKind;
  readonly owner: string;
  readonly group: string;
  readonly acl: string;
  readonly permissions: string;
  readonly content: string;
}

/**
 * The stored data, as someone with the key would edit it by hand: no request is counted and no switch
 * disguises what is read. A location is `account/filesystem/path`, not encoded.
 */
export class Lake {
  readonly #cloud: Cloud;

  constructor(cloud: Cloud) {
    this.#cloud = cloud;
  }

  addFilesystem(location: string, root: PathOptions = {}): void {
    const { account, name, names } = this.#locate(location);
    checkFilesystemName(name);
    if (account.filesystems.has(name) || names.length > 0) {
      throw new RangeError(`"${location}" is not the location of a new filesystem.`);
    }
    account.filesystems.set(name, new Filesystem(KEY_HOLDER, account.hierarchical, this.#cloud.switches));
    this.edit(location, root);
  }

  /** Missing parents are made too, and ACLs are inherited as usual. */
  addDirectory(location: string, options: PathOptions = {}): void {
    this.#add(location, "directory", options);
  }

  addFile(location: string, { content, ...options }: PathOptions & { readonly content?: string } = {}): void {
    const file = this.#add(location, "file", options);
    if (content !== undefined) file.content = Buffer.from(content);
  }

  /** A partial ACL is completed as the service would. Ids need not be UUIDs. */
  edit(location: string, options: PathOptions): void {
    const { filesystem, node } = this.#open(location);
    filesystem.setAccessControl(KEY_HOLDER, node, parseOptions(options));
  }

  /** Adds or changes these entries and keeps the others. The mask is worked out afresh unless it is given. */
  mergeAcl(location: string, entries: string): void {
    const { filesystem, node } = this.#open(location);
    const sent = parseByHand(entries);
    checkFits(node.kind, sent);
    filesystem.storeAcl(node, modifyAcl(node.protection.acl, sent, new Switches(adlsSwitches)));
  }

  /** Removes a path or a filesystem with all that it holds. */
  remove(location: string): void {
    const { account, name, node } = this.#open(location);
    if (node.parent) node.detach();
    else account.filesystems.delete(name);
  }

  get(location: string): PathInfo | undefined {
    const { account, name, names } = this.#locate(location);
    const node = account.filesystems.get(name)?.root.find(names);
    return node && describe(node);
  }

  acl(location: string): string {
    return describe(this.#open(location).node).acl;
  }

  filesystem(location: string): { readonly properties: string; readonly encryptionScope: string } {
    const { properties, encryptionScope } = this.#open(location).filesystem;
    return { properties, encryptionScope };
  }

  /** The location and everything under it, parents first. */
  *walk(location: string): Generator<PathInfo & { readonly location: string }> {
    const { account, name, node: top } = this.#open(location);
    for (const node of top.walk()) {
      yield { location: [account.name, name, node.path].filter(Boolean).join("/"), ...describe(node) };
    }
  }

  /** Whether the service would let this identity do it with a token, counting roles, groups and ancestors. */
  can(identity: Identity, operation: Operation, location: string): boolean {
    const { account, name, filesystem, node } = this.#open(location);
    return filesystem.allows(this.#cloud.tenant.callerAt(identity, account, name), operation, node);
  }

  #add(location: string, kind: PathKind, options: PathOptions): PathNode {
    const { account, name, names } = this.#locate(location);
    const filesystem = account.filesystems.get(name) ?? missing("filesystem", location);
    return filesystem.create(KEY_HOLDER, names, { ...parseOptions(options), kind });
  }

  #locate(location: string): { account: Account; name: string; names: string[] } {
    const [accountName = "", name = "", ...path] = location.split("/");
    const account = this.#cloud.tenant.account(accountName);
    return { account, name, names: splitPath(path.join("/")) };
  }

  #open(location: string): { account: Account; name: string; filesystem: Filesystem; node: PathNode } {
    const { account, name, names } = this.#locate(location);
    const filesystem = account.filesystems.get(name) ?? missing("filesystem", location);
    return { account, name, filesystem, node: filesystem.root.find(names) ?? missing("path", location) };
  }
}

function parseByHand(acl: string): Acl {
  return parseAcl(acl, (name) => name.toLowerCase());
}

function parseOptions({ acl, permissions, owner, group }: PathOptions): AccessControl {
  return {
    acl: acl === undefined ? undefined : parseByHand(acl),
    mode: permissions === undefined ? undefined : parseMode(permissions),
    owner: owner?.toLowerCase(),
    group: group?.toLowerCase(),
  };
}

function describe({ kind, protection, content }: PathNode): PathInfo {
  const { owner, group, acl, sticky } = protection;
  return {
    kind,
    owner,
    group,
    acl: formatAcl(acl),
    permissions: formatMode(acl, sticky),
    content: String(content),
  };
}

function missing(what: string, location: string): never {
  throw new RangeError(`The sandbox has no such ${what}: ${location}`);
}
