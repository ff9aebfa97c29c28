export type PrincipalKind = "user" | "service-principal" | "group";

/** Where a principal is known: a workspace-local group only here, an unassigned one only in the account. */
export type Reach = "workspace" | "account" | "both";

/** Whoever can hold a grant: a principal, or the recipient of a share. */
export interface Grantee {
  readonly id: string;
  readonly name: string;
  deleted: boolean;
}

export interface Principal extends Grantee {
  readonly kind: PrincipalKind;
  readonly displayName: string;
  readonly reach: Reach;
  readonly groups: Set<Principal>;
  readonly members: Set<Principal>;
}

export interface Caller {
  readonly principal: Principal;
  /** The principal and every group that it is in, at any depth. */
  readonly identities: ReadonlySet<Principal>;
  readonly isAdmin: boolean;
}

export interface NewPrincipal {
  readonly kind: PrincipalKind;
  /** An e-mail address, an application id or a group's name. */
  readonly name: string;
  readonly displayName?: string;
  readonly reach?: Reach;
}

/** Users, service principals and groups. Group names are case-sensitive; the others are not. */
export class Directory {
  readonly admins: Principal;
  readonly users: Principal;
  readonly #accountUsers: Principal;
  readonly #groups = new Map<string, Principal>();
  readonly #logins = new Map<string, Principal>();
  readonly #nextId: () => string;

  constructor(nextId: () => string) {
    this.#nextId = nextId;
    this.admins = this.add({ kind: "group", name: "admins", reach: "workspace" });
    this.users = this.add({ kind: "group", name: "users", reach: "workspace" });
    this.#accountUsers = this.add({ kind: "group", name: "account users", reach: "account" });
  }

  add({ kind, name, displayName = name, reach = "both" }: NewPrincipal): Principal {
    const principal: Principal = {
      id: this.#nextId(),
      kind,
      name: kind === "group" ? name : name.toLowerCase(),
      displayName,
      reach,
      groups: new Set(),
      members: new Set(),
      deleted: false,
    };
    if (this.#index(kind).has(principal.name)) throw new Error(`The ${kind} "${name}" already exists.`);
    this.#index(kind).set(principal.name, principal);
    if (kind !== "group") {
      this.join(principal, this.#accountUsers);
      if (reach !== "account") this.join(principal, this.users);
    }
    return principal;
  }

  delete(principal: Principal): void {
    principal.deleted = true;
    this.#index(principal.kind).delete(principal.name);
    for (const group of principal.groups) this.leave(principal, group);
    for (const member of principal.members) this.leave(member, principal);
  }

  join(member: Principal, group: Principal): void {
    member.groups.add(group);
    group.members.add(member);
  }

  leave(member: Principal, group: Principal): void {
    member.groups.delete(group);
    group.members.delete(member);
  }

  group(name: string): Principal | undefined {
    return this.#groups.get(name);
  }

  /** A user or a service principal. */
  login(name: string): Principal | undefined {
    return this.#logins.get(name.toLowerCase());
  }

  find(name: string): Principal | undefined {
    return this.group(name) ?? this.login(name);
  }

  all(kind: PrincipalKind): Principal[] {
    return [...this.#index(kind).values()].filter((principal) => principal.kind === kind);
  }

  asCaller(principal: Principal): Caller {
    const identities = new Set([principal]);
    // A Set visits what is added to it on the way, and each member once.
    for (const member of identities) for (const group of member.groups) identities.add(group);
    return { principal, identities, isAdmin: identities.has(this.admins) };
  }

  #index(kind: PrincipalKind): Map<string, Principal> {
    return kind === "group" ? this.#groups : this.#logins;
  }
}
