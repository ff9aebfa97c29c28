import type { Facts } from "../../engine/fact-set.ts";
import type { Ref } from "../../engine/model.ts";
import { EVERYONE, type Ownership, principalRef } from "./model.ts";
import { ALL, isImpliedByAll, MANAGE, USE_CATALOG, USE_SCHEMA } from "./privileges.ts";
import type { SecurableType } from "./securables.ts";

/** A user or a service principal, with the groups that it is known to be in. There may be more. */
export interface Identity {
  readonly self: Ref;
  /** Itself and those groups. */
  readonly holders: readonly Ref[];
}

export function identityOf(name: string, groups: readonly string[] = []): Identity {
  const self = principalRef(name);
  return { self, holders: [self, EVERYONE, ...groups.map((group) => principalRef(group))] };
}

export function actsAs({ holders }: Identity, principal: Ownership): boolean {
  return typeof principal !== "string" && holders.some(({ key }) => key === principal.key);
}

export function gives(granted: string, privilege: string): boolean {
  return granted === privilege || (granted === ALL && isImpliedByAll(privilege));
}

/** `levels` are the grants on a securable and on its containers, which it inherits. */
export function holds({ holders }: Identity, privilege: string, levels: readonly Facts[]): boolean {
  return levels.some((facts) =>
    holders.some((to) => facts.within({ to }).some(({ name }) => gives(name, privilege))),
  );
}

const NEEDS: Partial<Record<SecurableType, readonly string[]>> = {
  metastore: [],
  share: [],
  catalog: [MANAGE, USE_CATALOG],
  schema: [MANAGE, USE_SCHEMA],
};

/** What somebody who owns nothing must hold on a securable to change its grants. MANAGE alone does nothing. */
export function neededToManage(type: SecurableType): readonly string[] {
  return NEEDS[type] ?? [MANAGE];
}

/** The same, and what it takes to go on to everything inside it. */
export function neededToManageContents(type: SecurableType): readonly string[] {
  return type === "catalog" ? [...neededToManage(type), USE_SCHEMA] : neededToManage(type);
}
