import { Command } from "commander";
import { printableLines } from "../../support/printable.ts";

export const adoptCommand: Command = new Command("adopt")
  .description("switch the Terraform configuration in this folder to Grantwise, modules included")
  .option("--undo", "remove the files that adopt wrote, and so go back to the vendors' providers")
  .action(async (options: { readonly undo?: true }) => {
    const { adopt, undo } = await import("../../adopt/adopt.ts");
    const { adoptionReport, undoReport } = await import("../../adopt/report.ts");
    const place = { folder: process.cwd(), dataFolder: process.env.TF_DATA_DIR };
    const report = options.undo
      ? undoReport(await undo(place), place.folder)
      : adoptionReport(await adopt(place), place.folder);
    process.stdout.write(printableLines(report));
  });
