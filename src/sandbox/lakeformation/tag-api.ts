import * as z from "zod";
import { effectiveRights, maySee } from "./authority.ts";
import type { Tag, Tags } from "./catalog.ts";
import { absentOrForbidden, accessDenied, invalidInput } from "./errors.ts";
import type { Identity } from "./identities.ts";
import type { Lake } from "./lake.ts";
import { listSource, pageOf } from "./paging.ts";
import { findTag, resolve } from "./resolve.ts";
import { listedTag, wireTags } from "./rows.ts";
import { includes } from "./selection.ts";
import { ownerOf } from "./target.ts";
import { inCatalog, paged, parse, resource } from "./wire.ts";
import { accountNamed } from "./write-api.ts";

const tagRequest = inCatalog.extend({ TagKey: z.string() });
const tagsRequest = paged.extend({ ResourceShareType: z.enum(["FOREIGN", "ALL"]).optional() });
const expressionRequest = inCatalog.extend({ Name: z.string() });
const assignedRequest = inCatalog.extend({ Resource: resource, ShowAssignedLFTags: z.boolean().optional() });

export function getLFTag(lake: Lake, caller: Identity, input: unknown): object {
  const { CatalogId, TagKey } = parse(tagRequest, input);
  const [seen] = asSeenBy(lake, caller, findTag(lake, accountNamed(caller, CatalogId), TagKey));
  if (!seen) throw accessDenied(`Insufficient Lake Formation permission(s): Required Describe on ${TagKey}`);
  return seen;
}

export function listLFTags(lake: Lake, caller: Identity, input: unknown): object {
  const request = parse(tagsRequest, input);
  const catalogs = sharedOrOwn(lake, accountNamed(caller, request.CatalogId), request.ResourceShareType);
  const sources = catalogs.map((catalog) =>
    listSource(lake.objects.tags.list([catalog]), (tag) => asSeenBy(lake, caller, tag)),
  );
  const { items, NextToken } = pageOf(lake, request, sources);
  return { LFTags: items, NextToken };
}

/** The catalogs that a `ResourceShareType` asks for. Without one, nothing shared is listed. */
export function sharedOrOwn(lake: Lake, own: string, shareType: "FOREIGN" | "ALL" | undefined): string[] {
  const others = [...lake.identities.accounts.keys()].filter((account) => account !== own);
  return [...(shareType === "FOREIGN" ? [] : [own]), ...(shareType ? others : [])];
}

export function getLFTagExpression(lake: Lake, caller: Identity, input: unknown): object {
  const { CatalogId = caller.account, Name } = parse(expressionRequest, input);
  const { target } = resolve(lake, caller.account, { LFTagExpression: { CatalogId, Name } });
  if (!maySee(lake, caller, target)) throw absentOrForbidden();
  const terms = wireTags(lake.objects.expressionOf(CatalogId, Name) ?? []);
  return { Name, CatalogId, Expression: terms.map((term) => listedTag(lake, term)) };
}

/** Inherited tags are included, unless `ShowAssignedLFTags` asks for the directly assigned ones. */
export function getResourceLFTags(lake: Lake, caller: Identity, input: unknown): object {
  const { CatalogId, Resource, ShowAssignedLFTags: direct } = parse(assignedRequest, input);
  const { target, over } = resolve(lake, accountNamed(caller, CatalogId), Resource);
  if (target.kind !== "database" && target.kind !== "table") {
    throw invalidInput("LF-Tags are assigned only to databases, tables and columns.");
  }
  if (!maySee(lake, caller, target)) throw absentOrForbidden();

  const { objects } = lake;
  const pairs = (tags: Tags = {}): object[] =>
    Object.entries(tags).flatMap(([key, value]) => {
      const tag = objects.tags.get([ownerOf(target.catalog)], key);
      return tag ? asSeenBy(lake, caller, { ...tag, values: [value] }) : [];
    });
  const LFTagOnDatabase = pairs(objects.database(target)?.tags);
  if (target.kind === "database") return { LFTagOnDatabase };

  const { columns = [], tags, columnTags } = objects.table(target) ?? {};
  const LFTagsOnColumns = columns
    .filter((column) => includes(over, column))
    .map((Name) => ({ Name, LFTags: pairs(direct ? columnTags?.[Name] : objects.tagsOn(target, Name)) }))
    .filter(({ LFTags }) => LFTags.length > 0);
  return { LFTagOnDatabase, LFTagsOnTable: pairs(direct ? tags : objects.tagsOn(target)), LFTagsOnColumns };
}

/** The tag with those of its values that the caller may see, or nothing. */
function asSeenBy(lake: Lake, caller: Identity, { catalog, key, values }: Tag): object[] {
  const seesAll = catalog === caller.account && caller.access !== "ordinary";
  const rights = effectiveRights(lake, caller, { kind: "tag", catalog, key });
  const TagValues = values.filter((value) => seesAll || rights.some(({ over }) => includes(over, value)));
  return TagValues.length > 0 ? [listedTag(lake, { CatalogId: catalog, TagKey: key, TagValues })] : [];
}
