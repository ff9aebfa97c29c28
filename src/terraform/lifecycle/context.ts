import type { Change } from "../../engine/change.ts";
import type { Engine } from "../../engine/engine.ts";
import { Fault } from "../../engine/fault.ts";
import { typed } from "../../schema/complete.ts";
import type { Schema, ValuesOf } from "../../schema/schema.ts";
import type { Values } from "../../schema/value.ts";
import type { Connections } from "../connections.ts";
import type { Resource } from "../resource.ts";
import type { Memory } from "./memory.ts";
import { leavingOut, recordedSets } from "./recorded.ts";
import type { RollCall } from "./roll-call.ts";
import type { Siblings } from "./siblings.ts";

/** One resource type, within one provider configuration. */
export interface Context {
  readonly type: string;
  readonly resource: Resource;
  readonly connections: Connections;
  readonly rollCall: RollCall;
  readonly siblings: Siblings;
}

/** A block on its way from `prior` to `planned`. Every value is known. */
export interface Transition {
  readonly prior: Values | null;
  readonly planned: Values | null;
  /** Absent where nothing is being configured, as in a refresh. */
  readonly config?: Values | null;
  readonly memory: Memory;
  /** It is edited in place, and is now about something else. */
  readonly moved?: boolean;
}

export function engineOf({ connections, resource }: Context): Promise<Engine<unknown, unknown>> {
  return connections.engine(resource.platform);
}

/** The realm to remember. In another, the same names are other things, so a difference there is no drift. */
export async function sameRealm(context: Context, { realm }: Memory): Promise<string | undefined> {
  const connected = await (await engineOf(context)).platform.realm?.();
  if (!realm || !connected || realm === connected) return connected ?? realm;
  throw new Fault(
    `This belongs to ${realm}`,
    `The provider is connected to ${connected}. Connect to the right one. To move the block on purpose, ` +
      "run `terraform state rm` on it first.",
  );
}

export function valuesOf({ resource }: Context, values: Values): ValuesOf<Schema> {
  return typed(resource.schema, values);
}

export function declare(context: Context, values: Values): unknown {
  return context.resource.declare(valuesOf(context, values));
}

/** Lays what a resource's hook returned over some values. */
export function patched(values: Values, patch: Partial<Values> | undefined): Values {
  const given = Object.entries(patch ?? {}).filter(([, value]) => value !== undefined);
  return { ...values, ...Object.fromEntries(given) } as Values;
}

export function changeOf(
  context: Context,
  { prior, planned, config, memory, moved }: Transition,
): Change<unknown> {
  const { resource } = context;
  const recorded = config ? recordedSets(context, config, memory) : [];
  const declared = planned ? declare(context, leavingOut(planned, recorded)) : undefined;
  const declaredBy = (values: Values): unknown =>
    values === planned ? declared : declare(context, leavingOut(values, recorded));
  const edit = planned &&
    config && {
      prior: prior && valuesOf(context, prior),
      planned: valuesOf(context, planned),
      config: valuesOf(context, config),
    };
  // A block that stops being authoritative lets go of everything, and revokes nothing.
  const letsGo = planned?.authoritative === false && prior?.authoritative !== false && !moved;
  const governing = planned ?? prior;
  return {
    before: prior && !letsGo ? declaredBy(prior) : undefined,
    after: edit && resource.amend ? resource.amend(declared, edit) : declared,
    creating: !prior,
    kept: memory.kept,
    unverified: memory.unverified,
    pinned: memory.pinned,
    writtenAt: memory.writtenAt,
    allowLockout: governing?.allow_lockout === true,
    forceDestroy: governing?.force_destroy === true,
  };
}
