/** What users of the vendor's provider and tools have run into. */
import { describe, expect, test } from "vitest";
import { objectId } from "../../../src/sandbox/adls/index.ts";
import { converge, expectSettled, stack } from "../../support/stack.ts";
import {
  ANALYST,
  ANALYSTS,
  AUDITORS,
  accountId,
  acl,
  BASE,
  connecting,
  directory,
  ETL,
  FS,
  filesystem,
  isWrite,
  lakeAndStack,
  requestsDuring,
  trustSandboxes,
  urlId,
  withKey,
} from "./support.ts";

trustSandboxes();

const READERS = `group:${ANALYSTS}:r-x`;
const teams = (count: number) =>
  Array.from({ length: count }, (_, n) => `group:${objectId(`team ${n}`)}:r--`).join();

describe("what the service adds", () => {
  test("a filesystem with one named group settles, and goes", async () => {
    const { lake, tf } = await lakeAndStack();
    await converge(tf, {
      main: filesystem("fresh", `group:${ANALYSTS}:rwx`, { properties: { tier: "Z29sZA==" } }),
    });
    expect(lake.acl("datalake/fresh")).toBe(
      `user::rwx,group::r-x,group:${ANALYSTS}:rwx,mask::rwx,other::---`,
    );
    expect(lake.filesystem("datalake/fresh").properties).toBe("tier=Z29sZA==");
    expect((await tf.state()).main).toMatchObject({
      id: urlId("fresh"),
      owner: "$superuser",
      default_encryption_scope: "$account-encryption-key",
    });
    await converge(tf, { main: filesystem("fresh", `group:${ANALYSTS}:rwx`) });
    expect(lake.filesystem("datalake/fresh").properties).toBe("");
    expect((await converge(tf, {})).warnings).toEqual([]);
    expect(lake.get("datalake/fresh")).toBeUndefined();
  });

  test("a hand edit of any undeclared base entry or mask is drift", async () => {
    const { lake, tf } = await lakeAndStack();
    const main = directory("sales", `${READERS},default:${READERS}`);
    await converge(tf, { main });
    const applied = lake.acl(`${FS}/sales`);
    for (const edit of [
      "other::rwx",
      "other::--x",
      "group::---",
      "user::r-x",
      "mask::---",
      "mask::rwx",
      "default:other::r--",
      "default:mask::rwx",
      "user:etl@example.com:r--",
    ]) {
      lake.mergeAcl(`${FS}/sales`, edit);
      expect((await converge(tf, { main })).changes, edit).toEqual({ main: "update" });
      expect(lake.acl(`${FS}/sales`), edit).toBe(applied);
    }
  });

  test("undeclared base entries are never widened, and everybody's access must be spelt out", async () => {
    const { lake, tf } = await lakeAndStack();
    lake.addDirectory(`${FS}/private`, { acl: "user::rwx,group::---,other::r-x" });
    const { output } = await converge(tf, { main: acl("private", READERS) });
    expect(lake.acl(`${FS}/private`)).toBe(`user::rwx,group::---,${READERS},mask::r-x,other::---`);
    expect(output).toContain("rx of other:");
  });

  test("removing every ace block revokes, and a block that never had one leaves the ACL alone", async () => {
    const { lake, tf } = await lakeAndStack();
    await converge(tf, { main: directory("sales", `${READERS},default:${READERS}`) });
    expect((await converge(tf, { main: directory("sales") })).changes).toEqual({ main: "update" });
    expect(lake.acl(`${FS}/sales`)).toBe(BASE);
    lake.mergeAcl(`${FS}/sales`, READERS);
    await expectSettled(tf, { main: directory("sales") });
  });

  test("inherited entries are named before they go, or kept on request", async () => {
    const { lake, tf } = await lakeAndStack();
    lake.addDirectory(`${FS}/a`, { acl: `${READERS},default:${READERS}` });
    const own = `group:${AUDITORS}:r-x`;
    const blocks = {
      strict: directory("a/strict", own),
      easy: directory("a/easy", own, { authoritative: false }),
    };
    const lost = (await tf.plan(blocks)).warnings.filter(({ summary }) =>
      summary.includes("will be revoked"),
    );
    expect(lost).toMatchObject([{ block: "strict", detail: expect.stringContaining(READERS) }]);
    await converge(tf, blocks);
    expect(lake.acl(`${FS}/a/strict`)).toBe(`user::rwx,group::r-x,${own},mask::r-x,other::---`);
    expect(lake.acl(`${FS}/a/easy`).split(",")).toEqual(
      expect.arrayContaining([own, READERS, `default:${READERS}`]),
    );
  });

  test("an added entry leaves no trace, and never frees what a mask holds back", async () => {
    const { lake, tf } = await lakeAndStack();
    await converge(tf, {
      main: acl("/", `user:${ETL}:rwx,default:user:${ETL}:rwx`, { authoritative: false }),
    });
    await converge(tf, {});
    expect(lake.acl(FS)).toBe(BASE);

    const held = `user::rwx,group::r-x,group:${AUDITORS}:rwx,mask::r-x,other::---`;
    lake.edit(FS, { acl: held });
    const { output } = await tf.tryApply({ main: acl("/", `user:${ETL}:rwx`, { authoritative: false }) });
    expect(output).toMatch(new RegExp(`would widen[^]*${AUDITORS}`));
    await converge(tf, { main: acl("/", `user:${ETL}:r--`, { authoritative: false }) });
    await converge(tf, {});
    expect(lake.acl(FS)).toBe(held);
  });
});

