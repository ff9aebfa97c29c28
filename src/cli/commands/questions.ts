import { Command, Option } from "commander";
import { examples, fileOption, formatOption, targetOption } from "../options.ts";

function asking(name: string): Command {
  const platform = new Option(
    "--platform <PLATFORM>",
    "ask this platform, through its environment variables, with no policy",
  );
  return new Command(name)
    .addOption(fileOption())
    .addOption(targetOption())
    .addOption(platform.conflicts(["file", "target"]))
    .addOption(formatOption("table", "json", "csv", "mermaid"));
}

export const whoCanCommand: Command = asking("who-can")
  .description("show who reaches an object, and by which route")
  .argument("<KIND:NAME>", "the object")
  .option("--privilege <PRIVILEGE>", "only those who have this")
  .addHelpText(
    "after",
    examples(
      ["who-can table:shop.orders --privilege select", "Who can read a table?"],
      ["who-can database:shop --platform mysql --format mermaid", "Draw the routes, with no policy"],
    ),
  )
  .action(async (object, options) => (await import("../policy/questions.ts")).runWhoCan(object, options));

export const accessCommand: Command = asking("access")
  .description("show what a principal reaches, and by which route")
  .argument("[PRINCIPAL...]", "names, such as one person's on each platform; * stands for any text")
  .option("--all", "every principal, marking the access that no target owns")
  .option("--expect-none", "exit with 1 if any access is found, or if something could not be seen")
  .addHelpText(
    "after",
    examples(
      ["access --all --format csv > review.csv", "Review all access"],
      ["access contractor --expect-none", "Check that nothing is left, on any target"],
    ),
  )
  .action(async (names, options) => (await import("../policy/questions.ts")).runAccess(names, options));
