import { Fault } from "../../../engine/fault.ts";
import {
  parseSecurable,
  type Securable,
  type SecurableType,
} from "../../../platforms/unity-catalog/securables.ts";

const TARGETS = {
  metastore: ["metastore", "The id of the workspace's metastore."],
  catalog: ["catalog", "A catalog's name."],
  schema: ["schema", "A schema, as `catalog.schema`."],
  table: ["table", "A table or a view, as `catalog.schema.table`."],
  volume: ["volume", "A volume's full name."],
  function: ["function", "A function's full name."],
  model: ["function", "A registered model's full name."],
  model_service: ["model_service", "A model service's full name."],
  model_provider_service: ["model_provider_service", "A model provider service's full name."],
  mcp_service: ["mcp_service", "An MCP service's full name."],
  external_location: ["external_location", "An external location's name."],
  storage_credential: ["storage_credential", "A storage credential's name."],
  credential: ["credential", "A service credential's name."],
  foreign_connection: ["connection", "A connection's name."],
  share: ["share", "A share's name. Its principals are recipients."],
  recipient: ["recipient", "A recipient's name."],
  pipeline: ["pipeline", "A pipeline's id."],
} as const satisfies Record<string, readonly [type: SecurableType, description: string]>;

type Argument = keyof typeof TARGETS;
type Targets = Readonly<Record<Argument, string | null>>;

interface TargetAttribute {
  readonly type: "string";
  readonly identifies: true;
  readonly description: string;
}

export const TARGET_ARGUMENTS = Object.keys(TARGETS) as Argument[];

/** One argument for each type of securable. A block sets exactly one, where `""` counts as unset. */
export const targetSchema = Object.fromEntries(
  TARGET_ARGUMENTS.map((name) => [name, { type: "string", identifies: true, description: TARGETS[name][1] }]),
) as Record<Argument, TargetAttribute>;

/** The argument that names the securable, or failing that one to point at. */
export function argumentOf(values: Targets): Argument {
  const first = (isSet: (value: string | null) => unknown): Argument | undefined =>
    TARGET_ARGUMENTS.find((name) => isSet(values[name]));
  return first(Boolean) ?? first((value) => value !== null) ?? "catalog";
}

export function securableOf(values: Targets): Securable {
  const given = TARGET_ARGUMENTS.filter((name) => values[name]);
  const [name] = given;
  if (name && given.length === 1) return parseSecurable(TARGETS[name][0], values[name] ?? "");
  const [summary, detail] = name
    ? [
        `The block names ${given.join(" and ")}`,
        "Keep one, with its full name, such as catalog.schema.table.",
      ]
    : ["The block names no securable", `Set one of: ${TARGET_ARGUMENTS.join(", ")}.`];
  throw new Fault(summary, detail, { at: ["subject"] });
}

export function targetId(values: Targets): string {
  const argument = argumentOf(values);
  return `${argument}/${values[argument]}`;
}

export function parseTarget(argument: string, name: string): Partial<Targets> | undefined {
  return Object.hasOwn(TARGETS, argument) && name ? { [argument]: name } : undefined;
}

/** The vendor's provider may store an unset argument as `""`. */
export function withoutBlanks(values: Targets): Partial<Targets> {
  return Object.fromEntries(TARGET_ARGUMENTS.map((name) => [name, values[name] || null]));
}
