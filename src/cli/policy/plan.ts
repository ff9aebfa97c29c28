import { setFlagsFromString } from "node:v8";
import { loadPolicy } from "../../policy/file/load.ts";
import { plan } from "../../policy/plan.ts";
import { countOf, hasDrift, type PlanReport, revokesMost } from "../../policy/report.ts";
import { savePlan } from "../../policy/saved-plan.ts";
import { printable } from "../../support/printable.ts";
import { asJson } from "../render/escape.ts";
import { planMarkdown, summaryOf, targetLines, targetProblems } from "../render/plan.ts";
import { counted, paintFor, print } from "../render/text.ts";
import { policyFile } from "./policy-file.ts";

// V8 would let the heap reach four times what is in use, and an apply drops two large plans on its way.
setFlagsFromString("--heap-growing-percent=30");

export interface PlanningFlags {
  readonly file?: string;
  readonly target?: readonly string[];
  readonly format: string;
  readonly statements?: boolean;
  readonly allowLockout?: boolean;
}

interface PlanFlags extends PlanningFlags {
  readonly out?: string;
  readonly base?: string;
  readonly detailedExitcode?: boolean;
}

export async function runValidate(flags: { readonly file?: string }): Promise<void> {
  const file = policyFile(flags.file);
  const { targets } = await loadPolicy(file);
  const grants = targets.flatMap(({ rules }) => rules).reduce((sum, { to }) => sum + to.length, 0);
  print(process.stdout, [
    `${printable(file)} is valid: ${counted(targets.length, "target")}, ${counted(grants, "grant")}.`,
  ]);
}

export async function runPlan(flags: PlanFlags): Promise<void> {
  const { target: targets, allowLockout = false, statements = false, base, out } = flags;
  const file = policyFile(flags.file);
  const report = await plan(file, { targets, allowLockout, base });
  if (flags.format === "text") {
    printTargets(report, statements, process.stdout);
    print(process.stdout, [summaryOf(report.targets)]);
  } else {
    print(process.stdout, flags.format === "json" ? [asJson(report)] : planMarkdown(report, statements));
    printProblems(report);
  }

  if (report.targets.some(({ errors }) => errors.length > 0)) {
    process.exitCode = 1;
    return;
  }
  if (out !== undefined) {
    await savePlan(out, report, file, allowLockout);
    const most = Math.max(...report.targets.map((target) => countOf(target, "revoke")));
    const command = `grantwise apply ${out}${report.targets.some(revokesMost) ? ` --max-revokes ${most}` : ""}`;
    print(process.stderr, [printable(`Saved. To apply exactly this: ${command}`)]);
  }
  if (flags.detailedExitcode && report.targets.some(hasDrift)) process.exitCode = 2;
}

export function printTargets(
  { targets }: Pick<PlanReport, "targets">,
  statements: boolean,
  stream: NodeJS.WriteStream,
): void {
  for (const target of targets) {
    print(stream, targetLines(target, statements, paintFor(stream)));
    printProblems({ targets: [target] });
  }
}

export function printProblems({ targets }: Pick<PlanReport, "targets">): void {
  print(
    process.stderr,
    targets.flatMap((target) => targetProblems(target, paintFor(process.stderr))),
  );
}
