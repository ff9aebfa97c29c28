import type { Notice } from "../engine/fault.ts";
import { instancesOf } from "./complete.ts";
import { type Attribute, type Block, isBlock, type Schema } from "./schema.ts";
import { isList, isValues, UNKNOWN, type Value, type Values } from "./value.ts";

export interface Finding extends Notice {
  readonly severity: "error" | "warning";
}

type Path = readonly (string | number)[];

/** Everything that a schema's rules have against some values, which have the right types. Unknowns pass. */
export function validate(schema: Schema, values: Values, parent: Path = []): Finding[] {
  return Object.entries(schema).flatMap(([name, member]) => {
    const at = [...parent, name];
    const value = values[name] ?? null;
    const errors = problemsOf(schema, member, name, values).map(
      ([summary, detail]): Finding => ({ severity: "error", summary, detail, at }),
    );
    if (isBlock(member)) {
      const nested = instancesOf(value).flatMap((instance, index) =>
        validate(member.members, instance, member.nesting === "single" ? at : [...at, index]),
      );
      return [...errors, ...nested];
    }
    if (!member.deprecated || !isGiven(member, value)) return errors;
    return [
      ...errors,
      { severity: "warning", summary: `${name} is deprecated`, detail: member.deprecated, at },
    ];
  });
}

function problemsOf(
  schema: Schema,
  member: Attribute | Block,
  name: string,
  values: Values,
): [string, string][] {
  const value = values[name] ?? null;
  const given = (other: string): boolean => isGiven(schema[other], values[other] ?? null);
  if (!given(name)) {
    const needed = !isBlock(member) && member.required && !member.env && value === null;
    return needed ? [[`${name} is required`, member.description]] : [];
  }
  const problems: [string, string][] = [];
  if (member.unsupported) {
    problems.push([`${name} is not supported`, member.unsupported]);
  }
  for (const other of member.conflictsWith?.filter(given) ?? []) {
    problems.push([`${name} conflicts with ${other}`, "Set only one of them."]);
  }
  for (const other of member.requires?.filter((required) => (values[required] ?? null) === null) ?? []) {
    problems.push([`${name} needs ${other}`, `Set ${other} too, or remove ${name}.`]);
  }
  if (isBlock(member)) return problems;

  const items = isList(value) || isValues(value) ? Object.values(value) : [value];
  if (items.includes(null))
    problems.push([`${name} holds a null`, "Remove it, with compact() for instance."]);
  for (const item of items) {
    if (typeof item !== "string" || !member.oneOf || member.oneOf.includes(item)) continue;
    problems.push([`${name} cannot be ${JSON.stringify(item)}`, `Use one of: ${member.oneOf.join(", ")}.`]);
  }
  return problems;
}

/** An empty list is a value for an attribute, and the lack of one for a block. A default says nothing. */
function isGiven(member: Attribute | Block | undefined, value: Value): boolean {
  if (member && isBlock(member)) return instancesOf(value).length > 0;
  return value !== null && value !== UNKNOWN && value !== member?.default;
}
