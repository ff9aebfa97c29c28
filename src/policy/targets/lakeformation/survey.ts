import { groupBy } from "../../../engine/collections.ts";
import { Fault } from "../../../engine/fault.ts";
import { type Ref, ref } from "../../../engine/model.ts";
import type { Inventory } from "../../../platforms/lakeformation/inventory.ts";
import type { Holding } from "../../../platforms/lakeformation/model.ts";
import { isLiteral, matches, type Selector } from "../../names.ts";
import { objectOf, splitOwner, withOwner } from "./names.ts";

/** A `*` stays within one catalog, which is the account's own unless another is named. */
export function lister(inventory: Inventory, account: string): (selector: Selector) => Promise<Ref[]> {
  return async (selector) => {
    const {
      kind,
      path: [first = [""]],
    } = selector;
    const [owner] = splitOwner(`${first[0]}*`);
    const spelt = (name: string): string => withOwner(owner, name.toLowerCase());
    if (kind === "tag")
      return (await inventory.tagKeys(owner ?? account, account)).map((key) => ref(kind, spelt(key)));
    if (!["database", "all_tables", "table"].includes(kind)) {
      if (isLiteral(selector)) return [];
      throw new Fault(
        `A * cannot stand for a ${kind}`,
        "Name each one. It finds databases, tables and tags.",
      );
    }
    // The tables that Glue lists under a link are its target's, and take no grant by the link's name.
    const found = (await inventory.databases(owner))
      .filter(({ name, form }) => matches(first, spelt(name)) && (kind === "database" || form !== "link"))
      .map(({ name }) => name);
    if (kind !== "table") return found.map((name) => ref(kind, spelt(name)));
    const inside = found.map(async (name) => {
      const tables = await inventory.tables(owner, name);
      return tables.map((table) => ref(kind, spelt(name), table.name.toLowerCase()));
    });
    return (await Promise.all(inside)).flat();
  };
}

/** No listing says how a row came to be, so one that was granted in full is left alone too. */
export function creatorsAmong(created: readonly Holding[], account: string): string[] {
  return [...groupBy(created, ({ principal }) => principal)].map(([principal, [first, ...more]]) => {
    const { kind, path } = objectOf(first.target, account);
    const where = `the ${kind} ${path.join(".")}${more.length > 0 ? ` and ${more.length} more` : ""}`;
    return `${principal} is taken for the creator of ${where}, as it holds every permission there with the grant option. Nothing is revoked there.`;
  });
}

/** Such a selector would own nothing. */
export function refuseOwnAccount(name: string, account: string): void {
  if (!name.startsWith(`${account}::`) && name !== account) return;
  throw new Fault(`${account} is this account`, `Leave it out of ${name}. Only another catalog is named.`);
}
