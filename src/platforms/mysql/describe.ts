import { groupBy } from "../../engine/collections.ts";
import { type Fact, pairOf, type Ref } from "../../engine/model.ts";
import { DEFAULT_ROLE, isAboutRole, sqlOf } from "./model.ts";
import { quoteName } from "./names.ts";
import { formatPrivileges, GRANT_OPTION } from "./privileges.ts";

export function nameOf(ref: Ref): string {
  return ref.kind === "database" ? `Database ${quoteName(ref.path[0] ?? "")}` : sqlOf(ref);
}

export function describe(facts: readonly Fact[]): string[] {
  const lines = [...groupBy(facts, pairOf).values()].map((group) => {
    const [{ on, to }] = group;
    const held = formatPrivileges(group.map((fact) => ({ name: label(fact), column: fact.column }))).join(
      ", ",
    );
    return `${sqlOf(to)}: ${held} ${isAboutRole(group[0]) ? "of" : "on"} ${sqlOf(on)}`;
  });
  return lines.sort();
}

function label(fact: Fact): string {
  if (fact.name === DEFAULT_ROLE) return "the default activation";
  if (isAboutRole(fact)) return fact.option ? "ADMIN OPTION" : "membership";
  return fact.option && fact.name !== GRANT_OPTION ? `${GRANT_OPTION} for ${fact.name}` : fact.name;
}
