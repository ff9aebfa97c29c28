import { Fault } from "../../../engine/fault.ts";
import { BITS } from "../../../platforms/adls/acl/entries.ts";
import type { Listed } from "../../../platforms/adls/client/dfs.ts";
import type { Declaration } from "../../../platforms/adls/declaration.ts";
import { canonicalPath, checkedAccount, checkedFilesystem } from "../../../platforms/adls/location.ts";
import type { Grant } from "../../dialect.ts";
import { bitsOf, EVERYBODY, locate, tagFor } from "./words.ts";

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

/** `below` is what a recursive line reaches. Each path is a claim of its own, so each mask is minded. */
export function declarationsOf(
  { to, on, privileges, options }: Grant,
  below: readonly Listed[],
): Declaration[] {
  const [tag, bits] = [tagFor(to, options), bitsOf(privileges)];
  const top = { kind: "acl", at: locate(on), entries: { [tag]: bits }, atLeast: true } as const;
  // Execute means nothing on a file, and a new one inherits a mask without it.
  const forFiles = options.future || bits === BITS.x ? undefined : { [tag]: bits & ~BITS.x };
  return [
    { ...top, traverse: options.traverse === true },
    ...below.flatMap(({ path, kind }) => {
      const entries = kind === "file" ? forFiles : top.entries;
      return entries ? [{ ...top, at: { ...top.at, path }, entries, inTree: true }] : [];
    }),
  ];
}
