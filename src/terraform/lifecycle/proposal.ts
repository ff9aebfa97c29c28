import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { instancesOf, mapBlock, mapMembers } from "../../schema/complete.ts";
import { type Attribute, type Block, isBlock, type Schema } from "../../schema/schema.ts";
import { isList, isValues, UNKNOWN, type Value, type Values } from "../../schema/value.ts";

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/**
 * The state that a configuration asks for: defaults filled in, secrets digested or left out, and computed
 * values carried over from `prior`. Those that nothing supplies are `unset`.
 */
export function propose(
  schema: Schema,
  config: Values,
  prior: Values | undefined,
  unset: Value = null,
): Values {
  const isConfigured = (name: string): boolean => (config[name] ?? null) !== null;
  return mapMembers(schema, (member, name) => {
    const value = config[name] ?? null;
    const earlier = prior?.[name] ?? null;
    if (isBlock(member)) {
      if (member.computed && member.nesting === "set" && isList(value) && value.length === 0)
        return earlier ?? [];
      const paired = member.nesting === "set" ? [] : instancesOf(earlier);
      const nestedUnset = member.nesting === "set" ? null : unset;
      return mapBlock(member, value, (values, index) =>
        propose(member.members, values, paired[index], nestedUnset),
      );
    }
    if (member.writeOnly) return null;
    // Under ignore_changes, Terraform passes the stored digest off as the configuration.
    if (member.digested && typeof value === "string" && value !== earlier) return sha256(value);
    if (value !== null || !member.computed) return value ?? member.default ?? null;
    if (!prior) return unset;
    return earlier !== "" && member.conflictsWith?.some(isConfigured) ? null : earlier;
  });
}

/** Whether Terraform accepts `prior` as the plan for `config`, which is how a respelling is no change. */
export function mayStandFor(schema: Schema, prior: Values, config: Values): boolean {
  return Object.entries(schema).every(([name, member]) => {
    const earlier = prior[name] ?? null;
    const value = config[name] ?? null;
    if (member.governs)
      return isDeepStrictEqual(earlier, isBlock(member) ? value : (value ?? member.default ?? null));
    if (isBlock(member)) {
      if (member.nesting === "set") return true;
      const [priors, configs] = [instancesOf(earlier), instancesOf(value)];
      return (
        priors.length === configs.length &&
        priors.every((values, index) => mayStandFor(member.members, values, configs[index] ?? {}))
      );
    }
    if (member.writeOnly) return true;
    if (value !== null) return earlier !== null;
    return earlier === null || member.computed === true || member.default !== undefined;
  });
}

/** Equality as Terraform sees it, where a set has no order. */
export function sameValue(member: Attribute | Block, a: Value, b: Value): boolean {
  return canonical(member, a) === canonical(member, b);
}

export function sameValues(schema: Schema, a: Values, b: Values): boolean {
  return Object.entries(schema).every(([name, member]) =>
    sameValue(member, a[name] ?? null, b[name] ?? null),
  );
}

function canonical(member: Attribute | Block, value: Value): string {
  if (value === UNKNOWN) return "?";
  if (isList(value)) {
    const items = value.map((item) => canonical(member, item));
    const isSet = isBlock(member) ? member.nesting === "set" : member.type === "set(string)";
    return `[${isSet ? items.sort() : items}]`;
  }
  if (!isValues(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([name, item]) => {
    return JSON.stringify(name) + canonical((isBlock(member) && member.members[name]) || member, item);
  });
  return `{${entries.sort()}}`;
}

/** Fills what is unknown in `planned` from `actual`, or with null. All else must stay as it was planned. */
export function settled(planned: Value, actual: Value | undefined): Value {
  if (planned === UNKNOWN) return actual === UNKNOWN ? null : (actual ?? null);
  if (isList(planned))
    return planned.map((item, index) => settled(item, isList(actual) ? actual[index] : null));
  return isValues(planned) ? settledValues(planned, isValues(actual) ? actual : {}) : planned;
}

export function settledValues(planned: Values, actual: Partial<Values> = {}): Values {
  return Object.fromEntries(
    Object.entries(planned).map(([name, value]) => [name, settled(value, actual[name])]),
  );
}
