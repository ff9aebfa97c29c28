/** The shape of policy files, written once for validation and for the JSON Schema. Every scalar arrives as text. */
import * as z from "zod";
import { type Attribute, isBlock, type Schema } from "../../schema/schema.ts";
import type { Option } from "../dialect.ts";

export const name = z.string().meta({ type: ["string", "number", "boolean"] });
const flag = z
  .stringbool({ truthy: ["true", "yes"], falsy: ["false", "no"], error: "Write true or false." })
  .meta({ type: "boolean" });
const version = z
  .string()
  .regex(/^\s*1\s*$/, "This Grantwise reads version 1.")
  .meta({ type: "integer", const: 1, description: "The version of this format: 1." });

function filled<T extends z.ZodType>(item: T): z.ZodArray<T> {
  return z.array(item).min(1, "An empty list is more likely a slip than meant. Fill it, or remove the key.");
}

const privileges = filled(name).describe("Privileges, by the platform's own names.");
const profiles = z.record(z.string(), privileges).describe("Named lists of privileges.");
const selector = z
  .union([z.string(), z.record(z.string(), name)], "Write { KIND: NAME }.")
  .describe("{ KIND: NAME }, in which * stands for any text.");
const selection = {
  principals: filled(name).optional().describe("Names, in which * stands for any text."),
  objects: filled(selector).optional().describe("Objects, each with all that is under it."),
};

export const ownsFormat = z
  .strictObject({
    ...selection,
    except: z.strictObject(selection).optional().describe("What is left alone."),
  })
  .describe("Within this, whatever no line grants is revoked. Principals and objects intersect.");

export const ruleFormat = z.strictObject({
  to: z
    .union([name, filled(name)], "Give a principal, or a list of them.")
    .describe("A principal, or a list of them."),
  on: z
    .union([selector, filled(selector)], "Write { KIND: NAME }, or a list of those.")
    .optional()
    .describe("An object, as { KIND: NAME } or KIND:NAME, or a list of them."),
  privileges: privileges.optional(),
  profile: name.optional().describe("A profile, whose privileges add to those that are listed."),
  roles: filled(name).optional().describe("Roles to be a member of, in place of on."),
  until: z.string().optional().describe("The last day, in UTC, or a moment such as 2030-01-31T17:00:00Z."),
  additive: flag
    .optional()
    .describe("Grant it though it is outside owns. Deleting the line revokes nothing."),
});

export const loginFormat = z.strictObject({ name });

export const teamReference = z.strictObject({
  file: z.string().describe("A team file, relative to this one."),
  owns: ownsFormat.describe("What the team's lines must stay within."),
});

/** Lines are read one by one, so that a slip in one hides nothing in the others. */
const contents = {
  grants: z.array(z.unknown()).describe("Grant lines. Write [] for none."),
  logins: z
    .array(z.unknown())
    .optional()
    .describe("Logins to create if they are missing: each a name, or a mapping with name."),
  roles: z.array(name).optional().describe("Roles to create if they are missing. None is ever dropped."),
};

export const teamFormat = z.strictObject({ version, profiles: profiles.optional(), ...contents });

export const targetFormat = z.strictObject({
  platform: z.string().describe("The kind of server."),
  connection: z
    .unknown()
    .optional()
    .describe("The provider block's arguments, each a value or { env: NAME }."),
  owns: z.unknown().describe("The principals and objects whose access this target keeps."),
  teams: z.array(z.unknown()).optional().describe("Team files, each with its scope."),
  ...contents,
  grants: contents.grants
    .optional()
    .describe("Grant lines. Write [] for none. Required, unless there are teams."),
});

export const rootFormat = z.strictObject({
  version,
  profiles: profiles.optional(),
  targets: z.record(z.string(), z.unknown()).describe("Targets, by names of your choice."),
});

export function optionsFormat(options: Readonly<Record<string, Option>>): Record<string, z.ZodOptional> {
  const types = { flag, text: name, list: filled(name) };
  return Object.fromEntries(
    Object.entries(options).map(([key, { type, description }]) => [
      key,
      types[type].optional().describe(description),
    ]),
  );
}

export function connectionFormat(settings: Schema): z.ZodObject {
  const reference = z.strictObject({ env: z.string().min(1) });
  const value = ({ type }: Attribute): z.ZodType => {
    if (type === "map(string)") return z.record(z.string(), name);
    return z.union([type.includes("(") ? z.array(name) : name, reference], "Give a value, or { env: NAME }.");
  };
  return z.strictObject(
    Object.fromEntries(
      Object.entries(settings).map(([key, member]) => [
        key,
        (isBlock(member) ? connectionFormat(member.members) : value(member))
          .optional()
          .describe(member.description),
      ]),
    ),
  );
}
