import { Fault, type Notice } from "../../engine/fault.ts";
import { type Fact, fact, type Ref, ref } from "../../engine/model.ts";
import type { Claim, Snapshot } from "../../engine/platform.ts";
import type { Catalog } from "./context.ts";
import type { Declaration, DefaultsDeclaration, PrivilegesDeclaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { resolveMembership, resolveRole } from "./entities.ts";
import { missingObject, missingRole } from "./existence.ts";
import { defaultsRef, granteeSql, roleName, roleRef } from "./model.ts";
import { PUBLIC, quoteName } from "./names.ts";
import { ALL, allPrivileges, PUBLIC_BY_DEFAULT, SINCE } from "./privileges.ts";
import { isRoutine } from "./signature.ts";
import { type Target, targetsOf } from "./targets.ts";

type Live = Snapshot<Catalog>;
type Grants = PrivilegesDeclaration | DefaultsDeclaration;

export function resolve(declared: Declaration, live: Live): Claim {
  switch (declared.kind) {
    case "privileges":
      return resolvePrivileges(declared, live);
    case "defaults":
      return resolveDefaults(declared, live);
    case "membership":
      return resolveMembership(declared, live);
    case "role":
      return resolveRole(declared, live);
  }
}

function resolvePrivileges(declared: PrivilegesDeclaration, live: Live): Claim {
  const { type, database, schema, objects, columns } = declared;
  const targets = targetsOf(declared, live.context);
  const what =
    objects.length === 0 && type !== "database" && type !== "schema"
      ? `every ${type} of ${nameOf(ref("schema", database, schema))}`
      : targets
          .map(({ on }) => nameOf(on))
          .sort()
          .join(", ");
  const part = columns.length > 0 ? `columns ${columns.map(quoteName).join(", ")} of ` : "";
  const claim = claimOn(declared, live, targets, part + what);
  return {
    ...claim,
    orphaned: claim.orphaned || (type === "database" && targets[0]?.obstacle !== undefined),
  };
}

function resolveDefaults(declared: DefaultsDeclaration, live: Live): Claim {
  const { context: catalog, facts } = live;
  const { database, schema, owner, type, privileges } = declared;
  const kind = isRoutine(type) ? "routine" : type;
  const on = defaultsRef(database, schema, owner, kind);
  const obstacle = missingRole(live, owner, "owner");
  const claim = claimOn(declared, live, [{ on, obstacle }], nameOf(on));

  const everywhere = (name: string): Fact =>
    fact(defaultsRef(database, "", owner, kind), granteeOf(declared, catalog), name);
  const outlasting = PUBLIC_BY_DEFAULT[kind]?.find((name) => facts.has(everywhere(name)));
  const isFutile = schema && privileges.length === 0 && outlasting;
  return {
    ...claim,
    orphaned: claim.orphaned || obstacle !== undefined,
    notices: isFutile ? [onlyAdds(outlasting, kind)] : [],
  };
}

function claimOn(declared: Grants, live: Live, targets: readonly Target[], what: string): Claim {
  const catalog = live.context;
  const { type, database, schema, privileges, grantable } = declared;
  const to = granteeOf(declared, catalog);
  const all = allPrivileges(type, catalog.version);
  const names = [...new Set(privileges.flatMap((name) => (name === ALL ? all : name)))];
  const columns = declared.kind === "privileges" && type === "column" ? declared.columns : [undefined];
  const options = grantable ? [false, true] : [false];
  const wanted = (on: Ref): Fact[] =>
    names.flatMap((name) =>
      columns.flatMap((column) => options.map((option) => fact(on, to, name, { option, column }))),
    );
  // The vendor needs a declaration for each privilege of a column, so one owns only the privileges that it lists.
  const only = ({ name, column }: Fact): boolean =>
    columns.some((each) => each === column) &&
    (column === undefined || names.length === 0 || names.includes(name));

  const parent = ref("schema", database, schema);
  const lostParent = schema && !catalog.objects.has(parent.key) ? missingObject(parent, "schema") : undefined;
  const absence = lostParent ?? missingRole(live, roleName(to), "grantee");
  const tooNew = names.find((name) => !all.includes(name));
  return {
    subject: `the privileges of ${granteeSql(to)} on ${what}`,
    owns: declared.authoritative ? targets.map(({ on }) => ({ on, to, only })) : [],
    wants: targets.flatMap(({ on }) => wanted(on)),
    orphaned: absence !== undefined,
    obstacle: tooNew
      ? notInVersion(tooNew, catalog)
      : (absence ?? targets.find(({ obstacle }) => obstacle)?.obstacle),
  };
}

function granteeOf({ grantee }: Grants, { roles }: Catalog): Ref {
  return roleRef(grantee.toLowerCase() === PUBLIC && !roles.has(grantee) ? PUBLIC : grantee);
}

function notInVersion(privilege: string, { version }: Catalog): Fault {
  return new Fault(
    `PostgreSQL ${version} has no ${privilege} privilege`,
    `It came with version ${SINCE[privilege]}. Remove it, or declare ALL, which fits any version.`,
    { at: ["privileges"] },
  );
}

function onlyAdds(privilege: string, kind: string): Notice {
  return {
    summary: "Default privileges in a schema can only add",
    detail: `New ${kind}s will still grant ${privilege}, by the defaults of the whole database. To revoke it, leave out the schema.`,
    at: ["schema"],
  };
}
