import pg from "pg";
import { bulleted, Fault } from "../../../engine/fault.ts";
import type { EntityEdit, Goal } from "../../../engine/goal.ts";
import { fact, ref } from "../../../engine/model.ts";
import { type Catalog, PER_GRANT_MEMBERSHIPS } from "../context.ts";
import { describe } from "../describe.ts";
import { renamesIn } from "../entities.ts";
import { membership, OWNERSHIP, roleName, roleRef } from "../model.ts";
import { quoteName } from "../names.ts";
import { storedPassword } from "../password.ts";
import { FLAGS, NEW_ROLE, PARAMETERS } from "../role-settings.ts";
import { type PostgresqlStep, statement } from "./statement.ts";

type Settings = Readonly<Record<string, string | undefined>>;

export interface RoleSteps {
  readonly attributes: readonly PostgresqlStep[];
  /** They follow the memberships, as a role to assume is checked against those. */
  readonly parameters: readonly PostgresqlStep[];
}

export function roleSteps(goal: Goal<Catalog>, { action, ref, settings, secrets }: EntityEdit): RoleSteps {
  const name = roleName(ref);
  const role = quoteName(name);
  const [former] = [...renamesIn(goal)].find(([, renamed]) => renamed === name) ?? [];
  const current: Settings = { ...(goal.live.context.roles.get(former ?? name) ?? NEW_ROLE) };
  // Only a superuser may so much as say NOSUPERUSER.
  const changed = Object.fromEntries(
    Object.entries(settings).filter(([key, value]) => current[key] !== value),
  );

  const creates = action === "create" && former === undefined;
  const clauses = clausesOf(changed);
  const text = [creates ? "CREATE ROLE" : "ALTER ROLE", role, ...clauses].join(" ");
  const { password } = secrets;
  const attributes =
    former === undefined ? [] : [statement(`ALTER ROLE ${quoteName(former)} RENAME TO ${role}`)];
  if (password !== undefined) {
    const secret = password === "" ? "NULL" : pg.escapeLiteral(storedPassword(password));
    attributes.push({ text: `${text} PASSWORD (hidden)`, request: { sql: [`${text} PASSWORD ${secret}`] } });
  } else if (creates || clauses.length > 0) {
    attributes.push(statement(text));
  }
  return {
    attributes,
    parameters: parametersOf(changed).map((clause) => statement(`ALTER ROLE ${role} ${clause}`)),
  };
}

function clausesOf({ connection_limit: limit, valid_until: expiry, ...flags }: Settings): string[] {
  return [
    ...Object.entries(FLAGS).flatMap(([flag, keyword]) =>
      flags[flag] === undefined ? [] : (flags[flag] === "true" ? "" : "NO") + keyword,
    ),
    ...(limit === undefined ? [] : [`CONNECTION LIMIT ${Number(limit)}`]),
    ...(expiry === undefined ? [] : [`VALID UNTIL ${pg.escapeLiteral(expiry)}`]),
  ];
}

function parametersOf(changed: Settings): string[] {
  const unset: Settings = NEW_ROLE;
  return Object.entries(PARAMETERS).flatMap(([setting, parameter]) => {
    const value = changed[setting];
    if (value === undefined) return [];
    if (value === unset[setting]) return `RESET ${quoteName(parameter)}`;
    const items: string[] = setting === "search_path" ? JSON.parse(value) : [value];
    return `SET ${quoteName(parameter)} TO ${items.map(pg.escapeLiteral).join(", ")}`;
  });
}

export function dropStep(goal: Goal<Catalog>, role: string): PostgresqlStep {
  const catalog = goal.live.context;
  refuseLosingGrantees(goal, role);
  const dependencies = catalog.dependencies.get(role) ?? [];
  const releases = dependencies.map(({ database }) => {
    const reassigns = goal.removes.has(fact(ref("contents", database), roleRef(role), OWNERSHIP));
    return { role, database, reassigns };
  });
  const moving = releases.filter(({ reassigns }) => reassigns).map(({ database }) => quoteName(database));
  const text = `DROP ROLE ${quoteName(role)}`;
  const caution = `What ${quoteName(role)} owns in ${moving.join(", ")} passes to ${quoteName(catalog.caller)}, with its data. Its views and SECURITY DEFINER routines will then run with that role's rights.`;
  return { text, request: { sql: [text], releases }, ...(moving.length > 0 && { caution }) };
}

/** Where a membership belongs to its grantor, it would go with it. */
function refuseLosingGrantees(goal: Goal<Catalog>, role: string): void {
  const { version, memberships } = goal.live.context;
  if (version < PER_GRANT_MEMBERSHIPS) return;
  const granted = [...memberships.values()]
    .flat()
    .filter(({ grantor }) => grantor === role)
    .map((row) => membership(row.role, row.member))
    .filter((held) => goal.has(held));
  if (granted.length > 0) throw passedOn(role, describe(granted));
}

export function passedOn(role: string, grants: readonly string[]): Fault {
  return new Fault(
    `Others hold access that ${quoteName(role)} granted`,
    `Dropping the role would take away:${bulleted(grants)}\nGrant that as another role if it is to stay, and revoke it as this one; then run again.`,
    { at: ["subject"] },
  );
}
