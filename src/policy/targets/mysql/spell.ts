import type { Fact, LiveEntity, Ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import type { MysqlContext, Server } from "../../../platforms/mysql/context.ts";
import {
  DEFAULT_ROLE,
  MEMBER as EDGE,
  hasOwnOption,
  isAboutRole,
  optionOf,
} from "../../../platforms/mysql/model.ts";
import { AWS_PLUGIN } from "../../../platforms/mysql/names.ts";
import {
  ALL,
  formatPrivileges,
  parsePrivileges,
  STATIC_PRIVILEGES,
} from "../../../platforms/mysql/privileges.ts";
import { type Account, type Entry, MEMBER } from "../../dialect.ts";
import { objectOf, principalOf } from "./names.ts";

const GRANTABLE = { grantable: true } as const;

export function privilegeOf(held: Fact): string {
  if (isAboutRole(held)) return MEMBER;
  return held.column === undefined ? held.name : formatPrivileges([held]).join();
}

export function spell(held: Fact, { facts, context: { server } }: Snapshot<MysqlContext>): Entry {
  const { on, to, name, option } = held;
  const entry = { to: principalOf(to), on: objectOf(on, server), privilege: privilegeOf(held) };
  if (name === DEFAULT_ROLE) return { ...entry, options: { default: true }, passive: true };
  // MariaDB makes a role's creator its administrator, unasked.
  const passive =
    name === EDGE && server.flavor === "mariadb" && to.key === server.caller.key && facts.has(optionOf(held));
  // On the global level, a line that lists GRANT OPTION gives each of its dynamic privileges an option too.
  const grantable =
    option &&
    (name === EDGE || hasOwnOption(server, held) || (on.kind === "global" && server.flavor === "mysql"));
  return { ...entry, options: grantable ? GRANTABLE : undefined, passive };
}

export function spellAccount({ ref: account, settings }: LiveEntity): Account | undefined {
  if (account.kind === "database") return undefined;
  const name = principalOf(account);
  if (name === "PUBLIC") return undefined;
  if (settings.role === "yes" && (account.path[1] ?? "%") === "%") return { kind: "role", name, options: {} };
  const options = {
    ...(settings.locked === "yes" && { locked: true as const }),
    ...(settings.plugin === AWS_PLUGIN && { plugin: AWS_PLUGIN }),
    ...((settings.require ?? "NONE") !== "NONE" && { require: settings.require }),
  };
  return { kind: "login", name, options };
}

/** Joins columns, and says ALL below the global level, where what it means does not vary with plugins. */
export function abbreviate(
  { kind }: Ref,
  privileges: readonly string[],
  { flavor }: Server,
): readonly string[] {
  if (kind !== "table" && !kind.startsWith("database")) return privileges;
  const all = STATIC_PRIVILEGES[flavor][kind === "table" ? kind : "database"];
  const onColumns = privileges.filter((privilege) => privilege.endsWith(")"));
  const whole = privileges.filter((privilege) => !onColumns.includes(privilege));
  const short = all.every((name) => whole.includes(name))
    ? [ALL, ...whole.filter((name) => !all.includes(name))]
    : whole;
  return [...short, ...formatPrivileges(parsePrivileges(onColumns, "table"))];
}
