import { refusalToAlter } from "./catalog/authority.ts";
import { setPrivileges } from "./catalog/grant-writes.ts";
import type { Securable } from "./catalog/metastore.ts";
import type { SecurableKind } from "./catalog/securable-types.ts";
import type { NewPrincipal, Principal } from "./identity/directory.ts";
import type { State } from "./state.ts";
import { storeAcl } from "./workspace/acl-writes.ts";
import type { Segment } from "./workspace/object-types.ts";
import { mayManage, type WorkspaceObject } from "./workspace/workspace.ts";

export interface ObjectRef {
  readonly type: Segment;
  readonly id: string;
}

export interface SecurableRef {
  readonly type: SecurableKind;
  /** The full name. */
  readonly name: string;
}

/** Direct permission levels, by principal. */
export type Levels = Readonly<Record<string, string>>;
/** Direct privileges, by principal or recipient. */
export type Privileges = Readonly<Record<string, readonly string[]>>;

export interface ObjectSpec {
  readonly type: Segment;
  readonly id?: string;
  /** For a notebook, directory, file, repo or dashboard, the path. */
  readonly name?: string;
  /** Becomes the owner, or else a manager. */
  readonly creator?: string;
  readonly runAs?: string;
  /** A principal whose CAN_MANAGE cannot be removed. */
  readonly pinned?: string;
  /** Added to the creator's entry. */
  readonly permissions?: Levels;
}

/**
 * Reads and edits what the service holds, as its operator could: by name, with no request, no
 * authorisation and no lag. A name that is not known throws.
 */
export class DatabricksHandle {
  readonly #state: State;

  constructor(state: State) {
    this.#state = state;
  }

  /** A user gets a home folder. */
  addPrincipal({ groups = [], ...spec }: NewPrincipal & { readonly groups?: readonly string[] }): void {
    const principal = this.#state.directory.add(spec);
    for (const group of groups) this.#state.directory.join(principal, this.#principal(group));
    if (spec.kind === "user" && spec.reach !== "account") {
      const name = `/Users/${principal.name}`;
      const { workspace } = this.#state;
      const former = workspace.byPath(name);
      if (former) workspace.delete(former);
      workspace.add({ type: "directories", name, pinned: principal });
    }
  }

  /** Its workspace permissions go with it, while its Unity Catalog grants stay, under its id. */
  deletePrincipal(name: string): void {
    this.#state.directory.delete(this.#principal(name));
  }

  addMember(group: string, member: string): void {
    this.#state.directory.join(this.#principal(member), this.#principal(group));
  }

  removeMember(group: string, member: string): void {
    this.#state.directory.leave(this.#principal(member), this.#principal(group));
  }

  addPersonalToken(principal: string, token?: string): string {
    return this.#state.credentials.addToken(this.#principal(principal), "personal", token);
  }

  /** Accepts a token issued elsewhere, such as by Entra or to the vendor's CLI. */
  addBearerToken(principal: string, token?: string): string {
    return this.#state.credentials.addToken(this.#principal(principal), "external", token);
  }

  /** A service principal's OAuth secret, or a user's password. */
  addSecret(principal: string, secret: string): void {
    this.#state.credentials.addPassword(this.#principal(principal), secret);
  }

  /** Lets the token endpoint exchange this OIDC token for one of the principal's. */
  addFederatedToken(principal: string, idToken: string): void {
    this.#state.credentials.addFederated(this.#principal(principal), idToken);
  }

  expireOAuthTokens(): void {
    this.#state.credentials.expireOAuthTokens();
  }

