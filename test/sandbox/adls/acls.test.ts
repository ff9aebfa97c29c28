import { describe, expect, it } from "vitest";
import { objectId } from "../../../src/sandbox/adls/index.ts";
import {
  ANALYST,
  ANALYSTS,
  adls,
  asDefault,
  BASE,
  DIR,
  ETL,
  FILE,
  FS,
  getAcl,
  groups,
  outcome,
  pages,
  recursive,
  send,
  setAcl,
  useAdls,
} from "./rig.ts";

useAdls();

const WITH_ETL = `user::rwx,user:${ETL}:-w-,group::r-x,mask::rwx,other::---`;

describe("setting an ACL", () => {
  it.each([
    [
      "adds a mask from the group and the named entries, and orders them",
      BASE,
      `other::rwx,group:${ANALYSTS}:r--,group::---,user:${ETL.toUpperCase()}:--x,user::rwx`,
      `user::rwx,user:${ETL}:--x,group::---,group:${ANALYSTS}:r--,mask::r-x,other::rwx`,
    ],
    [
      "keeps unsent base entries and drops all else",
      `${WITH_ETL},${asDefault(WITH_ETL)}`,
      "other::--x",
      "user::rwx,group::r-x,other::--x",
    ],
    [
      "stores a mask that is sent, even alone",
      BASE,
      "mask::-w-",
      "user::rwx,group::r-x,mask::-w-,other::---",
    ],
    [
      "completes a default ACL from the access base",
      BASE,
      `default:user:${ETL}:-w-`,
      `${BASE},${asDefault(WITH_ETL)}`,
    ],
  ])("%s", async (_, before, sent, after) => {
    adls.lake.edit(DIR, { acl: before });
    expect(await setAcl(DIR, sent)).toBe("200");
    expect(await getAcl(DIR)).toBe(after);
  });

  it("refuses a bad ACL and stores none of it", async () => {
    const before = adls.lake.get(FILE);
    for (const [acl, refusal] of [
      ["user::rwxx", "400 InvalidAccessControlList"],
      [`mask:${ETL}:rwx`, "400 InvalidAccessControlList"],
      [`user:${ETL}:r--,user:${ETL.toUpperCase()}:r--`, "400 InvalidAccessControlList"],
      ["user:nobody:r--", "400 InvalidNamedUserOrNamedGroup"],
      ["other::rwx,default:other::rwx", "400 DefaultAclOnFileNotAllowed"],
      [groups(29), "400 InvaldAccessControlList"],
    ] as const) {
      expect(await setAcl(FILE, acl), acl).toBe(refusal);
    }
    expect(adls.lake.get(FILE)).toEqual(before);
    expect(await setAcl(DIR, `${groups(28)},${asDefault(groups(28))}`)).toBe("200");
  });

  it("leaves the ETag alone, so If-Match catches only a replaced path", async () => {
    const { etag = "" } = (await send("HEAD", FILE)).headers;
    const headers = { "if-match": etag };
    expect(await setAcl(FILE, WITH_ETL, { headers })).toBe("200");
    expect(await setAcl(FILE, BASE, { headers })).toBe("200");
    expect(await outcome("HEAD", FILE, { headers: { "if-none-match": etag } })).toBe("304 ConditionNotMet");
    await send("PUT", `${FILE}?resource=file`);
    expect(await setAcl(FILE, BASE, { headers })).toBe("412 ConditionNotMet");
    const past = { "if-unmodified-since": new Date(0).toUTCString() };
    expect(await setAcl(FILE, BASE, { headers: past })).toBe("412 ConditionNotMet");
  });

  it("applies a mode to the mask, and keeps the sticky bit through a new ACL", async () => {
    adls.lake.edit(DIR, { acl: WITH_ETL });
    await send("PATCH", `${DIR}?action=setAccessControl`, { headers: { "x-ms-permissions": "1510" } });
    expect(await getAcl(DIR)).toBe(`user::r-x,user:${ETL}:-w-,group::r-x,mask::--x,other::---`);
    expect(adls.lake.get(DIR)?.permissions).toBe("r-x--x--T+");
    await setAcl(DIR, "other::--x");
    expect((await send("HEAD", DIR)).headers["x-ms-permissions"]).toBe("r-xr-x--t");
  });

  it("stores a sign-in name as an id, and shows it only on request", async () => {
    await setAcl(DIR, "user:analyst@example.com:r--");
    expect(await getAcl(DIR)).toContain(`user:${ANALYST}:r--`);
    const { headers } = await send("HEAD", `${DIR}?action=getAccessControl&upn=true`);
    expect(headers["x-ms-acl"]).toContain("user:analyst@example.com:r--");
  });
});

