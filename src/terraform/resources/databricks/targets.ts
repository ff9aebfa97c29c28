/** The arguments that name a workspace object, made from the table of object types. */
import { Fault } from "../../../engine/fault.ts";
import type { Target } from "../../../platforms/databricks/declaration.ts";
import { parseId } from "../../../platforms/databricks/model.ts";
import {
  OBJECT_TYPES,
  SEGMENTS,
  type Segment,
  type TargetArgument,
} from "../../../platforms/databricks/object-types.ts";
import type { Values } from "../../../schema/value.ts";

interface Argument {
  readonly name: string;
  readonly segment: Segment;
  readonly by: "id" | "path";
}

const ARGUMENTS = SEGMENTS.flatMap((segment): Argument[] => {
  const { argument, tree } = OBJECT_TYPES[segment];
  const byId = { name: argument, segment, by: "id" } as const;
  return tree ? [byId, { name: tree.argument, segment, by: "path" }] : [byId];
});

function describe({ name, segment, by }: Argument): string {
  const { noun, levels } = OBJECT_TYPES[segment];
  const what = `The ${noun}'s ${name.endsWith("_name") ? "name" : by}`;
  return `${segment === "authorization" ? "`tokens` or `passwords`" : what}. Levels: ${levels.join(", ")}.`;
}

export const targetSchema = Object.fromEntries(
  ARGUMENTS.map((argument) => [
    argument.name,
    { type: "string", identifies: true, description: describe(argument) },
  ]),
) as Record<
  TargetArgument,
  { readonly type: "string"; readonly identifies: true; readonly description: string }
>;

/** Those that are set, or will be once they are known. */
export function targetArguments(values: Values): Argument[] {
  return ARGUMENTS.filter(({ name }) => values[name]);
}

export function targetOf(values: Values): Target {
  const given = targetArguments(values);
  const [argument] = given;
  if (!argument || given.length > 1) {
    const names = (argument ? given : ARGUMENTS).map(({ name }) => name).join(", ");
    throw new Fault("Exactly one object must be named", `Set one of: ${names}.`, { at: ["subject"] });
  }
  const { name, segment, by } = argument;
  const text = String(values[name]);
  if (by === "id") return { segment, id: text };
  // As with the vendor, a path is looked up once: the block then follows the object, even if that is moved.
  const known = typeof values.id === "string" ? parseId(values.id) : undefined;
  return { segment, path: text, id: known?.segment === segment ? known.id : undefined };
}
