/** Commands that start while reads still show what the one before them replaced. */
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { converge } from "../../support/stack.ts";
import { grant, MAIN } from "../unity-catalog/support.ts";
import { JOB, permissions, setUp, USER } from "./support.ts";

const lagging = { switches: { staleReads: 2 } } as const;
const onJob = (group: string, level = "CAN_VIEW") =>
  permissions({ job_id: JOB.id, authoritative: false }, { [group]: level });

describe.each([
  { platform: "workspace", wide: onJob("analysts", "CAN_MANAGE"), narrow: onJob("analysts") },
  {
    platform: "Unity Catalog",
    wide: grant(MAIN, "analysts", ["BROWSE", "SELECT"]),
    narrow: grant(MAIN, "analysts", ["BROWSE"]),
  },
])("in the $platform", ({ wide, narrow }) => {
  test("a destroy straight after the create still revokes", async () => {
    const { tf, handle } = await setUp(lagging);
    expect((await tf.tryApply({ main: wide })).errors).toEqual([]);
    expect((await tf.tryApply({})).errors).toEqual([]);
    expect([handle.permissions(JOB), handle.grants(MAIN)]).toEqual([{ [USER]: "IS_OWNER" }, {}]);
  });

  test("a create straight after the destroy still grants", async () => {
    const { tf, handle } = await setUp(lagging);
    const held = () => [handle.permissions(JOB), handle.grants(MAIN)];
    await converge(tf, { main: wide });
    const granted = held();
    for (const blocks of [{}, { main: wide }]) expect((await tf.tryApply(blocks)).errors).toEqual([]);
    expect(held()).toEqual(granted);
  });

  test("the plan straight after a revoke is empty", async () => {
    const { tf } = await setUp(lagging);
    await converge(tf, { main: wide });
    expect((await tf.tryApply({ main: narrow })).errors).toEqual([]);
    expect(await tf.plan({ main: narrow })).toMatchObject({ changes: {}, output: "" });
  });

  test("drift is believed at the first read once the write is a minute old", async () => {
    const { tf, handle, requestsDuring } = await setUp();
    await converge(tf, { main: wide });
    handle.setPermissions(JOB, { [USER]: "IS_OWNER" });
    handle.setGrants(MAIN, {});
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => void vi.useRealTimers());
    const requests = await requestsDuring(async () => {
      expect((await tf.plan({ main: wide })).changes).toEqual({ main: "update" });
    });
    expect(requests.filter((request) => request.includes("/permissions/"))).toHaveLength(1);
  });
});

test("a destroy on a lagging list does not take back what was written with its grant", async () => {
  const { tf, handle } = await setUp(lagging);
  const [a, b] = [onJob("analysts"), onJob("contractors")];
  expect((await tf.tryApply({ a, b: { ...b, dependsOn: ["a"] } })).errors).toEqual([]);
  expect((await tf.tryApply({ b })).errors).toEqual([]);
  expect(handle.permissions(JOB)).toEqual({ [USER]: "IS_OWNER", contractors: "CAN_VIEW" });
});

test("adding an entry does not take back one that somebody added after the read", async () => {
  const { tf, server, handle } = await setUp();
  const theirs = { [USER]: "IS_OWNER", contractors: "CAN_MANAGE" };
  const overtake = ({ method }: { method: string }): boolean => {
    if (method !== "GET") handle.setPermissions(JOB, theirs);
    return false;
  };
  server.mishaps.inject({ kind: "lost-reply" }, { when: overtake });
  expect((await converge(tf, { main: onJob("analysts") })).output).toBe("");
  expect(handle.permissions(JOB)).toEqual({ ...theirs, analysts: "CAN_VIEW" });
});