describe("blocks that are not authoritative", () => {
  const adding = (permissions: string) => acl("/", `user:${ETL}:${permissions}`, { authoritative: false });

  test("add up on one entry, and each takes only its own with it", async () => {
    const { lake, tf } = await lakeAndStack();
    const [reader, writer] = [adding("r-x"), adding("-wx")];
    await converge(tf, { reader });
    expect((await converge(tf, { reader, writer })).warnings).toEqual([]);
    expect(lake.acl(FS)).toContain(`user:${ETL}:rwx,group::r-x,mask::rwx`);
    await converge(tf, { writer });
    expect(lake.acl(FS)).toContain(`user:${ETL}:-wx`);
    await converge(tf, {});
    expect(lake.acl(FS)).toBe(BASE);
  });

  test("leave what somebody else adds to an entry, through drift and destroy", async () => {
    const { lake, tf } = await lakeAndStack();
    const main = adding("r-x");
    await converge(tf, { main });
    for (const edit of ["rw-", "-w-"]) {
      lake.mergeAcl(FS, `user:${ETL}:${edit}`);
      expect((await converge(tf, { main })).changes).toEqual({ main: "update" });
      expect(lake.acl(FS)).toContain(`user:${ETL}:rwx`);
    }
    await converge(tf, {});
    expect(lake.acl(FS)).toContain(`user:${ETL}:-w-`);
  });

  test("still limit by an entry that gives nothing", async () => {
    const { lake, tf } = await lakeAndStack();
    lake.mergeAcl(FS, `user:${ETL}:rwx`);
    await converge(tf, { main: adding("---") });
    expect(lake.acl(FS)).toContain(`user:${ETL}:---`);
    expect((await tf.plan({ main: adding("---"), other: adding("r--") })).output).toContain("contradict");
  });
});

