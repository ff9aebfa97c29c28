import { Fault } from "../engine/fault.ts";
import { complete, type Environment, typed } from "./complete.ts";
import type { Schema, ValuesOf } from "./schema.ts";
import { validate } from "./validate.ts";
import type { Values } from "./value.ts";

/** A connection's final settings, from those that were given and the environment. */
export function readSettings<S extends Schema>(schema: S, given: Values, env: Environment): ValuesOf<S> {
  const values = complete(schema, given, env);
  const error = validate(schema, values).find(({ severity }) => severity === "error");
  if (error) throw new Fault(error.summary, error.detail, { at: error.at });
  return typed(schema, values);
}
