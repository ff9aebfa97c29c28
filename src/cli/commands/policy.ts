import { Command } from "commander";
import { collect, examples, fileOption, formatOption, targetOption, wholeNumber } from "../options.ts";

export const validateCommand: Command = new Command("validate")
  .description("check a policy and its team files, offline")
  .addOption(fileOption())
  .addHelpText("after", examples(["validate -f access/grantwise.yaml", "List every error, with its line"]))
  .action(async (options) => (await import("../policy/plan.ts")).runValidate(options));

function planning(name: string): Command {
  return new Command(name)
    .addOption(fileOption())
    .addOption(targetOption())
    .option("--statements", "show the statements and requests too")
    .option("--allow-lockout", "let a change lock the operator out");
}

export const planCommand: Command = planning("plan")
  .description("show how live access differs from a policy")
  .addOption(formatOption("text", "json", "markdown"))
  .option("--out <FILE>", "save the plan, for apply FILE")
  .option("--base <OLD>", "warn about access that this earlier policy owned, and that nothing owns now")
  .option("--detailed-exitcode", "exit with 0 for no changes, 1 for an error and 2 for changes")
  .addHelpText(
    "after",
    examples(
      ["plan --detailed-exitcode", "Look for drift"],
      [
        "plan --base <(git show main:grantwise.yaml) --format markdown --out plan.json",
        "Review a pull request",
      ],
    ),
  )
  .action(async (options) => (await import("../policy/plan.ts")).runPlan(options));

export const applyCommand: Command = planning("apply")
  .description("make live access match a policy")
  .argument(
    "[PLAN]",
    "a plan that plan --out saved; it is applied without asking, unless its steps have changed",
  )
  .addOption(formatOption("text", "json"))
  .option("--auto-approve", "do not ask")
  .option(
    "--max-revokes <N>",
    "the most grants that a target may lose (unattended default: 10, or half of them)",
    wholeNumber,
  )
  .addHelpText(
    "after",
    examples(
      ["apply --target shop", "Show one target's plan, and ask"],
      ["apply plan.json", "Apply what was reviewed"],
    ),
  )
  .action(async (saved, options) => (await import("../policy/apply.ts")).runApply(saved, options));

export const importCommand: Command = new Command("import")
  .description("print live access as a policy, or as Terraform resources")
  .requiredOption("--platform <PLATFORM>", "the platform, reached through its environment variables")
  .option("--principals <GLOB>", "only these principals; repeatable", collect)
  .option("--objects <KIND:NAME>", "only these objects, and what is under them; repeatable", collect)
  .addOption(formatOption("yaml", "hcl"))
  .addHelpText(
    "after",
    examples(
      [
        "import --platform mysql --principals 'billing_*' > grantwise.yaml",
        "Start a policy from what is there",
      ],
      [
        "import --platform mysql --objects database:shop --format hcl > access.tf",
        "Or bring it under Terraform",
      ],
    ),
  )
  .action(async (options) => (await import("../policy/import.ts")).runImport(options));
