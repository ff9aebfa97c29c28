/** A policy's names for the platform's accounts and objects, and back. */

import { type Ref, ref } from "../../../engine/model.ts";
import type { Server } from "../../../platforms/mysql/context.ts";
import type { AccountName, Target } from "../../../platforms/mysql/declaration.ts";
import { roleText } from "../../../platforms/mysql/model.ts";
import { checkedName, roleName, splitAccount, userName } from "../../../platforms/mysql/names.ts";
import { literalPatternOf, plainNameOf } from "../../../platforms/mysql/patterns.ts";

/** On MySQL a role is an account like any other, so it has its host. */
export function principalOf({ kind, path: [name = "", host] }: Ref): string {
  if (kind === "role") return name.includes("@") ? `${name}@` : name;
  return `${name}@${host}`;
}

export function objectOf(on: Ref, { partialRevokes }: Server): Ref {
  const [stored = ""] = on.path;
  if (on.kind === "account" || on.kind === "role") return ref("role", roleText(on));
  if (on.kind === "proxy") return ref("proxy", on.path.join("@"));
  if (on.kind !== "database" || partialRevokes) return on;
  const name = plainNameOf(stored);
  return literalPatternOf(name) === stored ? ref("database", name) : ref("database_pattern", stored);
}

export type Habits = Pick<Server, "flavor" | "partialRevokes">;

/** A bare name is a role. So on MariaDB is `name@`, which is how a role with an @ in its name is written. */
export function accountName(principal: string, { flavor }: Pick<Server, "flavor">): AccountName {
  const account = splitAccount(principal);
  if (account && (account.host !== "" || flavor === "mysql")) return userName(account.user, account.host);
  return { user: roleName(account?.user ?? principal, "to"), host: null };
}

export function targetOf({ kind, path: [first = "", name = ""] }: Ref, { partialRevokes }: Habits): Target {
  if (kind === "global") return { level: "global" };
  if (kind === "proxy") return { level: "proxy", account: accountName(first, { flavor: "mysql" }) };
  const stored = kind === "database" && !partialRevokes ? literalPatternOf(first) : first;
  const database = checkedName("database", stored, "on");
  if (kind === "table") return { level: kind, database, name: checkedName(kind, name, "on") };
  if (kind === "procedure" || kind === "function")
    return { level: kind, database, name: checkedName("routine", name, "on") };
  return { level: "database", database };
}
