import { randomBytes } from "node:crypto";
import { Fault } from "../../../engine/fault.ts";
import type { Declaration } from "../../../platforms/mysql/declaration.ts";
import { canonicalPlugin, PASSWORD_PLUGINS, roleName } from "../../../platforms/mysql/names.ts";
import { parsePrivileges } from "../../../platforms/mysql/privileges.ts";
import { canonicalRequirement } from "../../../platforms/mysql/requirement.ts";
import { type Account, type Grant, MEMBER } from "../../dialect.ts";
import { accountName, type Habits, targetOf } from "./names.ts";

export function declarationsOf(
  { to, on, privileges, options, additive }: Grant,
  server: Habits,
): Declaration[] {
  const shared = {
    grantee: accountName(to, server),
    grantable: options.grantable === true,
    authoritative: !additive,
  };
  if (on.kind !== "role") {
    if (options.default)
      throw new Fault("Only roles can be a default", "Remove the key.", { at: ["default"] });
    const target = targetOf(on, server);
    return [{ kind: "privileges", target, privileges: parsePrivileges(privileges, target.level), ...shared }];
  }
  if (privileges.join() !== MEMBER)
    throw new Fault("A role has no privileges to grant", "Write roles: [NAME].");
  const roles = on.path.map((name) => roleName(name, "roles"));
  const activation: Declaration = { kind: "default-roles", roles, ...shared, grantable: false };
  return [{ kind: "roles", roles, ...shared }, ...(options.default ? [activation] : [])];
}

export function accountDeclaration(
  { kind, name, options }: Account,
  server: Habits,
  isNew: boolean,
): Declaration {
  const account = accountName(name, server);
  if (kind === "role") {
    if (account.host === null || account.host === "%") return { kind, name: account.user };
    throw new Fault(`The role ${name} has a host`, "Leave the host out, or list it as a locked login.");
  }
  if (account.host === null) throw new Fault(`The login ${name} has no host`, `Write ${name}% for any host.`);
  const plugin = typeof options.plugin === "string" ? canonicalPlugin(options.plugin) : undefined;
  if (plugin !== undefined && PASSWORD_PLUGINS.includes(plugin)) {
    throw new Fault(
      `${plugin} needs a password`,
      "A policy holds none. Remove the plugin, and set the password by other means.",
      { at: ["plugin"] },
    );
  }
  const require =
    typeof options.require === "string" ? canonicalRequirement(options.require, "require") : undefined;
  // Anybody could log in to an account that has no password. This one fits any password policy, and is thrown away.
  const credentials =
    isNew && !plugin ? { password: `${randomBytes(18).toString("base64url")}aA1!` } : undefined;
  return {
    kind: "user",
    account,
    settings: { plugin, require, locked: options.locked ? "yes" : "no" },
    credentials,
  };
}
