import fc from "fast-check";
import { expect, test } from "vitest";
import { apply } from "../../../src/index.ts";
import { Inventory } from "../../../src/platforms/adls/inventory.ts";
import { adlsSettings } from "../../../src/platforms/adls/settings.ts";
import { type AdlsOptions, objectId } from "../../../src/sandbox/adls/index.ts";
import { readSettings } from "../../../src/schema/settings.ts";
import { door } from "../../conformance/policy.ts";
import type { Data } from "../../conformance/policy-stage.ts";
import {
  ANALYST,
  ANALYSTS,
  AUDITORS,
  BASE,
  connecting,
  ETL,
  FS,
  sandbox,
  trustSandboxes,
  withKey,
} from "../../platforms/adls/support.ts";
import { cli, workspace } from "../../support/terraform.ts";

trustSandboxes();

const [READERS, WRITER] = [`group:${ANALYSTS}`, `user:${ETL}`];
const line = (to: string, path: string, privilege: string, more = {}) => ({
  to,
  on: `path:${FS}/${path}`,
  privileges: [privilege],
  ...more,
});

async function target(options: AdlsOptions = {}, owns: Data = { objects: [{ path: FS }] }) {
  const adls = await sandbox(options);
  const { lake, tenant } = adls;
  lake.addFile(`${FS}/sales/2026/q1.csv`);
  const policy = door("adls", owns, options.login ? connecting(adls, options.login) : withKey(adls));
  const reads = (path: string) => lake.can(tenant.principal("analyst"), "read", `${FS}/${path}`);
  const everything = () => [...lake.walk(FS)].map(({ acl }) => acl).join();
  return { adls, lake, policy, reads, everything };
}

test("a tree is opened now and for the future, and deleting the lines takes the inherited copies too", async () => {
  const { lake, policy, reads, everything } = await target();
  const lines = [
    line(READERS, "sales", "r-x", { recursive: true, traverse: true }),
    line(READERS, "sales", "r-x", { recursive: true, future: true }),
  ];
  await policy.converge(lines);
  lake.addFile(`${FS}/sales/2026/late/q2.csv`);
  expect(["sales/2026/q1.csv", "sales/2026/late/q2.csv"].map(reads)).toEqual([true, true]);
  await policy.expectSettled(lines);

  lake.mergeAcl(`${FS}/sales/2026/late/q2.csv`, `${READERS}:rwx`);
  expect((await policy.plan(lines)).changes).toMatchObject([{ action: "revoke", privileges: ["-w-"] }]);
  await policy.converge([]);
  expect(everything()).not.toContain(ANALYSTS);
  expect(lake.acl(`${FS}/sales`)).toBe(BASE);
});

test("a * is expanded within one part, over every page and filesystem", async () => {
  const owns = { objects: [{ path: "datalake/scr*" }] };
  const { lake, policy } = await target({ switches: { shortPages: true } }, owns);
  for (const name of ["sa", "sb", "other"]) lake.addDirectory(`${FS}/${name}`);
  lake.addFile(`${FS}/summary.txt`);
  await policy.converge([line(READERS, "s*", "r", { future: true }), line(WRITER, "*/2026/*.csv", "rw")]);
  const holding = (tag: string) =>
    [...lake.walk(FS)].flatMap(({ acl, location }) => (acl.includes(tag) ? location.slice(FS.length) : []));
  expect(holding(READERS).sort()).toEqual(["/sa", "/sales", "/sb"]);
  expect(holding(WRITER)).toEqual(["/sales/2026/q1.csv"]);
});

test("access moves between directories, and a file that a * matches needs no x from its mask", async () => {
  const { lake, policy } = await target();
  const both = (to: string, path: string) => [line(to, path, "r-x"), line(to, path, "r-x", { future: true })];
  await policy.converge([...both(READERS, "sales"), ...both(WRITER, "sales")]);
  lake.addFile(`${FS}/sales/new.csv`);
  await policy.converge([...both(READERS, "sales/*"), ...both(WRITER, "sales")]);
  expect(lake.acl(`${FS}/sales`)).not.toContain(READERS);
  expect(lake.acl(`${FS}/sales/2026`)).toContain(`default:${READERS}:r-x`);
  expect(lake.acl(`${FS}/sales/new.csv`)).toContain(`${READERS}:r--,mask::r--`);
});