  addObject({ creator, runAs, pinned, permissions = {}, ...spec }: ObjectSpec): ObjectRef {
    const named = (name?: string): Principal | undefined =>
      name === undefined ? name : this.#principal(name);
    const { type, id } = this.#state.workspace.add({
      ...spec,
      creator: named(creator),
      runAs: named(runAs),
      pinned: named(pinned),
    });
    this.setPermissions({ type, id }, { ...this.permissions({ type, id }), ...permissions });
    return { type, id };
  }

  objectAt(path: string): ObjectRef {
    const object = this.#state.workspace.byPath(path);
    if (!object) throw new Error(`The sandbox has nothing at ${path}.`);
    return { type: object.type, id: object.id };
  }

  exists({ type, id }: ObjectRef): boolean {
    return this.#state.workspace.byId(type, id)?.life === "live";
  }

  deleteObject(object: ObjectRef): void {
    this.#state.workspace.delete(this.#object(object));
  }

  /** As happens to a cluster 30 days after it was terminated. */
  purgeObject(object: ObjectRef): void {
    this.#state.workspace.delete(this.#object(object), "purged");
  }

  permissions(object: ObjectRef): Levels {
    const entries = [...this.#object(object).acl.current].filter(([principal]) => !principal.deleted);
    return Object.fromEntries(entries.map(([principal, level]) => [principal.name, level]));
  }

  /** Replaces every direct entry. */
  setPermissions(object: ObjectRef, levels: Levels): void {
    const acl = new Map(Object.entries(levels).map(([name, level]) => [this.#principal(name), level]));
    storeAcl(this.#state, this.#object(object), acl);
  }

  mayManage(principal: string, object: ObjectRef): boolean {
    return mayManage(this.#state.directory.asCaller(this.#principal(principal)), this.#object(object));
  }

  /** Its catalog and schema must exist. Without an owner, it gets its container's. */
  addSecurable(spec: SecurableRef & { readonly owner?: string; readonly grants?: Privileges }): SecurableRef {
    const securable = this.#state.metastore.add(spec.type, spec.name, undefined);
    securable.owner = spec.owner === undefined ? securable.parent?.owner : this.#principal(spec.owner);
    this.setGrants(spec, spec.grants ?? {});
    return { type: spec.type, name: securable.name };
  }

  deleteSecurable(securable: SecurableRef): void {
    this.#state.metastore.delete(this.#securable(securable));
  }

  owner(securable: SecurableRef): string | undefined {
    return this.#securable(securable).owner?.name;
  }

  setOwner(securable: SecurableRef, owner: string): void {
    this.#securable(securable).owner = this.#principal(owner);
  }

  /** Privileges come sorted. A deleted principal is listed as `deleted:<its former name>`. */
  grants(securable: SecurableRef): Privileges {
    const rows = [...this.#securable(securable).grants.current];
    return Object.fromEntries(
      rows.map(([{ name, deleted }, held]) => [deleted ? `deleted:${name}` : name, [...held]]),
    );
  }

  /** Replaces every direct grant. */
  setGrants(securable: SecurableRef, privileges: Privileges): void {
    this.#securable(securable).grants.write(new Map());
    for (const [grantee, held] of Object.entries(privileges)) this.setGrant(securable, grantee, held);
  }

  /** Replaces one grantee's privileges, storing them exactly as given. */
  setGrant(securable: SecurableRef, grantee: string, privileges: readonly string[]): void {
    const { grants, kind } = this.#securable(securable);
    const holder =
      kind === "share" ? this.#securable({ type: "recipient", name: grantee }) : this.#principal(grantee);
    setPrivileges(grants.current, holder, privileges);
    grants.write(grants.current);
  }

  mayAlter(principal: string, securable: SecurableRef): boolean {
    return !refusalToAlter(
      this.#state.directory.asCaller(this.#principal(principal)),
      this.#securable(securable),
    );
  }

  /** Makes the service accept `sent` on a type of securable, and store it as `stored`. */
  rewritePrivilege(type: SecurableKind, sent: string, stored: string): void {
    this.#state.metastore.rewrites.set(`${type} ${sent}`, stored);
  }

  #principal(name: string): Principal {
    const principal = this.#state.directory.find(name);
    if (!principal) throw new Error(`The sandbox has no principal "${name}".`);
    return principal;
  }

  #object({ type, id }: ObjectRef): WorkspaceObject {
    const object = this.#state.workspace.byId(type, id);
    if (!object) throw new Error(`The sandbox has no object /${type}/${id}.`);
    return object;
  }

  #securable({ type, name }: SecurableRef): Securable {
    return this.#state.metastore.get(type, name);
  }
}
