import { groupBy, sortedUnique } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import { check } from "../../../platforms/lakeformation/check.ts";
import {
  type Declaration,
  isPolicy,
  type Grant as Row,
  type Target,
} from "../../../platforms/lakeformation/declaration.ts";
import { principalName } from "../../../platforms/lakeformation/principals.ts";
import { isEverything } from "../../../platforms/lakeformation/selection.ts";
import type { Grant } from "../../dialect.ts";
import { targetOf } from "./names.ts";
import { type Privilege, parsePrivileges, privilegeText } from "./privileges.ts";

const HERE = { region: null, catalog: null, account: null } as const;

/** One for each selection of columns or values. */
export function declarationsOf({ to, on, privileges, options, additive }: Grant): Declaration[] {
  const principal = principalName(to);
  const target = targetOf(on);
  const parsed = parsePrivileges(privileges);
  for (const privilege of parsed) checkBrackets(privilege, target);
  return [...groupBy(parsed, ({ over }) => JSON.stringify(over)).values()].map((alike) => {
    const permissions = sortedUnique(alike.map(({ name }) => name));
    const declared: Declaration = {
      ...HERE,
      principal,
      target,
      over: alike[0].over,
      permissions,
      options: options.grantable ? permissions : [],
      authoritative: !additive,
      // With no state to say that it was applied, a policy that may be hidden always gets the full search.
      recorded: isPolicy(target),
    };
    check(declared);
    return declared;
  });
}

/** Wants nothing, and has a row read again. */
export function probeOf({ principal, target, over }: Row): Declaration {
  return {
    ...HERE,
    principal,
    target,
    over,
    permissions: [],
    options: [],
    authoritative: true,
    recorded: true,
  };
}

function checkBrackets(privilege: Privilege, { kind }: Target): void {
  const { name, over } = privilege;
  const refuse = (detail: string): Fault =>
    new Fault(`${privilegeText(privilege)} cannot be granted here`, detail, { at: ["grants"] });
  if (kind === "tag" && over.except)
    throw refuse(`Name the tag's values, as in ${name}(sales), or write ${name}(*).`);
  if (kind !== "tag" && kind !== "table" && !isEverything(over))
    throw refuse("Only a table has columns, and only a tag has values.");
}
