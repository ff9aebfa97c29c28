import type { Facts } from "../../engine/fact-set.ts";
import { type Ref, ref } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import type { Securable, SecurableType } from "./securables.ts";

export interface CatalogContext {
  readonly securable: Securable;
  /** What the server showed. The snapshot's facts may also have some that are only taken to be held. */
  readonly listed: Facts;
  /** Ownership is no grant, so it costs a request of its own, which is made once and only if asked for. */
  owner(): Promise<Ownership>;
  /** What its containers grant, likewise. */
  inherited(): Promise<Facts>;
}

/** `hidden` from a caller who may not see the securable, and `unknown` where the API has no such call. */
export type Ownership = Ref | "hidden" | "unknown";

export type CatalogSnapshot = Snapshot<CatalogContext>;

/** A group's name may look like an e-mail address and is case-sensitive, so requests use the spelling. */
interface Spelt extends Ref {
  readonly spelling: string;
}

const LOGIN = /@|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const DELETED = /^deleted:(\d+)$/;

export const EVERYONE = principalRef("account users");

/** Users, service principals and recipients match in any case. Groups match exactly. */
export function principalRef(spelling: string, on?: SecurableType): Ref {
  if (on === "share") return ref("recipient", spelling.toLowerCase());
  const [, id] = DELETED.exec(spelling) ?? [];
  if (id) return ref("deleted", id);
  if (!LOGIN.test(spelling)) return ref("group", spelling);
  const login: Spelt = { ...ref("login", spelling.toLowerCase()), spelling };
  return login;
}

/** A deleted principal keeps its grants, and has only an id. */
export function deletedPrincipal(id: string | bigint): string {
  return `deleted:${id}`;
}

export function spellingOf(principal: Ref | Spelt): string {
  const [name = ""] = principal.path;
  if (principal.kind === "deleted") return deletedPrincipal(name);
  return "spelling" in principal ? principal.spelling : name;
}

export function securableRef({ type, name }: Securable): Ref {
  return ref(type, name);
}

export function unitOf({ type, name }: Securable): string {
  return `${type}/${name}`;
}

export function securableIn(unit: string): Securable {
  const [type, name = ""] = unit.split("/");
  return { type: type as SecurableType, name };
}
