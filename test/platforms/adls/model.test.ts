import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Identity, type Protection, routeOf } from "../../../src/platforms/adls/access.ts";
import { type Acl, BITS, formatAcl, parseAcl } from "../../../src/platforms/adls/acl/entries.ts";
import {
  completed,
  effective,
  inherited,
  modified,
  PLAIN_DIRECTORY,
  removed,
} from "../../../src/platforms/adls/acl/rules.ts";
import { succeed } from "../../support/command.ts";
import { program } from "../../support/programs.ts";
import { converge, stack } from "../../support/stack.ts";
import { tempFolder } from "../../support/terraform.ts";
import { ANALYST, ANALYSTS, AUDITORS, acl, BASE, FS, sandbox, trustSandboxes, withKey } from "./support.ts";

trustSandboxes();

const seed = 2026;
const bits = fc.integer({ min: 0, max: 7 });
const bothScopes = (tags: string[]) => tags.flatMap((tag) => [tag, `default:${tag}`]);
const aclsOver = (tags: string[], minKeys = 0): fc.Arbitrary<Acl> =>
  fc.dictionary(fc.constantFrom(...tags), bits, { minKeys, noNullPrototype: true });
const UNNAMED = ["user:", "group:", "mask:", "other:"];

test("text is read in any order and case, with a sticky bit, and written in the service's order", () => {
  expect(formatAcl(parseAcl("default:user:AB:r--, other::--t,group:c:-w-,user::rwx"))).toBe(
    "user::rwx,group:c:-w-,other::--x,default:user:ab:r--",
  );
  for (const text of ["user::rw", "owner::rwx", "user:a:r--,user:A:rw-"])
    expect(() => parseAcl(text)).toThrow(SyntaxError);
});

test("a write replaces both scopes, and keeps only the access base entries that it leaves out", () => {
  const current = parseAcl("user::r-x,user:a:rwx,group::--x,mask::rwx,other::---,default:user::rwx");
  expect(formatAcl(completed(parseAcl("other::r--"), current))).toBe("user::r-x,group::--x,other::r--");
});

test("completion, inheritance and edits agree with Linux", async () => {
  const { path: setfacl, env } = await program("setfacl");
  const folder = await tempFolder();
  const named = ["user:7001", "user:7002", "group:7003", "group:7004"];
  const all = bothScopes([...UNNAMED, ...named]);
  const read = async (path: string) => {
    const { output } = await succeed(join(dirname(setfacl), "getfacl"), ["-cnpE", path], { env });
    return parseAcl(output.replaceAll("\n", ","));
  };
  const check = fc.asyncProperty(aclsOver(all), aclsOver(named, 1), async (some, edit) => {
    const top = join(folder, "top");
    await rm(top, { recursive: true, force: true });
    await mkdir(top);
    // Linux demands the access base entries. The owner keeps its rights, so that the test can go on.
    const sent = { ...PLAIN_DIRECTORY, ...some, "user:": 7 };
    await succeed(setfacl, ["--set", formatAcl(sent), top], { env });
    const stored = completed(sent, {});
    expect(await read(top)).toEqual(stored);
    // Without a default ACL, the result would depend on this process's umask.
    if ("default:user:" in stored) {
      await Promise.all([mkdir(join(top, "directory")), writeFile(join(top, "file"), "")]);
      for (const kind of ["directory", "file"] as const)
        expect(await read(join(top, kind))).toEqual(inherited(stored, kind));
      await rm(join(top, "file"));
    }
    await succeed(setfacl, ["-m", formatAcl(edit), top], { env });
    expect(await read(top)).toEqual(modified(stored, edit));
    await succeed(setfacl, ["-x", Object.keys(edit).join(), top], { env });
    expect(await read(top)).toEqual(removed(modified(stored, edit), Object.keys(edit)));
  });
  await fc.assert(check, { seed, numRuns: 40 });
});

const { r, w, x } = BITS;

/** What each operation needs on its target and on the parent. Every higher directory needs `x`. */
const NEEDS = {
  read: { parent: x, target: r },
  append: { parent: x, target: r | w },
  list: { parent: x, target: r | x },
  delete: { parent: w | x, target: 0 },
} as const;

/** `chain` runs from the root to the target. */
function allows(identity: Identity, operation: keyof typeof NEEDS, chain: readonly Protection[]): boolean {
  const { parent, target } = NEEDS[operation];
  return chain.every((protection, depth) => {
    const wanted = [target, parent][chain.length - 1 - depth] ?? x;
    return routeOf(identity, wanted, protection) !== undefined;
  });
}

test("the access check agrees with the simulator's", async () => {
  const { lake } = await sandbox();
  lake.addFile(`${FS}/dir/file`);
  const identity = { id: ANALYST, groups: [ANALYSTS, AUDITORS] };
  const entries = aclsOver([...UNNAMED, `user:${ANALYST}`, `group:${ANALYSTS}`, `group:${AUDITORS}`]);
  const protection = fc.record({
    owner: fc.constantFrom(ANALYST, "$superuser"),
    group: fc.constantFrom(ANALYSTS, "$superuser"),
    acl: entries.map((sent) => completed(sent, PLAIN_DIRECTORY)),
  });
  const check = fc.property(fc.tuple(protection, protection, protection), (chain) => {
    for (const [depth, each] of chain.entries())
      lake.edit([FS, "dir", "file"].slice(0, depth + 1).join("/"), { ...each, acl: formatAcl(each.acl) });
    for (const operation of ["read", "append", "delete"] as const) {
      expect(allows(identity, operation, chain)).toBe(lake.can(identity, operation, `${FS}/dir/file`));
    }
    expect(allows(identity, "list", chain.slice(0, 2))).toBe(lake.can(identity, "list", `${FS}/dir`));
  });
  fc.assert(check, { seed, numRuns: 500 });
});

test("any declaration settles after any hand edit, and an added entry widens no other", async () => {
  const adls = await sandbox({ switches: { shuffleEntries: true, upperCaseIds: true } });
  const { lake } = adls;
  const named = bothScopes([`user:${ANALYST}`, `group:${ANALYSTS}`, `group:${AUDITORS}`]);
  const any = aclsOver([...bothScopes(UNNAMED), ...named], 1);
  const check = fc.asyncProperty(any, any, aclsOver(named, 1), async (declared, edit, added) => {
    lake.edit(FS, { acl: BASE });
    const [tf, main] = [stack(withKey(adls), "in-process"), acl("/", formatAcl(declared))];
    await converge(tf, { main });
    const applied = lake.acl(FS);
    expect(parseAcl(applied)).toMatchObject(declared);
    lake.mergeAcl(FS, formatAcl(edit));
    await converge(tf, { main });
    expect(lake.acl(FS)).toBe(applied);

    const [other, extra] = [
      stack(withKey(adls), "in-process"),
      acl("/", formatAcl(added), { authoritative: false }),
    ];
    const { errors } = await other.tryApply({ extra });
    const [before, after] = [parseAcl(applied), parseAcl(lake.acl(FS))];
    if (errors.length > 0)
      return void expect([errors[0]?.summary, after]).toEqual([
        expect.stringContaining("would widen"),
        before,
      ]);
    for (const tag of new Set([...Object.keys(before), ...Object.keys(added)])) {
      const sum = added[tag] === 0 ? 0 : (added[tag] ?? 0) | effective(before, tag);
      if (!tag.endsWith("mask:")) expect(effective(after, tag), tag).toBe(sum);
    }
    expect((await other.plan({ extra })).changes).toEqual({});
  });
  await fc.assert(check, { seed, numRuns: 12 });
});
