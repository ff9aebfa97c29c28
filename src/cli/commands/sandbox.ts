import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { Command } from "commander";
import { Fault, messageOf } from "../../engine/fault.ts";
import { offeringLines, runningLines, shellLines } from "../../sandbox/describe.ts";
import { type Environment, openSandbox, type Sandbox } from "../../sandbox/sandbox.ts";
import { collect } from "../options.ts";
import { print } from "../render/text.ts";

interface Options {
  readonly login?: readonly string[];
  readonly switch?: readonly string[];
  readonly list?: boolean;
}

export const sandboxCommand: Command = new Command("sandbox")
  .description("simulate the cloud services on this machine, and run a command against them")
  .usage("[options] [-- COMMAND...]")
  .argument("[COMMAND...]", "what to run (default: print the environment and wait for Ctrl-C)")
  .option("--login <SIMULATOR=LOGIN>", "who to be; repeatable", collect)
  .option("--switch <SIMULATOR.SWITCH=VALUE>", "change how a service behaves; repeatable", collect)
  .option("--list", "list the logins and the switches")
  .action(async ([program, ...args]: readonly string[], options: Options) => {
    const { offerings } = await import("../../sandbox/offerings.ts");
    if (options.list) {
      print(process.stdout, offerings.flatMap(offeringLines));
      return;
    }
    const choices = { logins: options.login ?? [], switches: options.switch ?? [] };
    const sandbox = await openSandbox(offerings, choices, process.env);
    try {
      if (program === undefined) await keepOpen(sandbox);
      else process.exitCode = await run(program, args, { ...process.env, ...sandbox.changes });
    } finally {
      await sandbox.close();
    }
  });

/** Only the shell's lines go to standard output, so that it can be saved and sourced. */
async function keepOpen({ running, changes }: Sandbox): Promise<void> {
  const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  print(process.stdout, shellLines(changes));
  print(process.stderr, [
    "",
    ...running.flatMap(runningLines),
    "",
    "Run the unset and export lines in another shell. Ctrl-C stops the sandbox and forgets every change.",
  ]);
  await stopped;
}

/** Gives the exit code as a shell would. */
async function run(program: string, args: readonly string[], env: Environment): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit", env });
  // The terminal sends Ctrl-C to the command too, and a second one would make Terraform stop without
  // saving its state. The services stay up while the command winds down.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  try {
    await once(child, "exit");
  } catch (error) {
    const advice = "Name a program on PATH, with its arguments as separate words.";
    throw new Fault(`Cannot run "${program}"`, `${messageOf(error)}. ${advice}`, { cause: error });
  }
  return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
}
