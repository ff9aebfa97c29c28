import { getOrCreate } from "../../engine/collections.ts";
import { Fault, MissingGrantee } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import type { Snapshot } from "../../engine/platform.ts";
import type { Catalog } from "./context.ts";
import { nameOf } from "./describe.ts";
import { roleRef } from "./model.ts";
import { nearMisses, PUBLIC, quoteName } from "./names.ts";

/** A hint costs a pass over all roles, and one missing role may have thousands of grants. */
const hints = new WeakMap<Catalog, Map<string, string>>();

/** `entities` may also hold the roles that are about to be created. */
export function missingRole(
  { context, entities }: Snapshot<Catalog>,
  name: string,
  part: string,
): Fault | undefined {
  const { roles } = context;
  if (name === PUBLIC || roles.has(name) || entities?.has(roleRef(name).key)) return undefined;
  const known = hints.get(context) ?? new Map<string, string>();
  hints.set(context, known);
  const hint = getOrCreate(known, name, () => nearMisses(name, roles.keys()));
  const detail = `The server has no such role, and nothing was changed.${hint}`;
  return new MissingGrantee(`Role ${quoteName(name)}`, detail, { at: [part] });
}

export function missingObject(object: Ref, part: string, hint = ""): Fault {
  return new Fault(
    `There is no ${nameOf(object)}`,
    `Create it first, or correct the name or the type: letter case and spaces count.${hint}`,
    { kind: "missing-object", at: [part] },
  );
}
