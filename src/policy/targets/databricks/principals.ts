/** A name with an @ is a user's, an application id is a service principal's, and any other is a group's. */
import type { Ref } from "../../../engine/model.ts";
import { group, login, spellingOf } from "../../../platforms/databricks/model.ts";
import { APPLICATION_ID } from "../../../platforms/databricks/wire.ts";

const PREFIX = /^(group|user):(.+)$/is;

function looksLikeLogin(name: string): boolean {
  return name.includes("@") || APPLICATION_ID.test(name.toLowerCase());
}

export function principalRef(text: string): Ref {
  const [, prefix, name = text] = PREFIX.exec(text) ?? [];
  const isLogin = prefix ? prefix.toLowerCase() === "user" : looksLikeLogin(name);
  return isLogin ? login(name) : group(name);
}

export function prefixed(principal: Ref): string {
  return `${principal.kind === "login" ? "user" : "group"}:${spellingOf(principal)}`;
}

/** The prefix is there only where the name alone would mislead. */
export function principalText(principal: Ref): string {
  const name = spellingOf(principal);
  return principalRef(name).key === principal.key ? name : prefixed(principal);
}

/** A pattern keeps its prefix, as `group:*` is less than `*`. */
export function canonicalPrincipal(text: string): string {
  return (PREFIX.test(text) && text.includes("*") ? prefixed : principalText)(principalRef(text));
}
