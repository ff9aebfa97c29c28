import type { Change } from "../../engine/change.ts";
import { Fault } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import type { Step } from "../../engine/platform.ts";
import { formatAcl } from "./acl/entries.ts";
import type { Declaration } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { type AdlsContext, aclIn, pathRef } from "./model.ts";
import { cautionAbout, type Walk, walksIn } from "./tree.ts";
import { refuseWidening } from "./widening.ts";

export interface AccessControl {
  readonly acl?: string;
  readonly owner?: string;
  readonly group?: string;
}

export type Request =
  | { readonly call: "create"; readonly properties?: string; readonly encryptionScope?: string }
  | { readonly call: "delete"; readonly force: boolean }
  | { readonly call: "setProperties"; readonly properties: string }
  | ({ readonly call: "setAccessControl" } & AccessControl)
  | ({ readonly call: "walk" } & Walk);

export function steps(goal: Goal<AdlsContext>, changes: readonly Change<Declaration>[]): Step<Request>[] {
  const { at, exists, protection, kind = "directory", sample = [] } = goal.live.context;
  const on = pathRef(at);
  const name = nameOf(on);
  const { action, settings = {} } = goal.edits.get(on.key) ?? {};
  const { owner, group, properties, encryptionScope } = settings;
  if (action === "drop") {
    return [
      {
        request: { call: "delete", force: changes.some(({ forceDestroy }) => forceDestroy) },
        text: `delete ${name}`,
      },
    ];
  }

  const all: Step<Request>[] = [];
  if (!exists) all.push({ request: { call: "create", properties, encryptionScope }, text: `create ${name}` });
  else if (encryptionScope !== undefined) {
    throw new Fault(
      `${name} has another encryption scope`,
      "The service cannot change it. Declare the one that it has.",
      { at: ["default_encryption_scope"] },
    );
  } else if (properties !== undefined) {
    all.push({ request: { call: "setProperties", properties }, text: `set the properties of ${name}` });
  }

  const walks = walksIn([...goal.adds]);
  for (const walk of walks) {
    refuseWidening(walk, [{ ...protection, path: at.path, kind }, ...sample]);
    const text = `${walk.mode} ${formatAcl(walk.entries)} on ${name} and everything under it`;
    all.push({ request: { call: "walk", ...walk }, text, caution: cautionAbout(walk, sample) });
  }

  // One write replaces both scopes, so it is always the whole ACL. It comes last, as a walk changes this path too.
  const wanted = formatAcl(aclIn(goal, at));
  const acl = walks.length > 0 || wanted !== formatAcl(protection.acl) ? wanted : undefined;
  const changed = Object.entries({ acl, owner, group }).filter(([, value]) => value !== undefined);
  if (changed.length > 0) {
    // What the write replaces is part of what was approved.
    const replaced = acl && exists ? `, in place of ${formatAcl(protection.acl)}` : "";
    const text = `set ${changed.map((pair) => pair.join(" ")).join(", ")} on ${name}${replaced}`;
    all.push({ request: { call: "setAccessControl", acl, owner, group }, text });
  }
  return all;
}
