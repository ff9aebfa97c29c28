import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { parse } from "ini";
import { Fault } from "../../engine/fault.ts";
import { complete, type Environment, typed } from "../../schema/complete.ts";
import type { Schema } from "../../schema/schema.ts";
import { concealSensitive } from "../../schema/settings.ts";
import { type DatabricksSettings, databricksSettings } from "./settings.ts";

interface Section {
  readonly [key: string]: Section | string | boolean | undefined;
}

/** A profile stands in for arguments as the environment does, under the arguments' own names. */
const byOwnName: Schema = Object.fromEntries(
  Object.entries(databricksSettings).map(([name, member]) => [name, { ...member, env: [name] }]),
);

/** Fills in what is unset from the named profile, else from the file's default one if it has any. */
export async function withProfile(settings: DatabricksSettings): Promise<DatabricksSettings> {
  const path = (settings.config_file ?? "~/.databrickscfg").replace(/^~(?=[/\\])/, homedir);
  const file = await readSections(path);
  const named = settings.profile?.trim() ?? valuesIn(file, "__settings__")?.default_profile;
  const profile = named ?? "DEFAULT";
  const values = valuesIn(file, profile);
  if (values) {
    const filled = complete(byOwnName, { ...settings, profile }, values);
    concealSensitive(databricksSettings, filled);
    return typed(databricksSettings, filled);
  }
  if (!named) return settings;
  throw new Fault(
    `There is no Databricks profile ${JSON.stringify(named)}`,
    `${path} has ${Object.keys(file).join(", ") || "no profiles"}. Correct the name, or run \`databricks auth login\`.`,
  );
}

async function readSections(path: string): Promise<Section> {
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    if (code === "ENOENT") return Buffer.alloc(0);
    throw new Fault(
      `Cannot read ${path}`,
      `Opening it gave ${code}. Check config_file and the file's permissions.`,
    );
  });
  // Windows PowerShell saves UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  const lines = text.split("\n").map((line) => line.trim());
  // For the vendor a comment needs a space before it, so a secret may hold # and ;.
  return parse(
    lines.map((line) => (/=\s*["']/.test(line) ? line : line.replace(/(?<=\S)[#;]/g, "\\$&"))).join("\n"),
  );
}

/** The parser nests a section whose name has dots. */
function valuesIn(file: Section, name: string): Environment | undefined {
  let section: Section[string] = file;
  for (const part of name.split(".")) section = typeof section === "object" ? section[part] : undefined;
  if (typeof section !== "object") return undefined;
  return Object.fromEntries(
    Object.entries(section).flatMap(([key, value]) =>
      typeof value === "object" ? [] : [[key, String(value)]],
    ),
  );
}
