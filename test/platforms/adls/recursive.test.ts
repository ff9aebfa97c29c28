import { expect, test } from "vitest";
import { type AdlsOptions, objectId } from "../../../src/sandbox/adls/index.ts";
import { converge } from "../../support/stack.ts";
import {
  ANALYSTS,
  AUDITORS,
  acl,
  BASE,
  ETL,
  FS,
  isWrite,
  lakeAndStack,
  requestsDuring,
  trustSandboxes,
} from "./support.ts";

trustSandboxes();

const READERS = `group:${ANALYSTS}:r-x`;
const OWN = `user:${ETL}:rw-`;
const tree = (entries: string, values = {}) => ({
  main: acl("tree", entries, { recursive: true, ...values }),
});

async function planted(files: number, options: AdlsOptions = {}) {
  const rig = await lakeAndStack(options);
  const owner = objectId(options.login ?? "contributor");
  for (const path of ["tree", "tree/sub"]) rig.lake.addDirectory(`${FS}/${path}`, { owner });
  for (let n = 0; n < files; n++) rig.lake.addFile(`${FS}/tree/sub/${1000 + n}`, { owner });
  const holding = (entry: string) =>
    [...rig.lake.walk(`${FS}/tree`)].filter((path) => path.acl.split(",").includes(entry)).length;
  return { ...rig, holding };
}

test("entries reach every child over every page, beside what only a child holds, and are withdrawn again", async () => {
  const { lake, tf, holding } = await planted(5, { switches: { shortPages: true } });
  lake.mergeAcl(`${FS}/tree/sub/1003`, OWN);
  await converge(tf, tree(`${READERS},default:${READERS}`));
  expect([READERS, `default:${READERS}`, OWN].map(holding)).toEqual([7, 2, 1]);
  await converge(tf, tree(`${BASE},group:${AUDITORS}:r--`));
  expect([READERS, `default:${READERS}`, `group:${AUDITORS}:r--`, OWN].map(holding)).toEqual([0, 0, 7, 1]);
  await converge(tf, {});
  expect([`group:${AUDITORS}:r--`, OWN].map(holding)).toEqual([0, 1]);
  expect(lake.acl(`${FS}/tree`)).toBe(BASE);
});

test("authoritative = true replaces each child's ACL, and says first what goes", async () => {
  const { lake, tf, holding } = await planted(3);
  lake.mergeAcl(`${FS}/tree/sub/1001`, OWN);
  const blocks = tree(READERS, { authoritative: true });
  expect((await tf.plan(blocks)).output).toContain(`${OWN} on /tree/sub/1001`);
  await converge(tf, blocks);
  expect([READERS, OWN].map(holding)).toEqual([5, 0]);
});

test("a child that loses an entry is drift, and a new one that inherits is not", async () => {
  const { adls, lake, tf, holding } = await planted(3);
  const blocks = tree(`${READERS},default:${READERS}`);
  await converge(tf, blocks);
  lake.addFile(`${FS}/tree/new/file`);
  expect((await requestsDuring(adls, () => tf.tryApply(blocks))).filter(isWrite)).toEqual([]);
  lake.edit(`${FS}/tree/sub/1001`, { acl: "user::rw-,group::r--,other::---" });
  expect((await converge(tf, blocks)).changes).toEqual({ main: "update" });
  expect(holding(READERS)).toBe(7);
});

test("a 200 with a failure fails, and a rerun finishes beyond the sample", async () => {
  const { adls, lake, tf, holding } = await planted(60, {
    login: "data-contributor",
  });
  const stubborn = `${FS}/tree/sub/1055`;
  const failsThenFinishes = async (blocks: Parameters<typeof converge>[1]) => {
    lake.edit(stubborn, { owner: ETL });
    expect((await tf.tryApply(blocks)).output).toMatch(/stopped part of the way[\s\S]*tree\/sub\/1055/);
    lake.edit(stubborn, { owner: objectId("data-contributor") });
    await converge(tf, blocks);
  };
  await failsThenFinishes(tree(READERS));
  expect(holding(READERS)).toBe(62);
  await failsThenFinishes(tree(OWN));
  expect([READERS, OWN].map(holding)).toEqual([0, 62]);

  for (const name of [1000, 1059])
    lake.edit(`${FS}/tree/sub/${name}`, { acl: "user::rw-,group::r--,other::---" });
  await failsThenFinishes(tree(OWN));
  expect(holding(OWN)).toBe(62);
  const plan = await requestsDuring(adls, () => tf.plan(tree(OWN)));
  expect(plan.filter(({ url }) => url.startsWith("/datalake/"))).toHaveLength(52);

  await failsThenFinishes({});
  expect(holding(OWN)).toBe(0);
});

test("a child's narrow mask is not widened for somebody else", async () => {
  const { adls, lake, tf } = await planted(2);
  lake.mergeAcl(`${FS}/tree/sub/1001`, `${OWN},mask::r--`);
  expect((await tf.tryApply(tree(READERS))).output).toContain(`user:${ETL} on /tree/sub/1001`);
  expect(adls.requests.filter(isWrite)).toEqual([]);
});

test("nor is one far beyond the sample, and only paths whose masks could hide something are read", async () => {
  const { adls, lake, tf } = await planted(70);
  lake.mergeAcl(`${FS}/tree/sub/1060`, OWN);
  lake.mergeAcl(`${FS}/tree/sub/1065`, `${OWN},mask::r--`);
  expect((await tf.tryApply(tree(READERS))).output).toContain(`user:${ETL} on /tree/sub/1065`);
  expect(adls.requests.filter(isWrite)).toEqual([]);
  expect(adls.requests.flatMap(({ url }) => /sub\/(10[5-9]\d)\?/.exec(url)?.[1] ?? [])).toEqual(["1065"]);

  lake.mergeAcl(`${FS}/tree/sub/1065`, OWN);
  lake.addDirectory(`${FS}/tree/sub/last`, { acl: `default:${OWN},default:mask::r--` });
  expect((await tf.tryApply(tree(`default:${READERS}`))).output).toContain(
    `default:user:${ETL} on /tree/sub/last`,
  );
  expect(adls.requests.filter(isWrite)).toEqual([]);
});

test("a service that keeps a child's mask is caught, and declaring the mask mends it", async () => {
  const { lake, tf } = await planted(2, { switches: { modifyKeepsMask: true } });
  lake.mergeAcl(`${FS}/tree/sub/1001`, `group:${AUDITORS}:r--`);
  expect((await tf.tryApply(tree(OWN))).output).toMatch(/tree\/sub\/1001\s+If their masks/);
  await converge(tf, tree(`${OWN},mask::rwx`));
  expect(lake.acl(`${FS}/tree/sub/1001`)).toContain("mask::rwx");
});