describe("a new path", () => {
  it("gets its mode less the umask, and none of the parent's access entries", async () => {
    adls.lake.edit(DIR, { acl: WITH_ETL });
    await send("PUT", `${DIR}/a/b?resource=file`);
    await send("PUT", `${DIR}/c?resource=directory`, { headers: { "x-ms-umask": "0002" } });
    expect(["a", "a/b", "c"].map((name) => adls.lake.get(`${DIR}/${name}`)?.permissions)).toEqual([
      "rwxr-x---",
      "rw-r-----",
      "rwxrwxr-x",
    ]);
  });

  it("copies the default ACL once, limited by its mode", async () => {
    adls.lake.edit(DIR, { acl: asDefault(WITH_ETL) });
    await send("PUT", `${DIR}/a/b?resource=file`, { headers: { "x-ms-umask": "0777" } });
    await setAcl(DIR, BASE);
    expect(await getAcl(`${DIR}/a`)).toBe(`${WITH_ETL},${asDefault(WITH_ETL)}`);
    expect(await getAcl(`${DIR}/a/b`)).toBe(`user::rw-,user:${ETL}:-w-,group::r-x,mask::rw-,other::---`);
  });

  it("belongs to its creator and to its parent's group", async () => {
    adls.lake.edit(DIR, { group: ANALYSTS });
    await send("PUT", `${DIR}/new?resource=directory`, { as: "data-owner" });
    expect(adls.lake.get(`${DIR}/new`)).toMatchObject({ owner: objectId("data-owner"), group: ANALYSTS });
  });
});

describe("a recursive call", () => {
  it("sets every path, counts the target, and gives files no default entries", async () => {
    const { json } = await recursive(DIR, "set", `${WITH_ETL},${asDefault(BASE)}`);
    expect(json).toEqual({
      directoriesSuccessful: 1,
      filesSuccessful: 1,
      failureCount: 0,
      failedEntries: [],
    });
    expect([adls.lake.acl(DIR), adls.lake.acl(FILE)]).toEqual([`${WITH_ETL},${asDefault(BASE)}`, WITH_ETL]);
  });

  it("widens a narrow mask on modify, and leaves a mask behind on remove", async () => {
    adls.lake.edit(DIR, { acl: `user:${ETL}:-w-,mask::---` });
    await recursive(DIR, "modify", "other::---");
    expect(adls.lake.acl(DIR)).toBe(WITH_ETL);
    await recursive(DIR, "remove", `user:${ETL}`);
    expect(adls.lake.acl(DIR)).toBe("user::rwx,group::r-x,mask::r-x,other::---");
  });

  it("refuses a set without base entries and the removal of a mask", async () => {
    expect((await recursive(DIR, "set", `user:${ETL}:r--`)).outcome).toBe("400 SetAclMissingAces");
    expect((await recursive(DIR, "remove", `user:${ETL},default:mask`)).outcome).toBe(
      "400 RemoveAclNotAllowed",
    );
  });

  it("answers 200 without a token at the first failure, unless forced on", async () => {
    const owner = objectId("data-contributor");
    adls.lake.edit(DIR, { owner });
    adls.lake.addFile(`${DIR}/later`, { owner });
    const stopped = await recursive(DIR, "modify", "other::r--", "data-contributor");
    expect(stopped.outcome).toBe("200");
    expect(stopped.headers["x-ms-continuation"]).toBeUndefined();
    expect(stopped.json).toMatchObject({
      failureCount: 1,
      failedEntries: [{ name: "dir/file", type: "FILE" }],
    });
    expect(adls.lake.acl(`${DIR}/later`)).toContain("other::---");

    const forced = await recursive(DIR, "modify&forceFlag=true", "other::r--", "data-contributor");
    expect(forced.json).toMatchObject({ failureCount: 1, filesSuccessful: 1 });
    expect(adls.lake.acl(`${DIR}/later`)).toContain("other::r--");
  });

  it("reports a path that would get too many entries", async () => {
    adls.lake.edit(FILE, { acl: groups(28) });
    expect((await recursive(DIR, "modify", `user:${ETL}:r--`)).json.failedEntries).toMatchObject([
      { name: "dir/file" },
    ]);
  });

  it("handles at most 2000 paths, whatever is asked, and each of them once", async () => {
    for (let n = 0; n < 2100; n++) adls.lake.addFile(`${DIR}/${n % 7}/${n}`);
    const target = `${FS}/?action=setAccessControlRecursive&mode=modify&maxRecords=9000`;
    const replies = await pages("PATCH", target, { headers: { "x-ms-acl": `user:${ETL}:r--` } });
    expect(replies.map(({ json }) => json.directoriesSuccessful + json.filesSuccessful)).toEqual([2000, 110]);
    expect([...adls.lake.walk(FS)].filter(({ acl }) => !acl.includes(ETL))).toEqual([]);
  });
});
