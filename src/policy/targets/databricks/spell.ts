import type { Fact, Ref } from "../../../engine/model.ts";
import { SHARED } from "../../../platforms/databricks/declaration.ts";
import type { Found } from "../../../platforms/databricks/inventory.ts";
import { isBuiltIn, login, typeOf } from "../../../platforms/databricks/model.ts";
import { MANAGE, OWNER } from "../../../platforms/databricks/object-types.ts";
import type { Entry } from "../../dialect.ts";
import type { LiveRef } from "./names.ts";
import { principalText } from "./principals.ts";

export function isShared({ segment, name }: Found): boolean {
  return segment === "directories" && name === SHARED;
}

/** Whose CAN_MANAGE the server may insist on: a cluster's creator, and the user or application of a home folder. */
function keeperOf(found: Found): Ref | undefined {
  const home = found.segment === "directories" ? /^\/Users\/([^/]+)$/.exec(found.name)?.[1] : undefined;
  const name = typeOf(found).staysWithCreator ? found.creator : home;
  return name ? login(name) : undefined;
}

export function spell(fact: Fact, on: LiveRef): Entry | undefined {
  const { found } = on;
  if (isBuiltIn(found, fact) || isShared(found)) return undefined;
  const isKept = fact.name === MANAGE && keeperOf(found)?.key === fact.to.key;
  if (isKept && found.segment === "directories") return undefined;
  return { to: principalText(fact.to), on, privilege: fact.name, passive: isKept || fact.name === OWNER };
}
