import type { Found, Inventory } from "../../../platforms/adls/inventory.ts";
import { checkedAccount, type Location, textOf } from "../../../platforms/adls/location.ts";
import { literalOf, matches, objectOf, type Pattern, type Selector } from "../../names.ts";

/** The paths that a selector names. Only a part with a `*` costs a listing. */
export async function matching(inventory: Inventory, { path }: Selector): Promise<Found[]> {
  const [first = [""], second = [""], ...rest]: readonly Pattern[] = path;
  const account = checkedAccount(first.join("*"));
  const named = literalOf(second);
  const filesystems =
    named === undefined
      ? (await inventory.filesystems(account)).filter((name) => matches(second, name))
      : [named];

  let found: Location[] = filesystems.map((filesystem) => ({ account, filesystem, path: "" }));
  for (const [index, pattern] of rest.entries()) {
    const name = literalOf(pattern);
    if (name !== undefined) {
      found = found.map((at) => ({ ...at, path: at.path ? `${at.path}/${name}` : name }));
      continue;
    }
    const children = (await inventory.children(found)).filter((child) =>
      matches(pattern, child.path.slice(child.path.lastIndexOf("/") + 1)),
    );
    if (index === rest.length - 1) return children;
    found = children.filter(({ kind }) => kind === "directory");
  }
  return inventory.existing(found);
}

/** What some selectors name, with all that is under it. */
export async function pathsWithin(
  inventory: Inventory,
  selectors: readonly Selector[],
): Promise<{ readonly paths: Location[]; readonly unseen: string[] }> {
  const paths = new Map<string, Location>();
  const unseen: string[] = [];
  for (const selector of selectors) {
    const tops = await matching(inventory, selector);
    if (tops.length === 0) unseen.push(`No path matches ${objectOf(selector).path.join("/")}.`);
    for (const { kind, ...top } of tops) {
      const tree = kind === "directory" ? await inventory.tree(top) : { below: [], unseen: [] };
      for (const { path } of [top, ...tree.below]) paths.set(textOf({ ...top, path }), { ...top, path });
      unseen.push(...tree.unseen);
    }
  }
  return { paths: [...paths.values()], unseen };
}
