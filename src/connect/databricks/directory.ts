/** Who exists and who is in which group, from SCIM. */
import { getOrCreate } from "../../engine/collections.ts";
import type { DatabricksClient } from "./client.ts";
import { unlessRefused } from "./errors.ts";

export interface Principal {
  readonly kind: "user" | "service-principal" | "group";
  /** An e-mail address or an application id in lower case, or a group's name as it is. */
  readonly name: string;
  readonly active: boolean;
}

/** One way of being in a group. */
export interface Membership {
  readonly member: Principal;
  /** The shortest chain of groups, from the member's own to the one that was asked about. */
  readonly via: readonly string[];
}

export interface Directory {
  readonly principals: readonly Principal[];
  /** The users, service principals and groups in a group, at any depth. */
  membersOf(group: string): readonly Membership[];
  /** Why memberships may be missing, as a sentence. */
  readonly unseen?: string;
}

/** Workspace permissions go by a workspace's groups, and Unity Catalog by its account's. */
const SIDES = {
  workspace: { base: "/api/2.0/preview/scim/v2", everybody: "users" },
  account: { base: "/api/2.0/account/scim/v2", everybody: "account users" },
} as const;

const COLLECTIONS = [
  { kind: "user", path: "Users", field: "userName", links: "active,groups" },
  { kind: "service-principal", path: "ServicePrincipals", field: "applicationId", links: "active,groups" },
  { kind: "group", path: "Groups", field: "displayName", links: "members,groups" },
] as const;

const PAGE_SIZE = 10_000;

interface Link {
  readonly value?: string;
  readonly type?: string;
}

interface ScimRecord {
  readonly id?: string;
  readonly userName?: string;
  readonly applicationId?: string;
  readonly displayName?: string;
  readonly active?: boolean;
  readonly groups?: readonly Link[];
  readonly members?: readonly Link[];
}

interface ScimPage {
  readonly totalResults?: bigint;
  readonly Resources?: readonly ScimRecord[];
}

interface Listed {
  readonly principal: Principal;
  readonly record: ScimRecord;
}

/** A refusal is no error: the answer then has the caller's own groups, and says what it lacks. */
export async function readDirectory(client: DatabricksClient, side: keyof typeof SIDES): Promise<Directory> {
  const { base, everybody } = SIDES[side];
  const lists = await Promise.all(COLLECTIONS.map((each) => unlessRefused(list(client, base, each))));
  const listed = lists.flatMap((each) => each ?? []);
  const members = directMembers(listed);
  const principals = listed.map(({ principal }) => principal);
  const caller = await client.caller();
  const isWhole = !lists.includes(undefined) && (caller.isAdmin || members.size > 0);

  if (!isWhole) {
    const known = principals.find(({ kind, name }) => kind !== "group" && name === caller.name);
    const kind = caller.name.includes("@") ? "user" : "service-principal";
    const self: Principal = known ?? { kind, name: caller.name, active: true };
    if (!known) principals.push(self);
    for (const group of caller.groups) getOrCreate(members, group, () => new Set()).add(self);
  }
  members.set(everybody, new Set(principals.filter(({ kind }) => kind !== "group")));

  const known = new Map<string, Membership[]>();
  return {
    principals,
    membersOf: (group) => getOrCreate(known, group, () => descend(group, members)),
    unseen: isWhole
      ? undefined
      : `Who is in the ${side}'s groups is hidden from ${caller.name}. A workspace admin can see it.`,
  };
}

async function list(
  client: DatabricksClient,
  base: string,
  { kind, path, field, links }: (typeof COLLECTIONS)[number],
): Promise<Listed[]> {
  const records = new Map<string | undefined, ScimRecord>();
  for (let startIndex = 1; ; ) {
    const query = { attributes: `id,${field},${links}`, startIndex, count: PAGE_SIZE };
    const { Resources: page = [], totalResults } = await client.get<ScimPage>(`${base}/${path}`, query);
    const before = records.size;
    for (const record of page) records.set(record.id ?? record[field], record);
    startIndex += page.length;
    if (records.size === before || (totalResults !== undefined && startIndex > totalResults)) break;
  }
  let all = [...records.values()];
  // An account's listing leaves the members out, and gives them only group by group.
  if (kind === "group" && !all.some(({ members }) => members) && (await client.caller()).isAdmin) {
    all = await Promise.all(
      all.map(({ id = "" }) => client.get<ScimRecord>(`${base}/${path}/${encodeURIComponent(id)}`)),
    );
  }
  return all.flatMap((record) => {
    const name = kind === "group" ? record[field] : record[field]?.toLowerCase();
    return name ? [{ principal: { kind, name, active: record.active !== false }, record }] : [];
  });
}

/** By the group's name. A membership may be listed at either of its ends. */
function directMembers(listed: readonly Listed[]): Map<string, Set<Principal>> {
  const byId = new Map(listed.map(({ record, principal }) => [record.id, principal]));
  const members = new Map<string, Set<Principal>>();
  const join = (member: Principal | undefined, group: Principal | undefined): void => {
    if (member && group) getOrCreate(members, group.name, () => new Set()).add(member);
  };
  for (const { principal, record } of listed) {
    for (const { value } of record.members ?? []) join(byId.get(value), principal);
    for (const { value, type } of record.groups ?? [])
      if (type !== "indirect") join(principal, byId.get(value));
  }
  return members;
}

function descend(group: string, members: ReadonlyMap<string, ReadonlySet<Principal>>): Membership[] {
  const found = new Map<Principal, readonly string[]>();
  for (const member of members.get(group) ?? []) found.set(member, [group]);
  // A Map visits what is added to it on the way, and each key once.
  for (const [{ kind, name }, via] of found) {
    for (const member of (kind === "group" && members.get(name)) || []) {
      if (!found.has(member)) found.set(member, [name, ...via]);
    }
  }
  return [...found].map(([member, via]) => ({ member, via }));
}
