import { Fault, MissingGrantee } from "../../engine/fault.ts";
import type { Ref } from "../../engine/model.ts";
import type { Catalog } from "./catalog.ts";
import { nameOf } from "./describe.ts";
import { nearMisses, PUBLIC, quoteName } from "./names.ts";

export function missingRole({ roles }: Catalog, name: string, part: string): Fault | undefined {
  if (name === PUBLIC || roles.has(name)) return undefined;
  const detail = `No such role appeared in time, and nothing was changed.${nearMisses(name, roles.keys())}`;
  return new MissingGrantee(`Role ${quoteName(name)}`, detail, { at: [part] });
}

export function missingObject(object: Ref, part: string, hint = ""): Fault {
  return new Fault(
    `There is no ${nameOf(object)}`,
    `Create it first, or correct the name or the type: letter case and spaces count.${hint}`,
    { kind: "missing-object", at: [part] },
  );
}
