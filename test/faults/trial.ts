import { expect } from "vitest";
import type { Held } from "../conformance/stage.ts";
import type { Options } from "../support/stack.ts";
import type { Apply, Door, Wish } from "./doors.ts";
import { Relay } from "./relay.ts";
import type { Rig } from "./rigs.ts";

export interface Change {
  readonly before: Wish;
  readonly after: Wish;
}

export const CHANGES = {
  create: { before: { grants: [] }, after: { grants: ["first", "second"], entity: true } },
  update: { before: { grants: ["first", "second"] }, after: { grants: ["first", "third"] } },
  destroy: { before: { grants: ["first", "second"], entity: true }, after: { grants: [] } },
} as const satisfies Record<string, Change>;

export interface Scene extends Change {
  readonly rig: Rig;
  readonly relay: Relay;
  /** Starts the apply, through the relay unless `options` say otherwise. */
  start(options?: Options): Promise<Apply>;
}

/** Makes something go wrong in one apply, and returns how that ended. */
export type Fault = (scene: Scene) => Apply["finished"];

export interface Verdict extends Awaited<Apply["finished"]> {
  /** `imported`: the next run refused an entity that no state recorded, and finished after an import. */
  readonly recovery: "same run" | "next run" | "imported";
  readonly writes: Relay["writes"];
}

/**
 * Brings the server to where a change begins, with a grant of somebody else's beside it. Returns what brings it
 * back there after the change: by hand where it can, which is quicker.
 */
export async function arrange(
  rig: Rig,
  door: Door,
  { before, after }: Change,
): Promise<() => Promise<unknown>> {
  const { stage, entity } = rig;
  await door.converge(before);
  await stage.grantByHand("outside");
  if (before.entity && door.makesEntities) return () => door.converge(before);
  const restoreState = door.bookmark?.();
  return async () => {
    restoreState?.();
    await entity?.removeByHand();
    for (const grant of before.grants) await stage.grantByHand(grant);
    for (const grant of after.grants) if (!before.grants.includes(grant)) await stage.revokeByHand(grant);
  };
}

export async function withRelay(rig: Rig, door: Door, change: Change, fault: Fault) {
  const relay = await new Relay(rig.upstream).open();
  const start = (options = rig.connecting(relay.port)) => door.start(change.after, options);
  const ended = await fault({ ...change, rig, relay, start }).finally(() => relay.close());
  return { ...ended, writes: relay.writes };
}

/**
 * Applies a change under a fault, asks the server what it holds after each write, and demands that the next
 * run converges. That run is the operator's, so it shows that the operator has kept its access.
 */
export async function trial(rig: Rig, door: Door, change: Change, fault: Fault): Promise<Verdict> {
  const { after } = change;
  const states: Held[][] = [];
  const look = async () => states.push(await rig.stage.held());
  const ended = await withRelay(rig, door, change, (scene) => {
    scene.relay.afterWrite = look;
    return fault(scene);
  });
  await look();
  const { succeeded, output } = ended;
  for (const held of states) expectBetween(change, held);
  expect(output).not.toMatch(/bug in Grantwise|\n\s+at .*:\d+|<html|undefined/i);
  if (succeeded) await expectReached(rig, door, after);

  const imported = await door.importOrphan?.(after);
  await door.converge(after);
  await expectReached(rig, door, after);
  return { ...ended, recovery: succeeded ? "same run" : imported ? "imported" : "next run" };
}

function expectBetween({ before, after }: Change, held: readonly Held[]): void {
  const staying = before.grants.filter((grant) => after.grants.includes(grant));
  const hasRevoked = before.grants.some((grant) => !held.includes(grant));
  const due: Held[] = [...(hasRevoked ? after.grants : staying), "outside"];
  const allowed: Held[] = [...before.grants, ...after.grants, "outside"];
  expect({
    missing: due.filter((grant) => !held.includes(grant)),
    extra: held.filter((grant) => !allowed.includes(grant)),
  }).toEqual({ missing: [], extra: [] });
}

async function expectReached({ stage, entity }: Rig, door: Door, wish: Wish): Promise<void> {
  expect(await stage.held()).toEqual([...wish.grants, "outside"]);
  if (!entity || !door.makesEntities) return;
  // A policy never drops a login.
  const gone = door.importOrphan ? ["absent"] : ["absent", "bare"];
  expect(wish.entity ? ["granted"] : gone).toContain(await entity.state());
}
