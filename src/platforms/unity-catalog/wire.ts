/** The permissions API's bodies, to and from facts. */

import type { Page } from "../../connect/databricks/pages.ts";
import { type Fact, fact, type Ref } from "../../engine/model.ts";
import { deletedPrincipal, principalRef, securableRef, spellingOf } from "./model.ts";
import { canonicalPrivilege } from "./privileges.ts";
import type { Securable } from "./securables.ts";
import type { GrantChange } from "./steps.ts";

/** An empty list is `{}`. */
export interface GrantsPage<Privilege = string> extends Page {
  readonly privilege_assignments?: readonly {
    readonly principal?: string;
    readonly principal_id?: bigint | string;
    readonly privileges?: readonly Privilege[];
  }[];
}

export interface EffectivePrivilege {
  readonly privilege: string;
  readonly inherited_from_type?: string;
}

export function onWire({ to, add, remove }: GrantChange): object {
  return {
    ...(to.kind === "deleted" ? { principal_id: BigInt(to.path.join()) } : { principal: spellingOf(to) }),
    ...(add.length > 0 && { add }),
    ...(remove.length > 0 && { remove }),
  };
}

/** A privilege, and where it is granted. */
export type Source = readonly [on: Ref, privilege: string];

export function direct(securable: Securable): (privilege: string) => Source[] {
  const on = securableRef(securable);
  return (privilege) => [[on, privilege]];
}

export function factsIn<Privilege>(
  page: GrantsPage<Privilege>,
  securable: Securable,
  sourceOf: (privilege: Privilege) => Source[],
): Fact[] {
  return (page.privilege_assignments ?? []).flatMap(({ principal, principal_id: id, privileges }) => {
    const name = principal || (id && deletedPrincipal(id));
    if (!name) return [];
    const to = principalRef(name, securable.type);
    return (privileges ?? [])
      .flatMap(sourceOf)
      .map(([on, privilege]) => fact(on, to, canonicalPrivilege(privilege)));
  });
}
