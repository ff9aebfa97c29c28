import fc from "fast-check";
import { expect, test } from "vitest";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import {
  ANALYST,
  CLUSTER,
  connecting,
  ETL,
  FOLDER,
  JOB,
  permissions,
  setUp,
  skipWaits,
  USER,
} from "./support.ts";

const onCluster = (levels: Record<string, string>) => ({
  main: permissions({ cluster_id: CLUSTER.id }, levels),
});

const onFolder = (levels: Record<string, string>) => ({
  main: permissions({ directory_id: FOLDER.id }, levels),
});

test("a group is route enough, and once it goes the operator gets an entry, not the group", async () => {
  const { tf, handle } = await setUp();
  await converge(tf, onFolder({ "data-engineers": "CAN_MANAGE" }));
  expect(handle.permissions(FOLDER)).toEqual({ "data-engineers": "CAN_MANAGE" });
  await converge(tf, onFolder({ "data-engineers": "CAN_RUN" }));
  expect(handle.permissions(FOLDER)).toEqual({ "data-engineers": "CAN_RUN", [USER]: "CAN_MANAGE" });
});

test.each([false, true])(
  "a nested group counts only where it is listed (meListsAllGroups: %s)",
  async (meListsAllGroups) => {
    const { tf, handle } = await setUp({ switches: { meListsAllGroups } });
    await converge(tf, onFolder({ "data-team": "CAN_MANAGE" }));
    expect(USER in handle.permissions(FOLDER)).toBe(!meListsAllGroups);
  },
);

test("a route that the operator cannot prove is not taken from it either", async () => {
  const { tf, handle } = await setUp();
  handle.setPermissions(CLUSTER, { "data-team": "CAN_MANAGE" });
  await converge(tf, onCluster({ analysts: "CAN_RESTART" }));
  expect(handle.permissions(CLUSTER)).toEqual({ analysts: "CAN_RESTART", [USER]: "CAN_MANAGE" });
});

test("a folder and its notebook cannot each rely on the other", async () => {
  const { tf, handle } = await setUp();
  const notebook = handle.addObject({ type: "notebooks", name: `${FOLDER.name}/daily`, creator: USER });
  await converge(tf, {
    folder: permissions({ directory_path: FOLDER.name }, { analysts: "CAN_READ" }),
    notebook: permissions({ notebook_id: notebook.id }, { analysts: "CAN_RUN" }),
  });
  expect(handle.permissions(notebook)).toEqual({ analysts: "CAN_RUN" });
  await converge(tf, {});
  expect([handle.mayManage(USER, FOLDER), handle.mayManage(USER, notebook)]).toEqual([true, true]);
});

test("a second operator does not take the first one's entry for drift", async () => {
  const { tf, server } = await setUp();
  await converge(tf, onCluster({ analysts: "CAN_RESTART" }));
  tf.reconfigure(connecting(server, "admin"));
  await expectSettled(tf, onCluster({ analysts: "CAN_RESTART" }));
});

test("the named operator is protected through its groups, and is given nothing that it lacked", async () => {
  const { server, handle } = await setUp();
  handle.setPermissions(CLUSTER, { "data-engineers": "CAN_MANAGE" });
  await converge(stack(connecting(server, "admin", { operator: ETL })), {
    ...onCluster({ analysts: "CAN_RESTART" }),
    job: permissions({ job_id: JOB.id }, { analysts: "CAN_VIEW" }),
  });
  expect(handle.permissions(CLUSTER)).toEqual({ analysts: "CAN_RESTART", [ETL]: "CAN_MANAGE" });
  expect(handle.permissions(JOB)).toEqual({ analysts: "CAN_VIEW", [USER]: "IS_OWNER" });
});

test.each(["user", "admin"] as const)(
  "a cluster's creator keeps CAN_MANAGE when %s applies and an admin destroys",
  async (login) => {
    const { tf, server, handle } = await setUp({ login });
    const { output } = await converge(tf, onCluster({ "data-engineers": "CAN_MANAGE" }));
    expect(output).toContain("Access is kept for the creator");
    tf.reconfigure(connecting(server, "admin"));
    await converge(tf, {});
    expect(handle.permissions(CLUSTER)).toEqual({ [USER]: "CAN_MANAGE" });
  },
);

test("a cluster's creator can be lowered or removed on purpose, and a destroy gives nothing back", async () => {
  const { tf, handle } = await setUp({ login: "admin" });
  await converge(tf, onCluster({ [USER]: "CAN_RESTART" }));
  expect(handle.permissions(CLUSTER)).toEqual({ [USER]: "CAN_RESTART" });
  await converge(tf, {});
  expect(handle.permissions(CLUSTER)).toEqual({});
  handle.setPermissions(CLUSTER, { [USER]: "CAN_MANAGE" });
  const main = permissions({ cluster_id: CLUSTER.id, allow_lockout: true }, { analysts: "CAN_RESTART" });
  await converge(tf, { main });
  expect(handle.permissions(CLUSTER)).toEqual({ analysts: "CAN_RESTART" });
});

test("admins keep the use of passwords on destroy", async () => {
  const { tf, handle } = await setUp({ login: "admin" });
  await converge(tf, {
    main: permissions({ authorization: "passwords" }, { admins: "CAN_USE", analysts: "CAN_USE" }),
  });
  await converge(tf, {});
  expect(handle.permissions({ type: "authorization", id: "passwords" })).toEqual({ admins: "CAN_USE" });
});

test("whatever is declared and edited by hand, it converges or is refused, and the operator stays", async () => {
  skipWaits();
  const { server, handle } = await setUp();
  const names = fc.constantFrom(USER, ETL, ANALYST, "data-engineers", "data-team", "analysts", "users");
  const levels = fc.dictionary(names, fc.constantFrom("CAN_READ", "CAN_EDIT", "CAN_MANAGE"), { minKeys: 1 });
  const round = fc.record({ declared: levels, byHand: fc.option(levels), authoritative: fc.boolean() });
  const property = fc.asyncProperty(fc.array(round, { minLength: 1, maxLength: 3 }), async (rounds) => {
    const tf = stack(connecting(server), "in-process");
    const folder = handle.addObject({ type: "directories", creator: USER });
    for (const { declared, byHand, authoritative } of rounds) {
      if (byHand) handle.setPermissions(folder, byHand);
      if (!handle.mayManage(USER, folder)) handle.setPermissions(folder, { ...byHand, [USER]: "CAN_MANAGE" });
      const before = handle.permissions(folder);
      const main = permissions({ directory_id: folder.id, authoritative }, declared);
      const { errors } = await tf.tryApply({ main });
      const after = handle.permissions(folder);
      expect(handle.mayManage(USER, folder)).toBe(true);
      if (errors.length > 0) {
        expect(errors).toMatchObject([{ summary: "This change would lock the operator out" }]);
        expect(declared[USER]).toMatch(/READ|EDIT/);
        expect(after).toEqual(before);
        continue;
      }
      expect(after).toMatchObject(declared);
      for (const name of Object.keys(after).filter((each) => each !== USER && !(each in declared))) {
        expect(after[name]).toBe(authoritative ? undefined : before[name]);
      }
      await expectSettled(tf, { main });
    }
    await converge(tf, {});
    expect(handle.mayManage(USER, folder)).toBe(true);
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});
