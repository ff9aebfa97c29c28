import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../engine/fault.ts";
import { installCommand } from "./commands/install.ts";
import { sandboxCommand } from "./commands/sandbox.ts";

// A command's file only describes it, and imports its work when it runs, so that `--help` stays quick.
const program = new Command("grantwise").description(manifest.description).version(manifest.version);
program.addCommand(installCommand);
program.addCommand(sandboxCommand);

program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
});
