import { Fault } from "../../engine/fault.ts";
import { chosenTargets } from "../../policy/connection.ts";
import { loadPolicy } from "../../policy/file/load.ts";
import { bareTarget } from "../../policy/import.ts";
import type { Target } from "../../policy/policy.ts";
import { type AnswerReport, access, whoCan } from "../../policy/questions.ts";
import { answerCsv, answerMermaid, answerRemarks, answerTable } from "../render/answers.ts";
import { asJson } from "../render/escape.ts";
import { paintFor, print } from "../render/text.ts";
import { policyFile } from "./policy-file.ts";

interface Flags {
  readonly file?: string;
  readonly target?: readonly string[];
  readonly platform?: string;
  readonly format: "table" | "json" | "csv" | "mermaid";
}

async function targetsOf({ file, target, platform }: Flags): Promise<readonly Target[]> {
  if (platform !== undefined) return [await bareTarget(platform)];
  const policy = await loadPolicy(policyFile(file, "a platform with --platform."), { scopesOnly: true });
  return chosenTargets(policy, target);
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
