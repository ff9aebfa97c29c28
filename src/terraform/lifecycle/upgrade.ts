import { Fault } from "../../engine/fault.ts";
import { mapBlock, mapMembers } from "../../schema/complete.ts";
import { isBlock, type Schema } from "../../schema/schema.ts";
import { isList, type Values } from "../../schema/value.ts";
import { type Context, patched, valuesOf } from "./context.ts";
import { computedSets } from "./recorded.ts";

/** Every vendor's resource that we serve is at version 0, and keeping it is what keeps the way back open. */
export const SCHEMA_VERSION = 0;

export function upgradeState(context: Context, stored: Values, version: number): Values {
  const { type, resource } = context;
  if (version > SCHEMA_VERSION) {
    throw new Fault(
      `This ${type} was written by a newer provider`,
      `Its state has schema version ${version}, and Grantwise reads version ${SCHEMA_VERSION}. Upgrade Grantwise.`,
    );
  }
  const state = patched(fitted(resource.schema, stored), emptiedSets(resource.schema, stored));
  return patched(state, resource.upgrade?.(valuesOf(context, state)));
}

/** In our state a null set was never configured. A vendor's, which lacks our own arguments, may mean an empty one. */
function emptiedSets(schema: Schema, stored: Values): Values {
  if (Object.keys(schema).every((name) => name in stored)) return {};
  return Object.fromEntries(computedSets(schema).flatMap(([name]) => (stored[name] ? [] : [[name, []]])));
}

/** Arguments come and go between a vendor's releases, and HashiCorp's SDK stores an empty set as null. */
export function fitted(schema: Schema, stored: Values): Values {
  return mapMembers(schema, (member, name) => {
    const value = stored[name] ?? null;
    if (isBlock(member)) return mapBlock(member, value, (values) => fitted(member.members, values));
    if (member.type !== "set(string)") return value ?? member.default ?? null;
    return isList(value) ? [...new Set(value)] : member.required ? [] : null;
  });
}
