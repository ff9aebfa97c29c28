import fc from "fast-check";
import { expect, test } from "vitest";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import { skipWaits } from "../databricks/support.ts";
import { as, ENTRIES, FINANCE, grant, grants, LEDGER, ME, sandbox } from "./support.ts";

const MANAGER = ["MANAGE", "USE_CATALOG", "USE_SCHEMA"];
const READERS = { analysts: ["SELECT"] };

test("leaving out the operator's group keeps a direct entry, which is no drift for anybody", async () => {
  const databricks = await sandbox();
  const { tf, handle } = databricks;
  handle.setGrant(FINANCE, "data-engineers", ["ALL_PRIVILEGES", "MANAGE"]);
  const blocks = { finance: grants(FINANCE, READERS) };
  expect((await tf.plan(blocks)).output).toContain(
    `${ME}: MANAGE, USE_CATALOG, USE_SCHEMA on catalog finance`,
  );
  await converge(tf, blocks);
  expect(handle.grants(FINANCE)).toEqual({ ...READERS, [ME]: MANAGER });
  tf.reconfigure(as(databricks, "admin"));
  await expectSettled(tf, blocks);
});

test.each(MANAGER)("only %s is kept when only that goes", async (privilege) => {
  const { tf, handle } = await sandbox();
  const rest = MANAGER.filter((name) => name !== privilege);
  await converge(tf, { team: grant(FINANCE, "data-engineers", rest) });
  expect(handle.grants(FINANCE)).toMatchObject({ "data-engineers": rest, [ME]: [privilege] });
  expect(handle.mayAlter(ME, ENTRIES)).toBe(true);
});

test("a USE privilege that comes through account users is a route too", async () => {
  const { tf, handle } = await sandbox();
  handle.setGrants(FINANCE, { "data-engineers": ["MANAGE"], "account users": ["USE_CATALOG"] });
  await converge(tf, { everyone: grant(FINANCE, "account users", ["BROWSE"]) });
  expect(handle.grants(FINANCE)[ME]).toEqual(["USE_CATALOG"]);
});

test("nothing is kept where a container gives the same", async () => {
  const { tf, handle } = await sandbox();
  await converge(tf, {
    ledger: grants(LEDGER, { [ME]: ["MANAGE", "USE_SCHEMA"] }),
    entries: grants(ENTRIES, { [ME]: ["MANAGE"] }),
  });
  expect((await converge(tf, {})).warnings).toEqual([]);
  expect([handle.grants(LEDGER), handle.grants(ENTRIES)]).toEqual([{}, {}]);
});

test("nothing is kept where a container gives the same, though its list is filtered for the operator", async () => {
  const { tf, handle } = await sandbox();
  handle.setGrants(FINANCE, { "data-engineers": ["USE_CATALOG", "USE_SCHEMA"] });
  handle.setGrants(LEDGER, { [ME]: ["MANAGE", "USE_SCHEMA"], analysts: ["USE_SCHEMA"] });
  await converge(tf, { ledger: grants(LEDGER, { [ME]: ["MANAGE"] }) });
  expect(handle.grants(LEDGER)).toEqual({ [ME]: ["MANAGE"] });
});

test.each([
  ["the owner", "user", ME],
  ["a member of the owning group", "user", "data-engineers"],
  ["a metastore admin", "admin", "auditors"],
] as const)("nothing is kept for %s", async (_, login, owner) => {
  const { tf, handle } = await sandbox({ login });
  handle.setOwner(FINANCE, owner);
  await converge(tf, { finance: grants(FINANCE, READERS) });
  expect(handle.grants(FINANCE)).toEqual(READERS);
});

test.each([false, true])(
  "a route through a nested group is kept, when the caller's record lists it: %s",
  async (meListsAllGroups) => {
    const { tf, handle } = await sandbox({ switches: { meListsAllGroups } });
    handle.setGrants(FINANCE, { "data-team": MANAGER, auditors: ["USE_CATALOG"] });
    await converge(tf, { finance: grants(FINANCE, { "data-team": MANAGER }) });
    expect(handle.grants(FINANCE)).toEqual({ "data-team": MANAGER });
    await converge(tf, {});
    expect(handle.grants(FINANCE)).toEqual({ [ME]: MANAGER });
  },
);

test("an explicit loss of USE_CATALOG is refused, and names it", async () => {
  const { tf, handle } = await sandbox();
  handle.setGrants(FINANCE, { [ME]: MANAGER });
  const { errors } = await tf.plan({ own: grant(FINANCE, ME.toUpperCase(), ["MANAGE", "USE SCHEMA"]) });
  expect(errors[0]?.detail).toContain(`${ME}, would lose USE_CATALOG on catalog finance`);
});

test("the identity that applies is protected by one that only plans", async () => {
  const databricks = await sandbox();
  databricks.handle.setGrant(FINANCE, ME, MANAGER);
  await converge(stack(as(databricks, "admin", { operator: ME })), { finance: grants(FINANCE, READERS) });
  expect(databricks.handle.grants(FINANCE)).toEqual({ ...READERS, [ME]: MANAGER });
});

test("no apply or destroy across a catalog, a schema and a table locks the operator out", async () => {
  skipWaits();
  const databricks = await sandbox();
  const { handle } = databricks;
  const holder = fc.constantFrom(ME, "data-engineers", "account users", "analysts");
  const access = (privileges: string[]) =>
    fc.dictionary(holder, fc.subarray(privileges, { minLength: 1 }), { minKeys: 1 });
  const levels = fc.tuple(
    access(["ALL_PRIVILEGES", ...MANAGER]),
    access(["ALL_PRIVILEGES", "MANAGE", "USE_SCHEMA"]),
    access(["MANAGE", "SELECT"]),
  );
  const securables = [FINANCE, LEDGER, ENTRIES];
  const property = fc.asyncProperty(levels, levels, async (before, declared) => {
    securables.forEach((on, index) => void handle.setGrants(on, before[index] ?? {}));
    const mayManageAll = (): boolean => securables.every((on) => handle.mayAlter(ME, on));
    fc.pre(mayManageAll());
    const tf = stack(as(databricks, "user"), "in-process");
    const blocks = Object.fromEntries(
      securables.map((on, index) => [on.type, grants(on, declared[index] ?? {})]),
    );
    const { errors } = await tf.tryApply(blocks);
    expect(errors.filter(({ summary }) => summary !== "This change would lock the operator out")).toEqual([]);
    expect(mayManageAll()).toBe(true);
    await converge(tf, {});
    expect(mayManageAll()).toBe(true);
  });
  await fc.assert(property, { seed: 1139, numRuns: 60 });
});
