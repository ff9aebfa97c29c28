import pLimit from "p-limit";
import { Fault, isFault } from "../../engine/fault.ts";
import type { ResourceId } from "../../policy/dialect.ts";
import { Connections } from "../../terraform/connections.ts";
import { importResource } from "../../terraform/lifecycle/import.ts";
import { RollCall } from "../../terraform/lifecycle/roll-call.ts";
import { Siblings } from "../../terraform/lifecycle/siblings.ts";
import { RESOURCES } from "../../terraform/resources/index.ts";
import type { Imported } from "../render/hcl.ts";

const IMPORTS_AT_ONCE = 16;

/** Imports each resource as the provider would, so that what is printed is what Terraform will find. */
export async function importAll(
  ids: readonly ResourceId[],
  warn: (summary: string, detail: string) => void,
): Promise<Imported[]> {
  const shared = { connections: new Connections(), rollCall: new RollCall(), siblings: new Siblings() };
  const unique = [...new Map(ids.map((each) => [`${each.type} ${each.id}`, each]))].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  try {
    const imported = await pLimit(IMPORTS_AT_ONCE).map(
      unique,
      async ([, { type, id }]): Promise<Imported[]> => {
        const resource = RESOURCES[type];
        if (!resource) throw new Error(`The provider has no ${type}`);
        try {
          const { state } = await importResource({ type, resource, ...shared }, id);
          if (!state) return [];
          refuseDecomposed(JSON.stringify([id, state]));
          resource.check?.(state);
          return [{ type, id, schema: resource.schema, state }];
        } catch (error) {
          if (!isFault(error) || error.kind === "unreachable") throw error;
          warn(`${type} ${id} is left out`, error.message);
          return [];
        }
      },
    );
    return imported.flat();
  } finally {
    await shared.connections.close();
  }
}

function refuseDecomposed(text: string): void {
  if (text === text.normalize("NFC")) return;
  throw new Fault(
    "A name has an accent that is not composed with its letter",
    "Terraform composes all text, which would make it another name. Manage this grant from a policy file.",
  );
}