describe("paths", () => {
  test("a root's ACL is managed beside a filesystem block that declares none", async () => {
    const { lake, tf } = await lakeAndStack();
    lake.addFile(`${FS}/kept.csv`);
    const blocks = { fs: filesystem("scratch"), root: acl("/", READERS) };
    await tf.import(blocks, "fs", urlId("scratch"));
    await converge(tf, blocks);
    await converge(tf, { fs: blocks.fs });
    expect([lake.acl(FS), lake.get(`${FS}/kept.csv`)?.kind]).toEqual([BASE, "file"]);
    expect((await tf.tryApply({})).output).toMatch(/kept\.csv[\s\S]*force_destroy/);
    expect(lake.get(`${FS}/kept.csv`)).toBeDefined();
  });

  test("any characters work in a path, an id and an import", async () => {
    const { adls, lake, tf } = await lakeAndStack();
    const path = "año 2026/50% #1?a=b+c&d/%41";
    const main = directory(path, `${BASE},${READERS}`, { force_destroy: null });
    await converge(tf, { main });
    expect(lake.acl(`${FS}/${path}`)).toContain(READERS);
    expect((await tf.state()).main?.id).toBe(urlId(`scratch/${path}`));

    const other = stack(connecting(adls, "contributor"));
    expect((await other.import({ main }, "main", urlId(`scratch/${path}`))).errors).toEqual([]);
    expect((await other.state()).main?.storage_account_id).toBe(accountId());
    await expectSettled(other, { main: directory(path, READERS) });
    await converge(stack(connecting(adls, "contributor")), {
      tree: acl("año 2026", `user:${ETL}:r-x`, { recursive: true }),
    });
    expect(lake.acl(`${FS}/${path}`)).toContain(ETL);
  });

  test("a directory and its child may be created in any order", async () => {
    const { lake, tf } = await lakeAndStack();
    const child = directory("a/b");
    await converge(tf, {
      child,
      parent: { ...directory("a", READERS), dependsOn: ["child"] },
      x: directory("x"),
      y: directory("x/y"),
    });
    expect(lake.acl(`${FS}/a`)).toContain(READERS);
  });

  test("a file is never imported as a directory, deleted as one, or given a default ACL", async () => {
    const { lake, tf } = await lakeAndStack();
    const main = directory("a");
    await converge(tf, { main });
    lake.remove(`${FS}/a`);
    lake.addFile(`${FS}/a`, { content: "data" });
    expect((await tf.tryApply({})).output).toContain("now a file");
    expect((await tf.plan({ main, file: acl("a", `default:${READERS}`) })).output).toContain("is a file");
    expect((await tf.import({ main, again: main }, "again", urlId("scratch/a"))).output).toContain(
      "is a file",
    );
    expect(lake.get(`${FS}/a`)?.content).toBe("data");
  });

  test("a create whose ACL is refused leaves nothing, and one whose reply is lost finishes", async () => {
    const { adls, lake, tf } = await lakeAndStack({ switches: { slowFilesystemDelete: true } });
    const blocks = { fs: filesystem("fresh", READERS), dir: directory("a", READERS) };
    adls.mishaps.inject({ kind: "status", status: 403 }, { when: ({ method }) => method === "PATCH" });
    expect((await tf.tryApply(blocks)).errors).toHaveLength(2);
    expect([lake.get("datalake/fresh"), lake.get(`${FS}/a`), await tf.state()]).toEqual([
      undefined,
      undefined,
      {},
    ]);
    adls.mishaps.clear();
    adls.mishaps.inject(
      { kind: "lost-reply" },
      { when: ({ url }) => url.endsWith("resource=directory"), times: 1 },
    );
    await converge(tf, blocks);
  });

  test("a grant that cannot be reached is reported, or given its way in", async () => {
    const { adls, lake, tf } = await lakeAndStack();
    lake.mergeAcl(FS, READERS);
    lake.addDirectory(`${FS}/a/b`);
    const [root, canList] = [
      lake.acl(FS),
      () => lake.can(adls.tenant.principal("analyst"), "list", `${FS}/a/b`),
    ];
    const { warnings } = await converge(tf, { main: acl("a/b", READERS) });
    expect(warnings[0]?.detail).toMatch(new RegExp(`for:\\s+- group:${ANALYSTS} on /a\\s+Unless`));
    expect(canList()).toBe(false);

    const main = acl("a/b", READERS, { traverse: true });
    await converge(tf, { main });
    expect(lake.acl(`${FS}/a`)).toContain(`group:${ANALYSTS}:--x`);
    lake.edit(`${FS}/a`, { acl: BASE });
    await converge(tf, { main });
    expect(canList()).toBe(true);
    await converge(tf, {});
    expect([lake.acl(FS), lake.acl(`${FS}/a`)]).toEqual([root, BASE]);
  });

  test("two grants share a way in until both are gone", async () => {
    const { lake, tf } = await lakeAndStack();
    for (const name of ["a", "b"]) lake.addDirectory(`${FS}/${name}`);
    const [a, b] = [acl("a", READERS, { traverse: true }), acl("b", READERS, { traverse: true })];
    await converge(tf, { a, b });
    await converge(tf, { b });
    expect(lake.acl(FS)).toContain(`group:${ANALYSTS}:--x`);
    await converge(tf, {});
    expect(lake.acl(FS)).toBe(BASE);
  });
});