test("other is owned only by name, and a first default entry does not copy it", async () => {
  const { lake, policy } = await target();
  lake.mergeAcl(`${FS}/sales`, "other::r-x");
  await policy.converge([line(READERS, "sales", "r-x", { future: true })]);
  expect(lake.acl(`${FS}/sales`)).toMatch(/,other::r-x,.*default:other::---$/);
  const owns = { principals: ["other"], objects: [{ path: FS }] };
  await policy.converge({ owns, grants: [line("other", "sales", "x", { future: true })] });
  expect(lake.acl(`${FS}/sales`)).toMatch(/,other::---,.*default:other::--x$/);
  await policy.converge({ owns, grants: [] });
  expect(lake.acl(`${FS}/sales`)).toMatch(/,other::---,.*default:other::---$/);
});

test("a narrowed mask is drift, and is not widened for an entry that is not ours", async () => {
  const { lake, policy } = await target({}, { principals: [ANALYSTS], objects: [{ path: FS }] });
  const lines = [line(READERS, "sales", "r-x")];
  await policy.converge(lines);
  lake.mergeAcl(`${FS}/sales`, "group::---,mask::---");
  await policy.converge(lines);
  expect(lake.acl(`${FS}/sales`)).toContain("mask::r-x");
  lake.mergeAcl(`${FS}/sales`, `${WRITER}:rwx,mask::r-x`);
  expect((await policy.plan([line(READERS, "sales", "rwx")])).errors[0].summary).toContain("would widen");
});

test("a directory that the login may not list is named, and not taken for empty", async () => {
  const { lake, policy } = await target(
    { login: "acl-only" },
    { objects: [{ path: `${FS}/sales/2026/own` }] },
  );
  const id = objectId("acl-only");
  for (const path of ["", "/sales", "/sales/2026"]) lake.mergeAcl(FS + path, "other::--x");
  lake.addDirectory(`${FS}/sales/2026/own`, { owner: id });
  lake.addDirectory(`${FS}/sales/2026/own/shut`);
  const { warnings } = await policy.plan([]);
  expect(warnings).toMatchObject([{ detail: expect.stringMatching(/to list:\s+.*own\/shut/) }]);
});

test.each([
  [line("analysts", "sales", "r"), "not a principal"],
  [line(ANALYSTS, "sales", "r"), "not a principal"],
  [line(READERS, "sales", "SELECT"), "not a permission"],
  [line(READERS, "sales/../x", "r"), "not a path"],
  [{ ...line(READERS, "", "r"), on: "path:*/raw" }, "not a storage account's name"],
])("validation refuses %j", async (bad, message) => {
  const refusal = await door("adls", { objects: [{ path: FS }] }, {})
    .plan([bad])
    .catch((error) => error);
  expect(JSON.stringify(refusal) + refusal.message).toContain(message);
});

test("a plan refuses a missing path, a default entry on a file, and a target without objects", async () => {
  const { policy } = await target();
  const summaries = async (contents: Data | Data[]) =>
    (await policy.plan(contents)).errors.map(({ summary }) => summary).sort();
  expect(
    await summaries([line(READERS, "gone", "r"), line(READERS, "sales/2026/q1.csv", "r", { future: true })]),
  ).toEqual([`${FS}/gone does not exist`, `${FS}/sales/2026/q1.csv is a file`]);
  expect(await summaries({ owns: { principals: [ETL] }, grants: [] })).toEqual([
    "Data Lake Storage cannot be searched by principal",
  ]);
});

test("a tree over the limit is seen from the top down, and the rest is named", async () => {
  const { adls, lake } = await target();
  lake.addFile(`${FS}/zoo/a`);
  const settings = readSettings(adlsSettings, { ...(withKey(adls).provider?.azure as object) }, {});
  const inventory = new Inventory(settings, new AbortController().signal, 3);
  const { below, unseen } = await inventory.tree({ account: "datalake", filesystem: "scratch", path: "" });
  expect(below.map(({ path }) => path)).toEqual(["sales", "zoo", "sales/2026"]);
  expect(unseen).toEqual([expect.stringMatching(/over 3 paths[\s\S]*\/zoo[\s\S]*\/sales\/2026/)]);
});

