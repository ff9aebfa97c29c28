import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { Fault, isFault, messageOf } from "../../engine/fault.ts";
import { writeExe, writeScript, writeStandalone } from "./launchers.ts";
import { type NodeBinary, readNodeBinary } from "./node-binary.ts";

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

/**
 * Copies the provider that was built into `built` to a filesystem mirror. Other versions stay, as locks name them.
 * Given a Node executable, it makes a provider that carries it, for the system which that Node is for.
 */
export async function install(built: string, mirror: string, nodePath?: string): Promise<Installation> {
  if (!existsSync(join(built, "main.js"))) {
    throw new Fault("The provider is not built", `${built} does not hold it. Run "npm run build" first.`);
  }
  const shipped = nodePath ?? (process.platform === "win32" ? process.execPath : undefined);
  const node = shipped === undefined ? undefined : await readNodeBinary(shipped);
  const folder = resolve(mirror, SOURCE, manifest.version, node?.target ?? target());
  const replaced = existsSync(folder);
  // Terraform ignores a folder whose name is no platform's, so it never sees half a copy.
  const staging = join(dirname(folder), `.installing-${process.pid}`);
  try {
    await mkdir(staging, { recursive: true });
    try {
      await cp(built, staging, { recursive: true });
      await writeLauncher(staging, built, node);
      await rm(folder, { recursive: true, force: true });
      await rename(staging, folder);
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  } catch (cause) {
    if (isFault(cause)) throw cause;
    throw new Fault(
      `Cannot install into ${mirror}`,
      `${messageOf(cause)}. Choose a folder that you can write to with --dir.`,
      { cause },
    );
  }
  return { folder, replaced };
}

function writeLauncher(folder: string, built: string, node: NodeBinary | undefined): Promise<void> {
  const path = join(folder, `terraform-provider-grantwise_v${manifest.version}`);
  if (!node) return writeScript(path);
  if (node.target.startsWith("windows")) return writeExe(`${path}.exe`, node);
  return writeStandalone(path, node, join(built, "..", "cli"));
}

/** This machine under Go's names, such as `linux_amd64`. */
function target(): string {
  const goNames: Record<string, string> = { sunos: "solaris", x64: "amd64", ia32: "386" };
  return [process.platform, process.arch].map((name) => goNames[name] ?? name).join("_");
}
