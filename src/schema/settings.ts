import { Fault, type Notice } from "../engine/fault.ts";
import { conceal } from "../support/secrets.ts";
import { complete, type Environment, instancesOf, typed } from "./complete.ts";
import { isBlock, type Schema, type ValuesOf } from "./schema.ts";
import { validate } from "./validate.ts";
import type { Values } from "./value.ts";

/** A connection's final settings, from those that were given and the environment. */
export function readSettings<S extends Schema>(schema: S, given: Values, env: Environment): ValuesOf<S> {
  const values = complete(schema, given, env);
  concealSensitive(schema, values);
  const error = validate(schema, values).find(({ severity }) => severity === "error");
  if (error) throw new Fault(error.summary, error.detail, { at: error.at });
  return typed(schema, values);
}

export function concealSensitive(schema: Schema, values: Values): void {
  for (const [name, member] of Object.entries(schema)) {
    const value = values[name];
    if (isBlock(member)) for (const inner of instancesOf(value)) concealSensitive(member.members, inner);
    else if (member.sensitive && typeof value === "string") conceal(value);
  }
}

/** An SDK takes an empty string for an omitted one, and would sign in as whoever the environment names. */
export function refuseEmpty<T>(
  settings: T,
  names: readonly (keyof T & string)[],
  at: NonNullable<Notice["at"]>,
): void {
  const empty = names.find((name) => settings[name] === "");
  if (empty === undefined) return;
  throw new Fault(`${empty} is empty`, "Give it a value, or leave it out to use the environment.", {
    at: [...at, empty],
  });
}