test("an import of random access plans empty, and deleting its lines leaves no named entry", async () => {
  const { lake, policy, everything } = await target();
  const bits = fc.constantFrom("---", "--x", "r--", "r-x", "rw-", "rwx");
  const tags = [READERS, WRITER, `user:${ANALYST}`, "mask:", "group:", "other:"];
  const entries = fc.dictionary(fc.constantFrom(...tags), bits);
  const name = fc.constantFrom("a", "007", "a*b", " c ", "é #?%", "d.e", "{x}");
  const directory = fc.record({ name, access: entries, defaults: entries, nests: fc.boolean() });
  const check = fc.asyncProperty(fc.array(directory, { minLength: 2, maxLength: 4 }), async (directories) => {
    lake.remove(FS);
    lake.addFilesystem(FS);
    let parent = FS;
    for (const [index, { name, access, defaults, nests }] of directories.entries()) {
      const path = `${parent}/${name}${index}`.replace(/ (\d)$/, "$1 ");
      lake.addDirectory(path);
      const text = [
        ...Object.entries(access).map((pair) => pair.join(":")),
        ...Object.entries(defaults).map((pair) => `default:${pair.join(":")}`),
      ];
      if (text.length > 0) lake.mergeAcl(path, text.join());
      lake.addFile(`${path}/file`);
      if (nests) parent = path;
    }
    const imported = await policy.import({ objects: [`path:${FS}`] });
    await policy.expectSettled(imported);
    await policy.converge({ ...imported, grants: [] }, { maxRevokes: 100 });
    expect(everything()).not.toMatch(/(user|group):[^:]/);
  });
  await fc.assert(check, { seed: 4, numRuns: 8 });
});

test("an import leaves out what was inherited", async () => {
  const { policy } = await target();
  const on = { path: "datalake/raw/orders" };
  expect((await policy.import({ objects: ["path:datalake/raw/orders"] })).grants).toEqual([
    { to: WRITER, on, privileges: ["rwx"], future: true },
    { to: WRITER, on, privileges: ["rwx"] },
  ]);
});

test("who-can follows owners, masks, the login's groups, traversal and the parent", async () => {
  const { lake, policy } = await target({ login: "data-contributor" });
  const engineers = objectId("data-engineers");
  const names = {
    etl: ETL,
    analyst: ANALYST,
    analysts: ANALYSTS,
    auditors: AUDITORS,
    engineers,
    login: objectId("data-contributor"),
  };
  lake.mergeAcl(FS, `user:${ANALYST}:r--,${WRITER}:--x,group:${engineers}:--x,group:${AUDITORS}:--x`);
  lake.edit(`${FS}/sales`, {
    owner: ETL,
    group: engineers,
    acl: `user::r-x,user:${ANALYST}:r--,${READERS}:rw-,mask::r-x,default:group:${AUDITORS}:r--,default:group::---`,
  });
  lake.mergeAcl(FS, `group:${AUDITORS}:-wx`);
  const said = async (privilege?: string) =>
    (await policy.whoCan(`path:${FS}/sales`, privilege)).rows
      .map(({ principal, privileges, via, condition }) =>
        Object.entries(names).reduce(
          (text, [name, id]) => text.replaceAll(id, name),
          [principal, ...privileges, ...via, condition].filter(Boolean).join(" | "),
        ),
      )
      .sort();
  const writers = [
    "group:auditors | -w- | parent directory | to delete or replace it",
    "user:etl | -w- | owner | after changing the ACL",
  ];
  expect(await said("write")).toEqual(writers);
  expect((await said()).filter((row) => !writers.includes(row))).toEqual([
    "group:analysts | r-- | the mask holds back -w-; only if another entry gives x on /",
    "group:auditors | r-- | on new paths below it",
    "group:engineers | r-x | owning group",
    "user:analyst | r-- | cannot reach it, as its own entry has no x on /",
    "user:etl | r-x | owner",
    "user:login | r-x | group engineers | owning group",
  ]);
  const missing = await policy.whoCan(`path:${FS}/gone`);
  expect(missing.unseen[0].text).toContain("does not exist");
  expect(JSON.stringify(missing.notes)).toContain("Azure roles, account keys");
  expect((await policy.whoCan(`path:${FS}`, "SELECT")).errors).toHaveLength(1);
  expect((await policy.access(ANALYST.toUpperCase())).rows.map(({ object }) => object).sort()).toEqual([
    `path:${FS}`,
    `path:${FS}/sales`,
  ]);
});

test("the example applies, and what import then prints as HCL is imported with no change", async () => {
  const { env, lake, tenant } = await sandbox();
  expect((await apply("examples/policy/adls.yaml", { env })).outcome).toBe("applied");
  expect(lake.can(tenant.principal("etl"), "create", "datalake/curated/sales")).toBe(true);
  const { stdout, stderr } = await cli(
    "import --platform adls --objects path:datalake/curated --format hcl".split(" "),
    { env },
  );
  expect(stderr).toBe("");
  const tf = await workspace({ env });
  await tf.write(stdout);
  expect((await tf.run("plan", "-no-color")).output).toContain(
    "2 to import, 0 to add, 0 to change, 0 to destroy",
  );
});