describe("rights and accounts", () => {
  test("a 403 names the missing role or ownership", async () => {
    const { tf } = await lakeAndStack({ login: "data-contributor" });
    const { output } = await tf.tryApply({ main: acl("/", READERS) });
    expect(output).toMatch(
      /403 AuthorizationPermissionMismatch.*Storage Blob Data Owner, or to be the path's owner/,
    );
    expect(output).toContain(objectId("data-contributor"));
  });

  test("an owner that is not a super-user edits, as owner and group are not sent again", async () => {
    const { tf } = await lakeAndStack({ login: "data-contributor" });
    const owner = objectId("data-contributor").toUpperCase();
    await converge(tf, { main: directory("a", READERS) });
    await converge(tf, { main: directory("a", `user:${ANALYST}:r-x`, { owner }) });
  });

  test("owner and group are set where declared, and otherwise left", async () => {
    const { lake, tf } = await lakeAndStack();
    const main = directory("a", READERS, { owner: ETL });
    await converge(tf, { main });
    lake.edit(`${FS}/a`, { group: AUDITORS });
    await expectSettled(tf, { main });
    lake.edit(`${FS}/a`, { owner: ANALYST });
    await converge(tf, { main });
    expect(lake.get(`${FS}/a`)).toMatchObject({ owner: ETL, group: AUDITORS });
  });

  test("an owner without a role may not shut itself out of its directory, and one with a role may", async () => {
    const { adls, lake, tf } = await lakeAndStack({ login: "acl-only" });
    lake.edit(FS, { owner: objectId("acl-only") });
    const main = acl("/", "user::rw-");
    expect((await tf.plan({ main })).output).toContain("lock the operator out");
    adls.tenant.assignRole(objectId("acl-only"), "Storage Blob Data Contributor");
    await converge(tf, { main });
  });

  test.each([
    ["privatelake", /403 AuthorizationFailure.*firewall/],
    ["keylesslake", /storage_use_azuread = true/],
    ["flatblobs", /no hierarchical namespace/],
    ["nosuchlake", /nosuchlake does not exist/],
  ])("%s is refused before any write", async (name, message) => {
    const { adls, tf } = await lakeAndStack();
    const { errors } = await tf.tryApply({
      main: filesystem("fresh", READERS, { storage_account_id: accountId(name) }),
    });
    expect(`${errors[0]?.summary} ${errors[0]?.detail}`).toMatch(message);
    expect(adls.requests.filter(isWrite)).toEqual([]);
  });

  test("so is a flat account that is reached by its key", async () => {
    const { adls } = await lakeAndStack();
    const tf = stack(withKey(adls, { storage_access_key: adls.tenant.account("flatblobs").keys[0] }));
    const main = filesystem("fresh", READERS, { storage_account_id: accountId("flatblobs") });
    expect((await tf.plan({ main })).errors[0]?.summary).toContain("no hierarchical namespace");
  });

  test("an account that has moved to another resource group is not taken for gone", async () => {
    const { lake, tf } = await lakeAndStack();
    const storage_account_id = accountId().replace("data-platform", "former");
    await converge(tf, { main: directory("a", READERS, { storage_account_id }) });
    expect(lake.acl(`${FS}/a`)).toContain(READERS);
  });

  test("a filesystem that cannot be listed is destroyed only by force", async () => {
    const { adls, lake, tf } = await lakeAndStack();
    await converge(tf, { main: filesystem("fresh") });
    adls.mishaps.inject(
      { kind: "status", status: 403 },
      { when: ({ url }) => url.includes("recursive=true") },
    );
    expect((await tf.tryApply({})).output).toMatch(/may hold data[\s\S]*force_destroy/);
    expect(lake.get("datalake/fresh")).toBeDefined();
  });

  test("a flat account works without ace, as does one in another subscription", async () => {
    const { adls, lake, tf } = await lakeAndStack();
    await converge(tf, {
      flat: filesystem("fresh", "", { storage_account_id: accountId("flatblobs") }),
      partner: filesystem("fresh", READERS, { storage_account_id: adls.tenant.account("partnerlake").id }),
    });
    expect(lake.acl("partnerlake/fresh")).toContain(READERS);
    await converge(tf, {});
    expect(lake.get("flatblobs/fresh")).toBeUndefined();
  });

  test("a proxy's 404 is not taken for absence", async () => {
    const { adls, tf } = await lakeAndStack();
    const main = directory("a");
    await converge(tf, { main });
    adls.mishaps.inject({ kind: "html", status: 404 }, { when: ({ method }) => method === "HEAD" });
    expect(await tf.plan({ main })).toMatchObject({
      changes: {},
      output: expect.stringContaining("web page"),
    });
  });

  test("a plan sends one request a path, one key lookup, and nothing to the blob API", async () => {
    const { adls, tf } = await lakeAndStack();
    const blocks = Object.fromEntries(
      Array.from({ length: 20 }, (_, n) => [`d${n}`, directory(`a/d${n}`, `${READERS},default:${READERS}`)]),
    );
    await converge(tf, blocks);
    const urls = (await requestsDuring(adls, () => tf.tryApply(blocks))).map(({ url }) => url);
    expect(urls.filter((url) => url.startsWith("/datalake/"))).toHaveLength(20);
    expect(urls.filter((url) => url.includes("listKeys"))).toHaveLength(1);
    expect(
      adls.requests.filter(({ url }) => url.startsWith("/datalake/") && !/action=|resource=/.test(url)),
    ).toEqual([]);
  });

  test("timeouts stop a write that is throttled for good, and a rerun finishes", async () => {
    const { adls, lake, tf } = await lakeAndStack();
    const main = directory("a", READERS, { timeouts: { create: "1.5s", read: "1s" } });
    adls.mishaps.inject(
      { kind: "status", status: 503, retryAfterSeconds: 600 },
      { when: ({ method }) => method === "PATCH" },
    );
    expect((await tf.tryApply({ main })).output).toContain("The create timed out");
    expect(lake.get(`${FS}/a`)).toBeUndefined();
    adls.mishaps.clear();
    await converge(tf, { main });
    adls.mishaps.inject(
      { kind: "status", status: 503, retryAfterSeconds: 600 },
      { when: ({ method }) => method === "HEAD" },
    );
    expect((await tf.plan({ main })).output).toContain("The read timed out");
  });
});

