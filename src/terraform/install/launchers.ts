/** The file that Terraform runs, which in turn runs the `main.js` beside it. None holds a machine's path. */
import { execFile } from "node:child_process";
import { chmod, copyFile, cp, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Fault } from "../../engine/fault.ts";
import { type NodeBinary, SEA_FUSE } from "./node-binary.ts";

const EXECUTABLE = { mode: 0o755 };

export function writeScript(path: string): Promise<void> {
  return writeFile(path, '#!/usr/bin/env node\nrequire("./main.js");\n', EXECUTABLE);
}

/** Brings the command along, as a runner with no Node has to run `adopt` in the modules that it downloads. */
export async function writeStandalone(path: string, node: NodeBinary, builtCli: string): Promise<void> {
  const folder = dirname(path);
  const script = (main: string): string => `#!/bin/sh\nexec "\${0%/*}/node" "\${0%/*}/${main}" "$@"\n`;
  await copyFile(node.path, join(folder, "node"));
  await chmod(join(folder, "node"), EXECUTABLE.mode);
  await writeFile(path, script("main.js"), EXECUTABLE);
  await cp(builtCli, join(folder, "cli"), { recursive: true });
  await writeFile(join(folder, "grantwise"), script("cli/main.js"), EXECUTABLE);
}

/** Windows runs no script in a program's place, so this makes a single executable application of Node. */
export async function writeExe(path: string, node: NodeBinary): Promise<void> {
  // The format of what is injected changes between versions, so the Node that will read it has to write it.
  if (process.platform !== "win32") {
    throw new Fault(`Cannot run ${node.path}`, "Make a provider for Windows on Windows.");
  }
  const folder = dirname(path);
  const config = { main: "sea.js", output: "sea.blob", disableExperimentalSEAWarning: true };
  const start = 'require("node:module").createRequire(process.execPath)("./main.js");\n';
  await writeFile(join(folder, config.main), start);
  await writeFile(join(folder, "sea.json"), JSON.stringify(config));
  await promisify(execFile)(node.path, ["--experimental-sea-config", "sea.json"], { cwd: folder });
  // Not copied, since that would keep a read-only attribute.
  await writeFile(path, await readFile(node.path), EXECUTABLE);
  const { inject } = await import("postject");
  await inject(path, "NODE_SEA_BLOB", await readFile(join(folder, config.output)), {
    sentinelFuse: SEA_FUSE,
  });
  for (const name of [config.main, config.output, "sea.json"]) await rm(join(folder, name));
}
