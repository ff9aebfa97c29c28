import { bulleted, Fault } from "../../engine/fault.ts";
import { complete } from "../../schema/complete.ts";
import { type Context, declare, engineOf, patched, valuesOf } from "./context.ts";
import type { Stored } from "./refresh.ts";
import { fitted } from "./upgrade.ts";

export async function importResource(context: Context, id: string): Promise<Stored> {
  const { type, resource } = context;
  const { importing } = resource;
  if (!importing) throw new Fault(`${type} cannot be imported`, "Declare it and apply it.");
  const parsed = importing.parse(id);
  if (!parsed) {
    throw new Fault(
      `${JSON.stringify(id)} is no import id of ${type}`,
      `Use one of:${bulleted(importing.forms)}`,
    );
  }

  const empty = fitted(resource.schema, patched({}, parsed));
  // With the guard off, the operator's own entries show like anybody's.
  const preview = await (await engineOf(context)).preview({
    after: declare(context, empty),
    allowLockout: true,
  });
  if (preview.partial) throw new Fault("Not all access can be seen", preview.partial);
  if (preview.gone) {
    throw new Fault(
      "There is nothing to import",
      `The server does not have ${preview.claim.subject}. Check the id.`,
    );
  }
  importing.check?.(preview);

  const observed = patched(empty, resource.observe(valuesOf(context, empty), preview));
  const values = valuesOf(context, observed);
  const state = patched(observed, {
    ...resource.computed?.(values, preview),
    id: resource.id(values, preview),
  });
  return { state: complete(resource.schema, state), memory: {} };
}
