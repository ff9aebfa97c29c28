/** The reference page of policy files, from the formats that validate them and from the dialects. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Dialect, Option } from "../src/policy/dialect.ts";
import { DIALECTS } from "../src/policy/dialects.ts";
import {
  ownsFormat,
  rootFormat,
  ruleFormat,
  targetFormat,
  teamFormat,
  teamReference,
} from "../src/policy/file/format.ts";
import { dialectOf } from "../src/policy/file/load.ts";

export const POLICY_PAGE = join(import.meta.dirname, "../docs/reference/policy.md");

const FORMATS = {
  "The root file": rootFormat,
  "A target": targetFormat,
  "`owns`": ownsFormat,
  "A grant line": ruleFormat,
  "An item of `teams`": teamReference,
  "A team file": teamFormat,
};

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const prose = (text: string): string => text.replace(/[|*_<[\\]/g, "\\$&");
  const cells = rows.map(([name, ...rest]) => [`\`${name}\``, ...rest.map(prose)]);
  return [head, head.map(() => "---"), ...cells].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function keysOf(format: z.ZodObject): string {
  const rows = Object.entries<z.ZodType>(format.shape).map(([key, member]) => {
    const isOptional = member instanceof z.ZodOptional;
    const { description } = z.toJSONSchema(member, { io: "input" });
    if (!description) throw new Error(`The key ${key} has no description.`);
    return [key, isOptional ? description : `${description} Required.`];
  });
  return table(["Key", "Meaning"], rows);
}

function optionsOf(title: string, options: Readonly<Record<string, Option>> = {}): string[] {
  const rows = Object.entries(options).map(([key, { type, description }]) => [key, type, description]);
  return rows.length > 0 ? [table([title, "Type", "Meaning"], rows)] : [];
}

function section(platform: string, { entry, kinds, options, loginOptions }: Dialect): string[] {
  const rows = Object.entries(kinds).map(([kind, { parts, separator = ".", description }]) => [
    kind,
    parts.join(separator).toUpperCase() || "None",
    description,
  ]);
  return [
    `## \`platform: ${platform}\``,
    `\`connection\` takes the arguments of [the \`${entry.connection}\` block](${entry.connection}.md).`,
    table(["Kind of object", "Name", "Meaning"], rows),
    ...optionsOf("Key of a grant line", options),
    ...optionsOf("Key of a login", loginOptions),
  ];
}

export async function policyReference(): Promise<string> {
  const platforms = await Promise.all(
    Object.keys(DIALECTS)
      .sort()
      .map(async (platform) => section(platform, await dialectOf(platform))),
  );
  const parts = [
    "# Reference: policy files",
    "Generated from the schemas by `npm run docs`. [Policy files](../policy.md) explains how the parts work together.",
    ...Object.entries(FORMATS).flatMap(([title, format]) => [`## ${title}`, keysOf(format)]),
    ...platforms.flat(),
  ];
  return `${parts.join("\n\n")}\n`;
}

if (process.argv[1] === import.meta.filename) await writeFile(POLICY_PAGE, await policyReference());
