import { groupBy } from "../../engine/collections.ts";
import { type Fact, pairOf, type Ref } from "../../engine/model.ts";
import { granteeSql, keywordOf, MEMBER, OWNERSHIP, objectSql } from "./model.ts";
import { quoteName } from "./names.ts";

export function nameOf(ref: Ref): string {
  const [database = "", schema = "", owner = "", kind] = ref.path;
  const where = `database ${quoteName(database)}`;
  switch (ref.kind) {
    case "role":
      return `role ${granteeSql(ref)}`;
    case "database":
      return where;
    case "contents":
      return `objects in ${where}`;
    case "defaults":
      return `future ${kind}s of ${quoteName(owner)} in ${schema && `schema ${quoteName(schema)} of `}${where}`;
    default:
      return `${keywordOf(ref).toLowerCase()} ${objectSql(ref)} in ${where}`;
  }
}

export function describe(facts: readonly Fact[]): string[] {
  const lines = [...groupBy(facts, pairOf).values()].map((group) => {
    const [{ on, to, name }] = group;
    const link = name === MEMBER || name === OWNERSHIP ? "of" : "on";
    return `${granteeSql(to)}: ${group.map(label).join(", ")} ${link} ${nameOf(on)}`;
  });
  return lines.sort();
}

export function privilegeSql({ name, column }: Fact): string {
  return column === undefined ? name : `${name} (${quoteName(column)})`;
}

function label(fact: Fact): string {
  if (fact.name === MEMBER) return fact.option ? "ADMIN OPTION" : "membership";
  if (fact.name === OWNERSHIP) return "ownership";
  return (fact.option ? "GRANT OPTION for " : "") + privilegeSql(fact);
}
