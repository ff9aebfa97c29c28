/** The Entra tenant and its subscriptions: principals, storage accounts and role assignments. */
import { createHash, randomBytes } from "node:crypto";
import { type Caller, Level } from "./access.ts";
import type { Filesystem } from "./filesystem.ts";

export const TENANT_ID = "7e4a4700-0000-4000-8000-000000000001";
export const SUBSCRIPTION_ID = "5ab5c000-0000-4000-8000-000000000001";
export const SECOND_SUBSCRIPTION_ID = "5ab5c000-0000-4000-8000-000000000002";

const isUuid = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

/** No role allows both management and data, which is why a subscription's Owner gets 403 on a path. */
const ROLES = {
  Owner: { arm: ["read", "listKeys/action"], data: Level.none },
  Contributor: { arm: ["read", "listKeys/action"], data: Level.none },
  Reader: { arm: ["read"], data: Level.none },
  "Storage Blob Data Owner": { arm: [], data: Level.superuser },
  "Storage Blob Data Contributor": { arm: [], data: Level.contributor },
  "Storage Blob Data Reader": { arm: [], data: Level.reader },
} as const;

export type Role = keyof typeof ROLES;
export type ArmAction = "read" | "listKeys/action";

/** With nothing set, everything in the tenant. */
export interface RoleScope {
  readonly subscription?: string;
  readonly account?: string;
  readonly filesystem?: string;
}

/** Who a token says that its bearer is. */
export interface Identity {
  readonly id: string;
  readonly groups: readonly string[];
}

export interface Principal extends Identity {
  readonly name: string;
  /** The app registration's id. It is not `id`, and grants nothing in an ACL. */
  readonly clientId: string;
  readonly clientSecret: string;
  /** A user's sign-in name; applications have none. */
  readonly upn: string | undefined;
  /** In PEM. Its private key signs client assertions. */
  readonly certificate: string | undefined;
}

export interface PrincipalOptions {
  readonly id?: string;
  /** Object ids. */
  readonly groups?: readonly string[];
  /** Assigned for the whole tenant. */
  readonly roles?: readonly Role[];
  readonly upn?: string;
  readonly certificate?: string;
}

export interface AccountOptions {
  readonly subscription?: string;
  readonly resourceGroup?: string;
  readonly hierarchical?: boolean;
  readonly sharedKeyAccess?: boolean;
  /** Every data request is refused, as from a network that the account does not admit. */
  readonly firewalled?: boolean;
}

export interface Account {
  readonly name: string;
  /** The ARM id. */
  readonly id: string;
  readonly subscription: string;
  readonly hierarchical: boolean;
  sharedKeyAccess: boolean;
  firewalled: boolean;
  keys: readonly [string, string];
  readonly filesystems: Map<string, Filesystem>;
  /** How many more creates each deleted name will refuse. */
  readonly beingDeleted: Map<string, number>;
}

interface Assignment extends RoleScope {
  readonly assignee: string;
  readonly role: Role;
}

export class Tenant {
  readonly accounts = new Map<string, Account>();
  readonly principals = new Map<string, Principal>();
  #assignments: Assignment[] = [];

  addAccount(name: string, options: AccountOptions = {}): Account {
    if (
      !/^[a-z0-9]{3,24}$/.test(name) ||
      ["metadata", "subscriptions"].includes(name) ||
      this.accounts.has(name)
    ) {
      throw new RangeError(
        `Account name "${name}" is taken, or is not 3 to 24 lower-case letters and digits.`,
      );
    }
    const { subscription = SUBSCRIPTION_ID, resourceGroup = "data-platform" } = options;
    const account: Account = {
      name,
      id: `/subscriptions/${subscription}/resourceGroups/${resourceGroup}/providers/Microsoft.Storage/storageAccounts/${name}`,
      subscription,
      hierarchical: options.hierarchical ?? true,
      sharedKeyAccess: options.sharedKeyAccess ?? true,
      firewalled: options.firewalled ?? false,
      keys: newKeys(),
      filesystems: new Map(),
      beingDeleted: new Map(),
    };
    this.accounts.set(name, account);
    return account;
  }

  /** Replaces any principal of that name. Ids follow from the name, so they are the same in every run. */
  addPrincipal(name: string, options: PrincipalOptions = {}): Principal {
    const principal: Principal = {
      name,
      id: options.id?.toLowerCase() ?? objectId(name),
      groups: options.groups?.map((group) => group.toLowerCase()) ?? [],
      clientId: objectId(`application ${name}`),
      clientSecret: `sandbox~${randomBytes(24).toString("base64url")}`,
      upn: options.upn,
      certificate: options.certificate,
    };
    this.principals.set(name, principal);
    for (const role of options.roles ?? []) this.assignRole(principal.id, role);
    return principal;
  }

  principal(name: string): Principal {
    return named(this.principals, "principal", name);
  }

  account(name: string): Account {
    return named(this.accounts, "account", name);
  }

  findPrincipal(field: "id" | "clientId" | "upn", value: string): Principal | undefined {
    return [...this.principals.values()].find((one) => one[field]?.toLowerCase() === value.toLowerCase());
  }

  /** Any UUID will do, known to the tenant or not. A sign-in name must be known. */
  readonly resolveId = (name: string): string | undefined =>
    isUuid(name) ? name.toLowerCase() : this.findPrincipal("upn", name)?.id;

  assignRole(assignee: string, role: Role, scope: RoleScope = {}): void {
    this.#assignments.push({ ...scope, assignee: assignee.toLowerCase(), role });
  }

  revokeRole(assignee: string, role: Role): void {
    this.#assignments = this.#assignments.filter(
      (one) => one.assignee !== assignee.toLowerCase() || one.role !== role,
    );
  }

  callerAt(identity: Identity, account: Account, filesystem: string): Caller {
    const roles = this.#rolesAt(identity, {
      subscription: account.subscription,
      account: account.name,
      filesystem,
    });
    const level = Math.max(Level.none, ...roles.map((role) => ROLES[role].data)) as Level;
    return { id: identity.id, groups: identity.groups, level };
  }

  mayManage(identity: Identity, action: ArmAction, scope: RoleScope): boolean {
    return this.#rolesAt(identity, scope).some((role) => ROLES[role].arm.some((one) => one === action));
  }

  #rolesAt({ id, groups }: Identity, scope: RoleScope): Role[] {
    const parts = ["subscription", "account", "filesystem"] as const;
    return this.#assignments
      .filter(({ assignee }) => assignee === id || groups.includes(assignee))
      .filter((one) => parts.every((part) => one[part] === undefined || one[part] === scope[part]))
      .map(({ role }) => role);
  }
}

function named<Thing>(things: ReadonlyMap<string, Thing>, what: string, name: string): Thing {
  const thing = things.get(name);
  if (thing) return thing;
  throw new RangeError(`The sandbox has no ${what} "${name}". Use one of: ${[...things.keys()].join(", ")}.`);
}

/** The object id of the principal or group with this name. */
export function objectId(name: string): string {
  const hex = createHash("sha256").update(name).digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

function newKeys(): [string, string] {
  return [randomBytes(64).toString("base64"), randomBytes(64).toString("base64")];
}
