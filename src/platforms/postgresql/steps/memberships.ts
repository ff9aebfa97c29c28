import type { Goal } from "../../../engine/goal.ts";
import type { Fact } from "../../../engine/model.ts";
import { hasFlag } from "../access.ts";
import { type Catalog, type Membership, PER_GRANT_MEMBERSHIPS } from "../context.ts";
import { isCreator, renamesIn } from "../entities.ts";
import { MEMBER, membership, roleName, withOption } from "../model.ts";
import { quoteName } from "../names.ts";
import { AS_ITSELF, actingAs, stepAs } from "./stance.ts";
import { type PostgresqlStep, statement } from "./statement.ts";

/** They run once roles have their new names. A role that is dropped takes its memberships with it. */
export function membershipSteps(goal: Goal<Catalog>): PostgresqlStep[] {
  const catalog = goal.live.context;
  const renames = renamesIn(goal);
  const formerNames = new Map([...renames].map(([former, name]) => [name, former]));
  const as = (names: Map<string, string>, { on, to, option }: Fact): Fact =>
    membership(roleName(on), names.get(roleName(to)) ?? roleName(to), option);
  const only = ({ name, on, to }: Fact): boolean => name === MEMBER && !goal.drops(on) && !goal.drops(to);

  const grants = goal.adds
    .within({ only })
    .filter((added) => !goal.live.facts.has(as(formerNames, added)))
    .filter((added) => added.option || !goal.adds.has(withOption(added, true)));
  const revokes = goal.removes
    .within({ only })
    .filter((removed) => !goal.has(as(renames, removed)))
    .filter((removed) => !removed.option || !goal.removes.has(withOption(removed, false)))
    .flatMap(({ on, to, option }) =>
      rowsOf(catalog, roleName(to))
        .filter((row) => row.role === roleName(on) && (row.admin || !option))
        .map((row) => {
          const member = quoteName(renames.get(row.member) ?? row.member);
          return rowStep(
            goal,
            row,
            `REVOKE ${option ? "ADMIN OPTION FOR " : ""}${quoteName(row.role)} FROM ${member}`,
          );
        }),
    );
  return [
    ...inheritSteps(goal, formerNames),
    ...grants.map((added) => grantStep(catalog, added)),
    ...revokes,
  ];
}

function rowsOf({ memberships }: Catalog, member: string): Membership[] {
  return (memberships.get(member) ?? []).filter(({ asCreator }) => !asCreator);
}

function grantStep(catalog: Catalog, { on, to, option }: Fact): PostgresqlStep {
  const [role, member] = [roleName(on), roleName(to)];
  // A superuser's grant would merge into the creator's row, and revoking it would take that away.
  const apart = isCreator(catalog, role, member) && hasFlag(catalog, catalog.caller, "superuser");
  const suffix = (option ? " WITH ADMIN OPTION" : "") + (apart ? ` GRANTED BY ${quoteName(member)}` : "");
  return statement(`GRANT ${quoteName(role)} TO ${quoteName(member)}${suffix}`);
}

/** Where each membership has its own INHERIT, the role's attribute is only the default for new ones. */
function inheritSteps(goal: Goal<Catalog>, formerNames: Map<string, string>): PostgresqlStep[] {
  const catalog = goal.live.context;
  if (catalog.version < PER_GRANT_MEMBERSHIPS) return [];
  return [...goal.edits.values()].flatMap(({ ref, settings: { inherit } }) => {
    const name = roleName(ref);
    const former = formerNames.get(name) ?? name;
    if (inherit === undefined || inherit === catalog.roles.get(former)?.inherit) return [];
    return rowsOf(catalog, former)
      .filter((row) => String(row.inherit) !== inherit)
      .map((row) =>
        rowStep(goal, row, `GRANT ${quoteName(row.role)} TO ${quoteName(name)} WITH INHERIT ${inherit}`),
      );
  });
}

/** Changes one row, which takes the rights of its grantor where the server keeps a row for each. */
function rowStep(
  { live }: Goal<Catalog>,
  { role, member, grantor }: Membership,
  sql: string,
): PostgresqlStep {
  const catalog = live.context;
  if (catalog.version < PER_GRANT_MEMBERSHIPS) return statement(sql);
  const stance = hasFlag(catalog, catalog.caller, "superuser") ? AS_ITSELF : actingAs(live, grantor);
  return stepAs(catalog, grantor, stance, `${sql} GRANTED BY ${quoteName(grantor)}`, () => [
    `the membership of ${quoteName(member)} in ${quoteName(role)}, granted by ${quoteName(grantor)}`,
  ]);
}
