/** `npm run docs`: writes docs/reference from the schemas. A test fails when those pages are out of date. */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { groupBy } from "../src/engine/collections.ts";
import { type Attribute, type Block, isBlock, type Schema } from "../src/schema/schema.ts";
import type { Resource } from "../src/terraform/resource.ts";
import { RESOURCES } from "../src/terraform/resources/index.ts";

export const REFERENCE_FOLDER = join(import.meta.dirname, "../docs/reference");

const code = (text: unknown): string => `\`${text}\``;

function notesOn(member: Attribute | Block, resource?: Resource): string[] {
  if (member.unsupported) return [`**Not supported.** ${member.unsupported}`];
  const notes: (string | false | undefined)[] = [member.description];
  if (!isBlock(member)) {
    notes.push(
      member.required && "Required.",
      member.oneOf && `One of ${member.oneOf.map(code).join(", ")}.`,
      member.default !== undefined && `Default: ${code(JSON.stringify(member.default))}.`,
      member.env && `Environment: ${member.env.map(code).join(", ")}.`,
      member.deprecated && `Deprecated. ${member.deprecated}`,
    );
  }
  notes.push(member.identifies && resource && !resource.movesInPlace && "A change replaces the resource.");
  return notes.filter((note) => typeof note === "string");
}

function rowsOf(schema: Schema, resource?: Resource, prefix: string = ""): string[] {
  return Object.entries(schema).flatMap(([name, member]) => {
    const type = !isBlock(member)
      ? member.type
      : member.nesting === "single" || member.max === 1
        ? "block"
        : "blocks";
    const row = `| ${code(prefix + name)} | ${type} | ${notesOn(member, resource).join(" ").replaceAll("|", "\\|")} |`;
    return isBlock(member) && !member.unsupported
      ? [row, ...rowsOf(member.members, resource, `${prefix}${name}.`)]
      : row;
  });
}

function table(schema: Schema, resource?: Resource): string {
  return ["| Argument | Type | Meaning |", "| --- | --- | --- |", ...rowsOf(schema, resource)].join("\n");
}

function section(type: string, resource: Resource): string[] {
  const forms = resource.importing?.forms.map((form) => `- ${code(form)}`).join("\n");
  const importing = forms ? ["Import ids:", forms] : ["It cannot be imported."];
  return [`## ${code(type)}`, resource.description, table(resource.schema, resource), ...importing];
}

/** A page for each connection, by its file's name. */
export function referencePages(): Map<string, string> {
  const byConnection = groupBy(Object.entries(RESOURCES), ([, { platform }]) => platform.connection);
  return new Map(
    [...byConnection].map(([connection, resources]) => {
      const [[, { platform }]] = resources;
      const parts = [
        `# Reference: ${connection}`,
        "Generated from the schemas by `npm run docs`.",
        `## The ${code(connection)} block`,
        `${platform.description} It goes inside \`provider "grantwise"\`, and a policy's \`connection\` takes the same.`,
        table(platform.settings),
        ...resources.flatMap(([type, resource]) => section(type, resource)),
      ];
      return [`${connection}.md`, `${parts.join("\n\n")}\n`];
    }),
  );
}

if (process.argv[1] === import.meta.filename) {
  await mkdir(REFERENCE_FOLDER, { recursive: true });
  for (const [name, text] of referencePages()) await writeFile(join(REFERENCE_FOLDER, name), text);
}