describe("bad input is refused before any write", () => {
  test.each([
    ["is not a permission", directory("a", "other::rwxx")],
    ["declared twice", directory("a", `${READERS},group:${ANALYSTS.toUpperCase()}:rwx`)],
    ["cannot have an id", directory("a", `mask:${ETL}:rwx`)],
    ["cannot have an id", directory("a", `other:${ETL}:rwx`)],
    ["not an object id", directory("a", "user:etl@example.com:rwx")],
    ["would have 33 entries", directory("a", teams(29))],
    ["would have 33 entries", acl("/", teams(28), { authoritative: false })],
    ["not a path", directory("a/../b")],
    ["The root cannot be created", directory("/")],
    ["not a filesystem's name", filesystem("Raw")],
    ["base64encode", filesystem("raw2", "", { properties: { tier: "a,b=c" } })],
    ["not the id of a storage account", filesystem("raw2", "", { storage_account_id: "datalake" })],
    ["not a time limit", directory("a", "", { timeouts: { create: "30" } })],
  ])("%s", async (message, main) => {
    const { adls, lake, tf } = await lakeAndStack();
    lake.mergeAcl(FS, READERS);
    expect((await tf.tryApply({ main })).output).toContain(message);
    expect(adls.requests.filter(isWrite)).toEqual([]);
  });
});
