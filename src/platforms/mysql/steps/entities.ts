import mysql from "mysql2";
import { Fault } from "../../../engine/fault.ts";
import type { EntityEdit } from "../../../engine/goal.ts";
import { conceal } from "../../../support/secrets.ts";
import type { MysqlGoal } from "../context.ts";
import { sqlOf } from "../model.ts";
import { AWS_PLUGIN, PASSWORD_PLUGINS, quoteName } from "../names.ts";
import { type Clause, type MysqlStep, merged, stepOf } from "./statement.ts";

export function createAndAlter(goal: MysqlGoal): MysqlStep[] {
  const plain: Clause[] = [];
  const others = [...goal.edited("create"), ...goal.edited("update")].flatMap((edit) => {
    const { action, ref, settings, secrets } = edit;
    if (ref.kind === "database") return [databaseStep(edit)];
    if (secrets.entraIdentity) return entraSteps(edit);
    if (action === "update" || settings.plugin || Object.keys(secrets).length > 0)
      return accountSteps(edit, goal);
    plain.push({ head: settings.role ? "CREATE ROLE" : "CREATE USER", account: ref, tail: optionsOf(edit) });
    return [];
  });
  return [...merged(plain), ...others];
}

export function drop(goal: MysqlGoal): MysqlStep[] {
  const refs = goal.edited("drop").map(({ ref }) => ref);
  const accounts = refs
    .filter(({ kind }) => kind !== "database")
    .map((account) => {
      const isRole = goal.live.entities?.get(account.key)?.settings.role === "yes";
      return { head: isRole ? "DROP ROLE" : "DROP USER", account };
    });
  const databases = refs.filter(({ kind }) => kind === "database");
  return [
    ...merged(accounts),
    ...databases.map(({ path }) => stepOf(`DROP DATABASE ${path.map(quoteName)}`)),
  ];
}

function databaseStep({ action, ref, settings: { charset, collation } }: EntityEdit): MysqlStep {
  const clauses = [
    charset && ` CHARACTER SET ${quoteName(charset)}`,
    collation && ` COLLATE ${quoteName(collation)}`,
  ];
  return stepOf(
    `${action === "create" ? "CREATE" : "ALTER"} DATABASE ${ref.path.map(quoteName)}${clauses.join("")}`,
  );
}

function optionsOf({ settings }: EntityEdit): string {
  const limits = ["max_user_connections", "max_statement_time"]
    .filter((name) => settings[name] !== undefined)
    .map((name) => ` ${name.toUpperCase()} ${Number(settings[name])}`);
  const lock = settings.locked ? ` ACCOUNT ${settings.locked === "yes" ? "LOCK" : "UNLOCK"}` : "";
  return `${settings.require ? ` REQUIRE ${settings.require}` : ""}${limits.length > 0 ? ` WITH${limits.join("")}` : ""}${lock}`;
}

function accountSteps(edit: EntityEdit, goal: MysqlGoal): MysqlStep[] {
  const { action, ref, secrets } = edit;
  const start = `${action === "create" ? "CREATE" : "ALTER"} USER ${sqlOf(ref)}`;
  const secret = secretLiteral(edit, goal);
  const retains = secrets.oldPassword === "retain" && secrets.password !== undefined;
  const rest = (shown: string | undefined): string =>
    `${identified(edit, goal, shown)}${retains ? " RETAIN CURRENT PASSWORD" : ""}${optionsOf(edit)}`;
  const main: MysqlStep = {
    request: start + rest(secret),
    text: start + rest(secret && "<secret>"),
    // A second time, it would retain the new password in place of the old.
    once: retains,
  };
  const discard = secrets.oldPassword === "discard" ? [stepOf(`${start} DISCARD OLD PASSWORD`)] : [];
  return main.text === start && action === "update" ? discard : [main, ...discard];
}

function secretLiteral({ secrets: { password, hashHex } }: EntityEdit, goal: MysqlGoal): string | undefined {
  const quoted = (secret: string): string => `'${conceal(mysql.escape(conceal(secret)).slice(1, -1))}'`;
  if (hashHex === undefined) return password === undefined ? undefined : quoted(password);
  // MySQL's hashes may hold any byte. MariaDB's are text, and it takes no hex literal here.
  const hash = Buffer.from(hashHex, "hex");
  return goal.live.context.server.flavor === "mysql"
    ? `0x${conceal(hash.toString("hex"))}`
    : quoted(hash.toString());
}

function identified(
  { ref, settings, secrets }: EntityEdit,
  goal: MysqlGoal,
  secret: string | undefined,
): string {
  const current = goal.live.entities?.get(ref.key)?.settings;
  const plugin = settings.plugin ?? current?.plugin;
  const through = plugin ? ` WITH ${quoteName(plugin)}` : "";
  if (secret === undefined) {
    if (!settings.plugin) return "";
    if (current && PASSWORD_PLUGINS.includes(settings.plugin)) {
      throw new Fault(
        `${sqlOf(ref)} would be left without a password`,
        `The server cannot carry a password over to ${settings.plugin}. Declare one, or its hash, with the plugin.`,
        { at: ["plugin"] },
      );
    }
    return ` IDENTIFIED${through}${plugin === AWS_PLUGIN ? " AS 'RDS'" : ""}`;
  }
  if (secrets.password !== undefined && !settings.plugin && plugin && !PASSWORD_PLUGINS.includes(plugin)) {
    throw new Fault(
      `${sqlOf(ref)} does not log in with a password`,
      `It uses ${plugin}. Name a plugin that takes passwords, such as ${PASSWORD_PLUGINS[0]}.`,
      { at: ["plugin"] },
    );
  }
  if (secrets.hashHex !== undefined) return ` IDENTIFIED${through} AS ${secret}`;
  if (goal.live.context.server.flavor === "mysql")
    return ` IDENTIFIED${settings.plugin ? through : ""} BY ${secret}`;
  // On MariaDB, a plain IDENTIFIED BY also puts the account back on the native plugin.
  return plugin ? ` IDENTIFIED${through} USING PASSWORD(${secret})` : ` IDENTIFIED BY ${secret}`;
}

/** Azure Database for MySQL has a statement of its own for these, which takes no options. */
function entraSteps(edit: EntityEdit): MysqlStep[] {
  const { ref, secrets } = edit;
  const [user = "", host = ""] = ref.path;
  const identity = secrets.entraIdentity ?? "";
  const create =
    secrets.entraType === "service_principal"
      ? `CREATE AADUSER ${sqlOf(ref)} IDENTIFIED BY ${mysql.escape(identity)}`
      : `CREATE AADUSER ${quoteName(identity)}@${quoteName(host)} AS ${mysql.escape(user)}`;
  const options = optionsOf(edit);
  return [create, ...(options ? [`ALTER USER ${sqlOf(ref)}${options}`] : [])].map((sql) => stepOf(sql));
}
