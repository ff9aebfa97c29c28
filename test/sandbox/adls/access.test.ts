import { beforeEach, describe, expect, it } from "vitest";
import { objectId } from "../../../src/sandbox/adls/index.ts";
import { ANALYST, ANALYSTS, adls, BASE, DIR, ETL, FILE, FS, outcome, setAcl, useAdls } from "./rig.ts";

useAdls();

const DENIED = "403 AuthorizationPermissionMismatch";
const AUDITORS = objectId("auditors");
const as = "analyst";

beforeEach(() => {
  adls.tenant.addPrincipal(as, { groups: [ANALYSTS, AUDITORS] });
  for (const location of [FS, DIR]) adls.lake.edit(location, { acl: "other::--x" });
});

describe("the ACL", () => {
  it("judges by the owner's entry, then a named user's, then each group's, then other", async () => {
    for (const [options, expected] of [
      [{ owner: ANALYST, acl: "user::r--,mask::---" }, "200"],
      [{ owner: ANALYST, acl: `user::---,user:${ANALYST}:rwx` }, DENIED],
      [{ acl: `user:${ANALYST}:r--` }, "200"],
      [{ acl: `user:${ANALYST}:r--,mask::-wx` }, DENIED],
      [{ acl: `user:${ANALYST}:---,group:${ANALYSTS}:r--,other::r--` }, DENIED],
      [{ acl: `group:${ANALYST}:r--,user:${ANALYSTS}:r--` }, DENIED],
      [{ group: ANALYSTS, acl: "group::r--" }, "200"],
      [{ acl: `group:${ANALYSTS}:r--,mask::---` }, DENIED],
      [{ acl: `group:${ANALYSTS}:---,other::r--` }, "200"],
    ] as const) {
      adls.lake.addFile(FILE, options);
      expect(await outcome("GET", FILE, { as }), JSON.stringify(options)).toBe(expected);
    }
  });

  it("does not add up the rights of two groups, or count default entries", async () => {
    const list = `${FS}?resource=filesystem&recursive=false&directory=dir`;
    adls.lake.edit(DIR, { acl: `group:${ANALYSTS}:r--,group:${AUDITORS}:--x,default:group:${ANALYSTS}:rwx` });
    expect(await outcome("GET", list, { as })).toBe(DENIED);
    adls.lake.mergeAcl(DIR, `group:${AUDITORS}:r-x`);
    expect(await outcome("GET", list, { as })).toBe("200");
  });

  it("needs x on every ancestor, and without it hides whether a path exists", async () => {
    adls.lake.edit(FILE, { acl: "other::r--" });
    expect(await outcome("HEAD", `${DIR}/absent`, { as })).toBe("404 PathNotFound");
    expect(adls.lake.can(adls.tenant.principal(as), "read", FILE)).toBe(true);
    adls.lake.edit(FS, { acl: "other::rw-" });
    expect(adls.lake.can(adls.tenant.principal(as), "read", FILE)).toBe(false);
    for (const target of [`${FILE}?action=getAccessControl`, `${DIR}/absent`]) {
      expect(await outcome("HEAD", target, { as })).toBe(DENIED);
    }
  });

  it("lets the parent decide on create and delete, but for the sticky bit", async () => {
    expect(await outcome("PUT", `${DIR}/mine?resource=file`, { as })).toBe(DENIED);
    adls.lake.edit(DIR, { permissions: "1703" });
    expect(await outcome("PUT", `${DIR}/mine?resource=file`, { as })).toBe("201");
    expect(await outcome("DELETE", FILE, { as })).toBe(DENIED);
    expect(await outcome("DELETE", `${DIR}/mine`, { as })).toBe("200");
  });

  it("needs rwx on every directory of a tree to delete it", async () => {
    for (const location of [FS, DIR]) adls.lake.edit(location, { acl: "other::rwx" });
    adls.lake.addDirectory(`${DIR}/inner`, { acl: "other::-wx" });
    expect(await outcome("DELETE", `${DIR}?recursive=true`, { as })).toBe(DENIED);
    adls.lake.edit(`${DIR}/inner`, { acl: "other::rwx" });
    expect(await outcome("DELETE", `${DIR}?recursive=true`, { as })).toBe("200");
  });
});

describe("a role", () => {
  it("counts within its scope, through a group too, whatever the ACL says", async () => {
    adls.tenant.assignRole(ANALYSTS, "Storage Blob Data Reader", {
      account: "datalake",
      filesystem: "scratch",
    });
    expect(await outcome("GET", FILE, { as })).toBe("200");
    expect(await outcome("DELETE", FILE, { as })).toBe(DENIED);
    expect(await outcome("HEAD", "datalake/raw?resource=filesystem", { as })).toBe(DENIED);
    adls.tenant.revokeRole(ANALYSTS, "Storage Blob Data Reader");
    expect(await outcome("GET", FILE, { as })).toBe(DENIED);
  });

  it("lets only a data owner set the ACL of another's path", async () => {
    adls.lake.edit(DIR, { acl: "other::rwx" });
    for (const login of ["contributor", "data-contributor", "acl-only"]) {
      expect(await setAcl(DIR, BASE, { as: login }), login).toBe(DENIED);
    }
    expect(await setAcl(DIR, BASE, { as: "data-owner", headers: { "x-ms-owner": ETL } })).toBe("200");
    expect(adls.lake.get(DIR)).toMatchObject({ owner: ETL, acl: BASE });
  });
});

it("lets an owner repair its ACL and pick one of its groups, but not give the path away", async () => {
  adls.lake.edit(DIR, { owner: ANALYST, acl: "user::---" });
  expect(await setAcl(DIR, BASE, { as, headers: { "x-ms-owner": ETL } })).toBe(DENIED);
  expect(await setAcl(DIR, BASE, { as, headers: { "x-ms-group": ETL } })).toBe(DENIED);
  expect(await setAcl(DIR, BASE, { as, headers: { "x-ms-group": AUDITORS } })).toBe("200");
  expect(adls.lake.get(DIR)).toMatchObject({ owner: ANALYST, group: AUDITORS, acl: BASE });
});
