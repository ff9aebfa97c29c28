import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { adlsSwitches } from "../../../src/sandbox/adls/index.ts";
import { eachAlone } from "../../../src/sandbox/switches.ts";
import {
  ANALYST,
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

const as = "analyst";
const DENIED = "403 AuthorizationPermissionMismatch";

/** Whether an ACL holds an entry after some action on `before`. */
const holds =
  (entry: string, before: string, act: () => Promise<unknown>, location = DIR) =>
  async () => {
    adls.lake.addDirectory(DIR);
    adls.lake.edit(DIR, { acl: before });
    await act();
    return (await getAcl(location))?.split(",").includes(entry);
  };

/** For each switch, a question whose answer is no by default and yes once the switch is moved. */
const QUESTIONS: Record<keyof typeof adlsSwitches, () => Promise<boolean | undefined>> = {
  defaultBaseFromOldAccess: holds("default:other::---", BASE, () =>
    setAcl(DIR, "other::r--,default:user::rwx"),
  ),
  defaultBaseFromOldDefault: holds("default:other::r--", "default:other::r--", () =>
    setAcl(DIR, "default:user::rwx"),
  ),
  defaultOnlyKeepsAccess: holds(`user:${ETL}:r--`, `user:${ETL}:r--`, () => setAcl(DIR, "default:user::rwx")),
  modifyKeepsMask: holds("mask::---", "mask::---", () => recursive(DIR, "modify", `user:${ETL}:r--`)),
  recreateKeepsAcl: holds("other::r--", "other::r--", () => send("PUT", `${DIR}?resource=directory`)),
  createMergesAcl: holds(
    `user:${ETL}:r--`,
    `default:user:${ETL}:r--`,
    () => send("PUT", `${FILE}?resource=file`, { headers: { "x-ms-acl": BASE } }),
    FILE,
  ),
  fileMaskKeepsExecute: holds(
    "mask::rwx",
    asDefault("mask::rwx"),
    () => send("PUT", `${FILE}?resource=file`),
    FILE,
  ),
  duplicateWritesPartly: holds("other::r--", BASE, () => setAcl(DIR, "other::r--,other::rwx")),
  upperCaseIds: holds(`user:${ETL.toUpperCase()}:r--`, BASE, () => setAcl(DIR, `user:${ETL}:r--`)),
  stickyInAcl: holds("other::--T", BASE, async () => adls.lake.edit(DIR, { permissions: "1750" })),
  async maskLimitsOther() {
    adls.lake.edit(FS, { acl: "mask::---,other::--x" });
    return (await outcome("HEAD", DIR, { as })) === DENIED;
  },
  aclCallsSkipAncestors: async () =>
    (await outcome("HEAD", `${FILE}?action=getAccessControl`, { as })) === "200",
  async unchangedOwnerAllowed() {
    adls.lake.edit(FS, { owner: ANALYST });
    return (await setAcl(`${FS}/`, BASE, { as, headers: { "x-ms-owner": ANALYST } })) === "200";
  },
  async shuffleEntries() {
    await setAcl(DIR, groups(28));
    const first = await getAcl(DIR);
    return (await getAcl(DIR)) !== first;
  },
  async shortPages() {
    for (const name of ["a", "b", "c", "d", "file"]) adls.lake.addFile(`${DIR}/${name}`);
    const listed = await pages("GET", `${FS}?resource=filesystem&recursive=true`);
    const deleted = await pages("DELETE", `${DIR}?recursive=true`);
    expect(adls.lake.get(DIR)).toBeUndefined();
    return listed.length === 3 && deleted.length === 3;
  },
  tokenAfterFailure: async () =>
    "x-ms-continuation" in (await recursive(DIR, "set", BASE, "data-contributor")).headers,
  async slowFilesystemDelete() {
    const target = `${FS}?resource=filesystem`;
    await send("DELETE", target);
    const tries = [await outcome("PUT", target), await outcome("PUT", target), await outcome("PUT", target)];
    return tries.join() === "409 FilesystemBeingDeleted,409 FilesystemBeingDeleted,201";
  },
  limitCodeSpeltRight: async () => (await setAcl(DIR, groups(29))) === "400 InvalidAccessControlList",
  aclErrorStatus: async () => (await setAcl(FILE, asDefault(BASE))) === "409 DefaultAclOnFileNotAllowed",
  flatAccountError: async () =>
    (await setAcl("flatblobs/exports/", BASE)) === "409 EndpointUnsupportedAccountFeatures",
  async flaky() {
    const replies = await Promise.all(Array.from({ length: 5 }, () => outcome("HEAD", FILE)));
    return replies.includes("503 ServerBusy");
  },
};

it.each(eachAlone(adlsSwitches))("behaves otherwise with %o", async (setting) => {
  const ask = QUESTIONS[Object.keys(setting)[0] as keyof typeof QUESTIONS];
  expect(await ask()).toBe(false);
  adls.switches.set(setting);
  expect(await ask()).toBe(true);
});

it("documents every switch", () => {
  const page = readFileSync(new URL("../../../docs/sandbox-adls.md", import.meta.url), "utf8");
  for (const [name, { description }] of Object.entries(adlsSwitches)) {
    expect(page.replace(/ +/g, " ")).toContain(`| \`${name}\` | ${description}`);
  }
});
