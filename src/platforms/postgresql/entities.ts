import { Fault } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Fact } from "../../engine/model.ts";
import type { Claim, Snapshot } from "../../engine/platform.ts";
import type { Catalog } from "./context.ts";
import type { MembershipDeclaration, RoleDeclaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { missingRole } from "./existence.ts";
import { MEMBER, membership, OWNERSHIP, roleName, roleRef } from "./model.ts";
import { quoteName } from "./names.ts";

export function isCreator({ memberships }: Catalog, role: string, member: string): boolean {
  return memberships.get(member)?.some((row) => row.role === role && row.asCreator) ?? false;
}

export function resolveMembership(
  { role, member, admin }: MembershipDeclaration,
  live: Snapshot<Catalog>,
): Claim {
  const { context: catalog, facts } = live;
  const held = membership(role, member);
  // A role's creator has the option already, and the server refuses to grant it twice.
  const needsOption = admin && !isCreator(catalog, role, member);
  return {
    subject: `the membership of ${quoteName(member)} in ${quoteName(role)}${admin ? ", with ADMIN OPTION" : ""}`,
    owns: [{ on: held.on, to: held.to }],
    wants: needsOption ? [held, membership(role, member, true)] : [held],
    orphaned: !facts.has(held),
    obstacle: missingRole(live, member, "grantee") ?? missingRole(live, role, "granted"),
  };
}

export function resolveRole(declared: RoleDeclaration, live: Snapshot<Catalog>): Claim {
  const catalog = live.context;
  const { name, roles, password, formerName } = declared;
  const ref = roleRef(name);
  const former = formerName === undefined ? undefined : catalog.roles.get(formerName);
  // ADMIN OPTION cannot be declared here, so it is left to whoever gave it. What a renamed role owns follows it.
  const only = (held: Fact): boolean =>
    held.name === OWNERSHIP
      ? declared.reassigns && !former
      : held.name === MEMBER && !held.option && roles !== undefined;
  const obstacles = [
    former && catalog.roles.has(name) ? nameTaken(name) : undefined,
    ...(roles ?? []).map((role) => missingRole(live, role, "roles")),
  ];
  return {
    subject: nameOf(ref),
    owns: [{ to: ref, only }],
    wants: (roles ?? []).map((role) => membership(role, name)),
    entity: {
      ref,
      // A new name for an oid that exists is a rename, and the read-back checks that it is the same role.
      settings: { ...declared.settings, ...(former && { oid: former.oid }) },
      secrets: password === undefined ? {} : { password },
      tenure: declared.tenure,
    },
    obstacle: obstacles.find((obstacle) => obstacle),
  };
}

/** The new names of the roles that a goal renames, by their present ones. */
export function renamesIn(goal: Goal<Catalog>): Map<string, string> {
  const renames = new Map<string, string>();
  for (const { ref, settings } of goal.edited("create").filter((edit) => edit.settings.oid)) {
    for (const [name, { oid }] of goal.live.context.roles)
      if (oid === settings.oid) renames.set(name, roleName(ref));
  }
  return renames;
}

function nameTaken(name: string): Fault {
  const detail = "A role cannot be renamed to it. Choose another name, or drop that role first.";
  return new Fault(`Role ${quoteName(name)} already exists`, detail, { at: ["subject"] });
}
