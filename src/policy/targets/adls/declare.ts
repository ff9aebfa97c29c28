import { Fault } from "../../../engine/fault.ts";
import { type Acl, BITS } from "../../../platforms/adls/acl/entries.ts";
import type { PathKind } from "../../../platforms/adls/acl/rules.ts";
import type { Listed } from "../../../platforms/adls/client/dfs.ts";
import type { Declaration } from "../../../platforms/adls/declaration.ts";
import { canonicalPath, checkedAccount, checkedFilesystem } from "../../../platforms/adls/location.ts";
import type { Grant } from "../../dialect.ts";
import { bitsOf, EVERYBODY, locate, tagFor } from "./names.ts";

export function check({ to, on, privileges, options }: Grant): void {
  const { account, filesystem, path } = locate(on);
  checkedAccount(account);
  if (!filesystem.includes("*")) checkedFilesystem(filesystem);
  canonicalPath(path);
  tagFor(to, options);
  bitsOf(privileges);
  if (options.masked && (options.recursive || options.traverse)) {
    throw new Fault("A masked line grants nothing", "Remove recursive and traverse.", { at: ["masked"] });
  }
  if (options.traverse && to === EVERYBODY) {
    throw new Fault("traverse is for users and groups", "Give other execute on each directory above.", {
      at: ["traverse"],
    });
  }
}

/** What a line comes to on one of the paths that a `*` or `recursive` reaches. */
function entriesOn(kind: PathKind, { to, privileges, options }: Grant): Acl | undefined {
  const [tag, bits] = [tagFor(to, options), bitsOf(privileges)];
  if (kind === "directory") return { [tag]: bits };
  // A file has no default ACL. Execute means nothing on it, and a new one inherits a mask without it.
  return options.future || bits === BITS.x ? undefined : { [tag]: bits & ~BITS.x };
}

/** Each path is a claim of its own, so each mask is minded. A path that is named outright counts as a directory. */
export function declarationsOf(grant: Grant, kind: PathKind, below: readonly Listed[]): Declaration[] {
  const top = locate(grant.on);
  return [{ path: top.path, kind }, ...below].flatMap(({ path, kind }): Declaration[] => {
    const entries = entriesOn(kind, grant);
    const way = path === top.path ? { traverse: grant.options.traverse === true } : { inTree: true };
    return entries ? [{ kind: "acl", at: { ...top, path }, entries, atLeast: true, ...way }] : [];
  });
}
