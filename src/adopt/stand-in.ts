/**
 * Each of a vendor's provider configurations gets a stand-in: an alias of our provider with the same arguments.
 * One configuration for all vendors would be a cycle as soon as one's login depended on another's resource.
 */
import type { Resource } from "../terraform/resource.ts";
import type { Reference } from "./module.ts";
import type { Origin } from "./route.ts";
import { copied, type Translation, translate } from "./translate.ts";
import { VENDORS } from "./vendors.ts";

export type Resources = Readonly<Record<string, Resource>>;

const META_ARGUMENTS = ["alias", "version", "for_each"];

export function aliasFor({ source, alias }: Reference): string {
  return [VENDORS.get(source)?.alias, alias].filter(Boolean).join("_");
}

/** What the stand-in's provider block holds, or undefined if we serve nothing of that vendor's. */
export function standIn({ reference, block }: Origin, resources: Resources): Translation | undefined {
  const vendor = VENDORS.get(reference.source);
  const served = Object.values(resources).find(({ platform }) => platform.connection === vendor?.connection);
  if (!vendor || !served) return undefined;
  const ignores = (path: string): boolean => META_ARGUMENTS.includes(path) || !!vendor.irrelevant?.test(path);
  const settings = block && translate(block.body, { schema: served.platform.settings, ignores });
  return {
    items: [
      { name: "alias", value: `"${aliasFor(reference)}"` },
      ...(block ? copied(block.body, "for_each") : []),
      { header: vendor.connection, items: settings?.items ?? [] },
    ],
    problems: settings?.problems.map((problem) => `In ${block?.file}: ${problem}`) ?? [],
    secrets: settings?.secrets ?? [],
  };
}
