import { Fault } from "../../engine/fault.ts";
import { apply } from "../../policy/apply.ts";
import type { ApplyReport } from "../../policy/report.ts";
import { readPlan } from "../../policy/saved-plan.ts";
import { asJson } from "../render/escape.ts";
import { countsOf, summaryOf } from "../render/plan.ts";
import { allPrinted, counted, print } from "../render/text.ts";
import { type PlanningFlags, printProblems, printTargets } from "./plan.ts";
import { policyFile } from "./policy-file.ts";

const INTERRUPTED = 130;

interface ApplyFlags extends PlanningFlags {
  readonly autoApprove?: boolean;
  readonly maxRevokes?: number;
}

export async function runApply(planFile: string | undefined, flags: ApplyFlags): Promise<void> {
  const { statements = false, maxRevokes } = flags;
  const saved = planFile === undefined ? undefined : await readPlan(planFile);
  const out = flags.format === "text" ? process.stdout : process.stderr;
  const stop = new AbortController();
  // Writes end at a safe point. A second Ctrl-C ends the process at once.
  const interrupt = (): void =>
    stop.abort(new Fault("Stopped", "The apply was interrupted. Run it again to finish."));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);

  const report = await apply(policyFile(flags.file ?? saved?.policy), {
    targets: flags.target ?? saved?.targets.map(({ name }) => name),
    allowLockout: flags.allowLockout ?? saved?.allowLockout,
    expected: saved,
    maxRevokes,
    signal: stop.signal,
    approve: saved || flags.autoApprove ? undefined : () => confirmed(stop),
    onPlan(plan) {
      printTargets(plan, statements, out);
      print(out, [summaryOf(plan.targets)]);
    },
    onProgress: showProgress,
  });
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  if (report.outcome === "failed" && stop.signal.aborted) {
    printProblems({ targets: report.remaining });
  } else if (report.outcome === "failed") {
    print(process.stderr, ["", "The apply did not finish. This remains:", ""]);
    printTargets({ targets: report.remaining }, statements, process.stderr);
  }
  print(report.outcome === "applied" ? out : process.stderr, closingWords(report, stop.signal.aborted));
  if (flags.format === "json") print(process.stdout, [asJson(report)]);
  if (report.outcome !== "applied") process.exitCode = stop.signal.aborted ? INTERRUPTED : 1;
}

function closingWords({ outcome, plan, remaining, lockedOut }: ApplyReport, stopped: boolean): string[] {
  if (outcome === "failed")
    return stopped ? [] : [`Left: ${countsOf(remaining)}. Put the errors right, and apply again.`];
  if (outcome !== "applied") return ["Nothing was changed."];
  const steps = plan.targets.reduce((sum, target) => sum + target.steps.length, 0);
  const check = lockedOut ? "The operator can no longer plan." : "A new plan is empty.";
  return steps === 0 ? [] : [`Applied ${counted(steps, "step")}, and read them back. ${check}`];
}

async function confirmed(stop: AbortController): Promise<boolean> {
  if (!process.stdin.isTTY) {
    throw new Fault(
      "There is no terminal to ask at",
      "Nothing was changed. Use --auto-approve, or apply a saved plan.",
    );
  }
  const { default: confirm } = await import("@inquirer/confirm");
  await allPrinted();
  const question = { message: "Apply these changes?", default: false };
  return confirm(question, { output: process.stderr, signal: stop.signal }).catch(() => {
    stop.abort();
    return false;
  });
}

const CLEAR_LINE = "\r\x1b[K";
const LOG_EVERY_MS = 5_000;
let lastLogged = Date.now();

/** A terminal has one line that is rewritten, and a log gets a line now and then. */
function showProgress(sent: number, total: number): void {
  const text = `Applying: ${sent.toLocaleString("en")} of ${counted(total, "step")}`;
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + text);
  else if (Date.now() - lastLogged >= LOG_EVERY_MS) {
    lastLogged = Date.now();
    print(process.stderr, [text]);
  }
}
