import * as z from "zod";
import { DIALECTS } from "../dialects.ts";
import {
  connectionFormat,
  loginFormat,
  name,
  optionsFormat,
  ownsFormat,
  rootFormat,
  ruleFormat,
  targetFormat,
  teamFormat,
  teamReference,
} from "./format.ts";

/** The JSON Schema of root files and team files, for editors. */
export async function jsonSchema(): Promise<object> {
  const dialects = await Promise.all(
    Object.entries(DIALECTS).map(async ([platform, load]) => ({ platform, ...(await load()) })),
  );
  const platforms = dialects.map(({ platform, entry, kinds, options, loginOptions }) => {
    const named = Object.entries(kinds).map(([kind, { description }]) => [
      kind,
      name.optional().describe(description),
    ]);
    const object = z.union([z.string(), z.strictObject(Object.fromEntries(named))]);
    const rule = refined(ruleFormat, {
      on: z.union([object, z.array(object)]).optional(),
      ...optionsFormat(options),
    });
    const login = z.union([name, loginFormat.extend(optionsFormat(loginOptions ?? {}))]);
    const lists = { grants: z.array(rule), logins: z.array(login).optional() };
    const target = refined(targetFormat, {
      platform: z.literal(platform),
      connection: connectionFormat(entry.settings).optional(),
      owns: ownsFormat,
      teams: z.array(teamReference).optional(),
      ...lists,
      grants: lists.grants.optional(),
    });
    return { target, team: refined(teamFormat, lists) };
  });
  const root = refined(rootFormat, {
    targets: z.record(z.string(), z.union(platforms.map(({ target }) => target))),
  });
  const file = z.union([root, ...platforms.map(({ team }) => team)]).meta({ title: "Grantwise policy" });
  return z.toJSONSchema(file, { io: "input", target: "draft-7" });
}

/** Gives some keys closer types, and keeps their descriptions. */
function refined(format: z.ZodObject, members: Readonly<Record<string, z.ZodType>>): z.ZodObject {
  const described = Object.entries(members).map(([key, member]) => {
    const description = member.description ?? format.shape[key]?.description;
    return [key, description ? member.describe(description) : member];
  });
  return format.extend(Object.fromEntries(described));
}
