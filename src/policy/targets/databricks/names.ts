/** A policy's names for workspace objects. */
import { type Ref, ref } from "../../../engine/model.ts";
import type { Found } from "../../../platforms/databricks/inventory.ts";
import { typeOf } from "../../../platforms/databricks/model.ts";
import { OBJECT_TYPES, SEGMENTS, type Segment } from "../../../platforms/databricks/object-types.ts";
import type { Kind } from "../../dialect.ts";

/** There is one of each, so they have no name. */
export const SINGLETONS: readonly Found[] = [
  { segment: "authorization", id: "tokens", name: "tokens" },
  { segment: "authorization", id: "passwords", name: "passwords" },
  { segment: "registered-models", id: "root", name: "model_registry" },
];

export function kindOf(segment: Segment): string {
  return OBJECT_TYPES[segment].noun.replace(/^SQL /, "").replaceAll(" ", "_").toLowerCase();
}

export const NAMED_SEGMENTS = SEGMENTS.filter((segment) => segment !== "authorization");

const SEGMENT_OF = new Map([
  ...NAMED_SEGMENTS.map((segment) => [kindOf(segment), segment] as const),
  ...SINGLETONS.map(({ name, segment }) => [name, segment] as const),
]);

export function segmentOf(kind: string): Segment {
  const segment = SEGMENT_OF.get(kind);
  if (!segment) throw new Error(`${kind} is no kind`);
  return segment;
}

export function singletonOf(kind: string): Found | undefined {
  return SINGLETONS.find(({ name }) => name === kind);
}

export function isInTree(kind: string): boolean {
  return OBJECT_TYPES[segmentOf(kind)].tree !== undefined;
}

export const KINDS: Readonly<Record<string, Kind>> = Object.fromEntries(
  [...SEGMENT_OF].map(([kind, segment]): [string, Kind] => {
    const levels = `Levels: ${typeOf({ segment }).levels.join(", ")}.`;
    if (singletonOf(kind)) return [kind, { description: `It has no name. ${levels}`, parts: [] }];
    if (!isInTree(kind)) return [kind, { description: `By name or id. ${levels}`, parts: ["name"] }];
    const description = `By path. ${levels}`;
    return [kind, { description, parts: ["path"], separator: "/", nests: true, rooted: true }];
  }),
);

/** A live object. One outside the folder tree goes by its name and by its id, and a selector may use either. */
export interface LiveRef extends Ref {
  readonly found: Found;
  readonly synonyms: readonly Ref[];
}

export function isLive(object: Ref): object is LiveRef {
  return "found" in object;
}

export function pathOf({ path }: Pick<Ref, "path">): string {
  return `/${path.join("/")}`;
}

export function treeRef(found: Found): LiveRef {
  return { ...ref(kindOf(found.segment), ...found.name.split("/").filter(Boolean)), found, synonyms: [] };
}

export function parents(object: Ref): readonly Ref[] {
  const { kind, path } = object;
  if (!isInTree(kind)) return isLive(object) ? object.synonyms : [];
  // The path does not tell which of the two a folder is.
  return path.flatMap((_, depth) => ["directory", "repo"].map((each) => ref(each, ...path.slice(0, depth))));
}
