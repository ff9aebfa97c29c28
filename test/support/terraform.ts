import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { inject } from "vitest";
import { type Built, buildOnce } from "./built.ts";
import { type CommandOptions, type Finished, hermeticEnvironment, launch, type Running } from "./command.ts";
import { orSkip } from "./skip.ts";
import { Workspace, type WorkspaceOptions } from "./terraform-workspace.ts";

export type { Change, Diagnostic, Outcome } from "./terraform-events.ts";
export { type State, TOOLS, type Tool, Workspace } from "./terraform-workspace.ts";

/** A new folder that lasts until the end of the run. */
export function tempFolder(): Promise<string> {
  return mkdtemp(join(inject("runFolder"), "t"));
}

/** The command and the provider, built when first needed and then shared by the whole run. */
export function built(): Promise<Built> {
  return buildOnce(join(inject("runFolder"), "built"));
}

/** An empty working folder in which the provider is to be had. `mirrors` adds vendors' providers. */
export async function workspace(options: WorkspaceOptions = {}): Promise<Workspace> {
  const mirrors = [(await built()).mirror, ...(options.mirrors ?? [])];
  return orSkip(Workspace.create(await tempFolder(), { ...options, mirrors }));
}

/** Starts the built `grantwise` command. Its HOME, and its folder unless `cwd` is given, are new and empty. */
export async function startCli(args: readonly string[], options: CommandOptions = {}): Promise<Running> {
  const home = await tempFolder();
  const env = hermeticEnvironment(home, options.env);
  return launch(process.execPath, [(await built()).cli, ...args], { cwd: home, ...options, env });
}

export async function cli(args: readonly string[], options?: CommandOptions): Promise<Finished> {
  return (await startCli(args, options)).finished;
}
