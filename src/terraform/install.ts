import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { Fault, messageOf } from "../engine/fault.ts";

/** The provider's address in `required_providers`, which is also its path inside a mirror. */
export const SOURCE = "localhost/grantwise/grantwise";

export interface Installation {
  /** The folder that holds the provider's files. */
  readonly folder: string;
  readonly replaced: boolean;
}

/** The mirror that Terraform and OpenTofu both search with no configuration. */
export function userMirror(): string {
  return process.platform === "win32" && process.env.APPDATA
    ? join(process.env.APPDATA, "terraform.d", "plugins")
    : join(homedir(), ".terraform.d", "plugins");
}

/** Copies the provider that was built into `built` to a filesystem mirror. Other versions stay, as locks name them. */
export async function install(built: string, mirror: string): Promise<Installation> {
  if (!existsSync(join(built, "main.js"))) {
    throw new Fault("The provider is not built", `${built} does not hold it. Run "npm run build" first.`);
  }
  const folder = resolve(mirror, SOURCE, manifest.version, target());
  const replaced = existsSync(folder);
  // Terraform ignores a folder whose name is no platform's, so it never sees half a copy.
  const staging = join(dirname(folder), `.installing-${process.pid}`);
  try {
    await mkdir(staging, { recursive: true });
    try {
      await cp(built, staging, { recursive: true });
      await writeLauncher(staging);
      await rm(folder, { recursive: true, force: true });
      await rename(staging, folder);
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  } catch (cause) {
    throw new Fault(
      `Cannot install into ${mirror}`,
      `${messageOf(cause)}. Choose a folder that you can write to with --dir.`,
      { cause },
    );
  }
  return { folder, replaced };
}

function writeLauncher(folder: string): Promise<void> {
  const path = join(folder, `terraform-provider-grantwise_v${manifest.version}`);
  return process.platform === "win32"
    ? writeFile(`${path}.cmd`, '@node "%~dp0main.js"\r\n')
    : writeFile(path, '#!/usr/bin/env node\nrequire("./main.js");\n', { mode: 0o755 });
}

/** This machine under Go's names, such as `linux_amd64`. */
function target(): string {
  const goNames: Record<string, string> = { win32: "windows", sunos: "solaris", x64: "amd64", ia32: "386" };
  return [process.platform, process.arch].map((name) => goNames[name] ?? name).join("_");
}
