import { existsSync } from "node:fs";
import { Fault } from "../../engine/fault.ts";
import { chosenTargets } from "../../policy/connection.ts";
import { loadPolicy } from "../../policy/file/load.ts";
import { bareTarget } from "../../policy/import.ts";
import type { Target } from "../../policy/policy.ts";
import { type AnswerReport, access, whoCan } from "../../policy/questions.ts";
import { DEFAULT_POLICY } from "../options.ts";
import { answerCsv, answerMermaid, answerRemarks, answerTable } from "../render/answers.ts";
import { asJson } from "../render/escape.ts";
import { paintFor, print } from "../render/text.ts";

interface Flags {
  readonly file?: string;
  readonly target?: readonly string[];
  readonly platform?: string;
  readonly format: "table" | "json" | "csv" | "mermaid";
}

async function targetsOf({ file, target, platform }: Flags): Promise<readonly Target[]> {
  if (platform !== undefined) return [await bareTarget(platform)];
  if (file === undefined && !existsSync(DEFAULT_POLICY)) {
    throw new Fault(
      `There is no ${DEFAULT_POLICY} here`,
      "Name a policy with -f, or a platform with --platform.",
    );
  }
  return chosenTargets(await loadPolicy(file ?? DEFAULT_POLICY, { scopesOnly: true }), target);
}

function show(report: AnswerReport, { format }: Flags, showsOwner: boolean): void {
  const formats = {
    table: () => answerTable(report, showsOwner, paintFor(process.stdout)),
    json: () => [asJson(report)],
    csv: () => answerCsv(report),
    mermaid: () => answerMermaid(report),
  };
  print(process.stdout, formats[format]());
  print(process.stderr, answerRemarks(report, paintFor(process.stderr)));
  if (report.errors.length > 0) process.exitCode = 1;
}

export async function runWhoCan(
  object: string,
  flags: Flags & { readonly privilege?: string },
): Promise<void> {
  show(await whoCan(await targetsOf(flags), object, flags.privilege), flags, false);
}

export async function runAccess(
  names: readonly string[],
  flags: Flags & { readonly all?: boolean; readonly expectNone?: boolean },
): Promise<void> {
  if ((names.length === 0) !== (flags.all === true)) {
    throw new Fault("Whose access is to be shown?", "Give either a principal or --all.");
  }
  const report = await access(await targetsOf(flags), flags.all ? "*" : names);
  show(report, flags, flags.platform === undefined);
  if (!flags.expectNone) return;
  if (report.rows.length > 0)
    throw new Fault(`${names.join(" or ") || "Somebody"} still has access`, "Each route is listed above.");
  if (report.unseen.length + report.errors.length > 0) {
    throw new Fault("Access cannot be ruled out", "None was found, but not everything could be seen.");
  }
}
