import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { redactStandardError } from "../support/secrets.ts";
import { adoptCommand } from "./commands/adopt.ts";
import { installCommand } from "./commands/install.ts";
import { applyCommand, importCommand, planCommand, validateCommand } from "./commands/policy.ts";
import { accessCommand, whoCanCommand } from "./commands/questions.ts";
import { sandboxCommand } from "./commands/sandbox.ts";
import { examples } from "./options.ts";

redactStandardError();

// A command's file only describes it, and imports its work when it runs, so that `--help` stays quick.
const program = new Command("grantwise").description(manifest.description).version(manifest.version);
program.addCommand(importCommand);
program.addCommand(validateCommand);
program.addCommand(planCommand);
program.addCommand(applyCommand);
program.addCommand(whoCanCommand);
program.addCommand(accessCommand);
program.addCommand(installCommand);
program.addCommand(adoptCommand);
program.addCommand(sandboxCommand);
program.addHelpText(
  "after",
  examples(
    ["import --platform mysql > grantwise.yaml", "Start a policy from what is there"],
    ["plan", "Edit it, and see what would change"],
    ["who-can table:shop.orders --privilege select", "Answer an auditor"],
  ),
);

// A reader such as `head` may leave early. That must not cut an apply short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

program.parseAsync().catch(async (error: unknown) => {
  (await import("./failure.ts")).showFailure(error);
  process.exitCode = 1;
});
