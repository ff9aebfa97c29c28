import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Values } from "../../src/schema/value.ts";
import { type Block, converge, expectSettled, type Stack } from "../support/stack.ts";
import type { EntityStage, Stage } from "./stage.ts";

type Scenario = (stage: Stage, stack: Stack) => Promise<void>;

function having(block: Block, values: Values): Block {
  return { ...block, values: { ...block.values, ...values } };
}

const additive = (block: Block): Block => having(block, { authoritative: false });

function entityOf(stage: Stage): Promise<EntityStage> {
  if (!stage.entity) throw new Error("A platform without entities must list this scenario as skipped");
  return stage.entity();
}

/** The seven promises. Each scenario's name starts with the promise that it states. */
export const SCENARIOS = {
  "converges: a second apply sends no write, and a destroy leaves nothing": async (stage, stack) => {
    const main = stage.block(["first", "second"]);
    await converge(stack, { main });
    expect(await stage.held()).toEqual(["first", "second"]);
    expect((await stage.watch(() => stack.tryApply({ main }))).states).toEqual([]);
    await converge(stack, {});
    expect(await stage.held()).toEqual([]);
  },

  "converges: another spelling is no change, and the state keeps the user's": async (stage, stack) => {
    const main = stage.respelt(["first", "second"]);
    await converge(stack, { main });
    expect(await stage.held()).toEqual(["first", "second"]);
    await expectSettled(stack, { main: stage.block(["first", "second"]) });
  },

  "converges: a hand edit inside the scope is drift, and one outside is not": async (stage, stack) => {
    const main = stage.block(["first", "second"]);
    await converge(stack, { main });
    await stage.grantByHand("outside");
    await expectSettled(stack, { main });
    for (const edit of [() => stage.grantByHand("third"), () => stage.revokeByHand("first")]) {
      await edit();
      expect((await stack.plan({ main })).changes).toEqual({ main: "update" });
      await converge(stack, { main });
      expect(await stage.held()).toEqual(["first", "second", "outside"]);
    }
  },

  "no lock-out: a destroy keeps the operator's last route, and says so": async (stage, stack) => {
    const { owning, operatorCanManage } = await stage.soleRoute();
    await converge(stack, { owning });
    const { output } = await converge(stack, {});
    expect(output).toContain("Access is kept for the operator");
    expect(await operatorCanManage()).toBe(true);
  },

  "no lock-out: one that is spelt out is refused when planning, unless allowed": async (stage, stack) => {
    const { owning, demoting, operatorCanManage } = await stage.soleRoute();
    await converge(stack, { main: owning });
    const { errors } = await stack.plan({ main: demoting });
    expect(errors).toMatchObject([{ summary: "This change would lock the operator out", block: "main" }]);
    expect(errors[0]?.detail).toContain("allow_lockout");
    expect(await operatorCanManage()).toBe(true);

    await stack.tryApply({ main: having(demoting, { allow_lockout: true }) });
    expect(await operatorCanManage()).toBe(false);
  },

  "no lapse: an edit is made in place, with grants before revokes": async (stage, stack) => {
    await converge(stack, { main: stage.block(["first", "second"]) });
    const main = stage.block(["first", "third"]);
    expect((await stack.plan({ main })).changes).toEqual({ main: "update" });
    const { states } = await stage.watch(() => converge(stack, { main }));
    expect(states.at(-1)).toEqual(["first", "third"]);
    for (const held of states) {
      expect(held).toContain("first");
      expect(held.includes("second") || held.includes("third")).toBe(true);
    }
  },

  "no lapse: a renamed block keeps its grants": async (stage, stack) => {
    const block = stage.block(["first", "second"]);
    await converge(stack, { old: block });
    const { states } = await stage.watch(() => converge(stack, { renamed: block }));
    expect(states).toEqual([]);
    expect(await stage.held()).toEqual(["first", "second"]);
  },

  "no lapse: what one block gives up stays while another declares it": async (stage, stack) => {
    const other = additive(stage.block(["first"]));
    await converge(stack, { main: additive(stage.block(["first", "second", "third"])), other });
    const { states } = await stage.watch(async () => {
      await converge(stack, { main: additive(stage.block(["second"])), other });
      await converge(stack, { main: additive(stage.block(["first", "second"])), other });
      await converge(stack, { other });
    });
    expect(states.filter((held) => !held.includes("first"))).toEqual([]);
    expect(await stage.held()).toEqual(["first"]);
  },

  "read back: a denied read is an error, and empties no state": async (stage, stack) => {
    const main = stage.block(["first"]);
    await converge(stack, { main });
    const before = await stack.state();
    const allow = await stage.denyReads();
    const { changes, errors, warnings } = await stack.tryApply({ main });
    expect(changes).toEqual({});
    expect([...errors, ...warnings]).not.toEqual([]);
    expect(await stack.state()).toEqual(before);
    await allow();
    await expectSettled(stack, { main });
  },

  "rerun: a grant that is there is adopted, and one that is gone is done": async (stage, stack) => {
    await stage.grantByHand("first");
    await converge(stack, { main: stage.block(["first", "second"]) });
    expect(await stage.held()).toEqual(["first", "second"]);
    await stage.revokeByHand("first");
    await stage.revokeByHand("second");
    await converge(stack, {});
    expect(await stage.held()).toEqual([]);
  },

  "rerun: a write whose reply is lost is read again, and finishes": async (stage, stack) => {
    stack.reconfigure(await stage.loseNextReply());
    await converge(stack, { main: stage.block(["first", "second"]) });
    expect(await stage.held()).toEqual(["first", "second"]);
  },

  "rerun: a refused block fails alone, and leaves no state": async (stage, stack) => {
    const blocks = { main: stage.block(["first"]), refused: await stage.refusedBlock() };
    const { errors } = await stack.tryApply(blocks);
    expect(errors.map(({ block }) => block)).toEqual(["refused"]);
    expect(Object.keys(await stack.state())).toEqual(["main"]);
    expect(await stage.held()).toEqual(["first"]);
  },

  "rerun: a grant waits for a grantee that is on its way": async (stage, stack) => {
    const { block, arrive, holds } = await stage.newcomer();
    expect((await stack.plan({ block })).errors).toEqual([]);
    await Promise.all([converge(stack, { block }), sleep(400).then(arrive)]);
    expect(await holds()).toBe(true);
  },

  "ownership: a create names what else it finds, and overwrites it or refuses": async (stage, stack) => {
    await stage.grantByHand("third");
    const main = stage.block(["first"]);
    const { errors, warnings } = await stack.plan({ main });
    const [notice] = stage.overwrites ? warnings : errors;
    expect(notice?.detail).toContain(stage.label("third"));
    expect(notice?.argument).toBe(stage.grantsArgument);
    if (!stage.overwrites) expect(notice?.detail).toMatch(/authoritative = false[\s\S]*terraform import/);
    await stack.tryApply({ main });
    expect(await stage.held()).toEqual([stage.overwrites ? "first" : "third"]);
  },

  "ownership: a block that is not authoritative leaves the others alone": async (stage, stack) => {
    await stage.grantByHand("third");
    await converge(stack, { main: additive(stage.block(["first", "second"])) });
    await converge(stack, { main: additive(stage.block(["first"])) });
    expect(await stage.held()).toEqual(["first", "third"]);
    await converge(stack, {});
    expect(await stage.held()).toEqual(["third"]);
  },

  "ownership: an import plans empty, and letting go of it revokes nothing": async (stage, stack) => {
    await stage.grantByHand("first");
    await stage.grantByHand("second");
    const main = stage.block(["first", "second"]);
    expect((await stack.import({ main }, "main", stage.importId)).errors).toEqual([]);
    await expectSettled(stack, { main });
    await converge(stack, { main: additive(stage.block(["first"])) });
    expect(await stage.held()).toEqual(["first", "second"]);
  },

  "ownership: blocks that contradict each other are an error before any write": async (stage, stack) => {
    const { errors } = await stack.tryApply({ main: stage.block(["first"]), rival: stage.block(["second"]) });
    expect(errors.map(({ summary }) => summary)).toContain("Two blocks contradict each other");
    expect(await stage.held()).toEqual([]);
  },

  "ownership: an entity that exists is never taken over": async (stage, stack) => {
    const { block, createByHand, exists } = await entityOf(stage);
    await createByHand();
    const { errors } = await stack.tryApply({ block });
    expect(errors[0]?.detail).toContain(`terraform import ${block.type}.`);
    expect(await stack.state()).toEqual({});
    expect(await exists()).toBe(true);
  },

  "ownership: data is deleted only by force": async (stage, stack) => {
    const { block, fill, exists } = await entityOf(stage);
    if (!fill) throw new Error("A platform whose entities hold no data must list this scenario as skipped");
    await converge(stack, { block });
    await fill();
    expect((await stack.tryApply({})).errors[0]?.detail).toContain("force_destroy");
    expect(await exists()).toBe(true);
    await converge(stack, { block: having(block, { force_destroy: true }) });
    await converge(stack, {});
    expect(await exists()).toBe(false);
  },
} satisfies Record<string, Scenario>;

export type ScenarioName = keyof typeof SCENARIOS;
