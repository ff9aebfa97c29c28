import { groupBy } from "../../engine/collections.ts";
import { locationOf, type Problem } from "../../policy/problem.ts";
import {
  countOf,
  hasDrift,
  type PlannedChange,
  type PlanReport,
  type TargetPlan,
  UNSEEN,
} from "../../policy/report.ts";
import { printable } from "../../support/printable.ts";
import { fenced, forMarkdown } from "./escape.ts";
import { aligned, type Paint, problemLines, type Style } from "./text.ts";

const ACTIONS: Readonly<Record<PlannedChange["action"], { readonly sign: string; readonly style: Style }>> = {
  create: { sign: "+", style: "green" },
  alter: { sign: "~", style: "yellow" },
  grant: { sign: "+", style: "green" },
  resend: { sign: "?", style: "yellow" },
  revoke: { sign: "-", style: "red" },
};

function whatOf({ action, privileges, options }: PlannedChange): string {
  const said = Object.entries(options).map(([name, value]) => (value === true ? name : `${name}: ${value}`));
  if (action === "resend") said.push("no listing shows it, so each apply sends it");
  const what = privileges.join(", ") || (action === "create" ? "new" : "");
  return what && said.length > 0 ? `${what} (${said.join(", ")})` : what || said.join(", ");
}

function whereOf({ platform, server, identity }: TargetPlan): string {
  return server === undefined ? platform : `${platform} at ${server}, as ${identity}`;
}

export function summaryOf(targets: readonly TargetPlan[]): string {
  if (targets.some(({ errors }) => errors.length > 0)) return "This plan has errors, and cannot be applied.";
  if (targets.some(hasDrift)) return `Plan: ${countsOf(targets)}.`;
  return targets.some(({ warnings }) => warnings.some(({ summary }) => summary === UNSEEN))
    ? "No changes in what could be seen."
    : "No changes. Access is as the policy declares.";
}

export function countsOf(targets: readonly TargetPlan[]): string {
  const counts = (["create", "alter", "grant", "resend", "revoke"] as const).flatMap((action) => {
    const count = targets.reduce((sum, target) => sum + countOf(target, action), 0);
    return count > 0 || action === "grant" || action === "revoke"
      ? `${count.toLocaleString("en")} to ${action}`
      : [];
  });
  return counts.join(", ");
}

/** A target's changes by principal. Its problems are apart, since they go to standard error. */
export function targetLines(target: TargetPlan, statements: boolean, paint: Paint): string[] {
  const principals = [...groupBy(target.changes, ({ principal }) => principal)].flatMap(
    ([principal, changes]) => {
      const rows = aligned(
        changes.map((change) => [`${ACTIONS[change.action].sign} ${change.object}`, whatOf(change)]),
      );
      return [
        `  ${paint("bold", principal)}`,
        ...changes.map(({ action }, index) => `    ${paint(ACTIONS[action].style, rows[index] ?? "")}`),
      ];
    },
  );
  const steps =
    statements && target.steps.length > 0
      ? ["", `  ${paint("bold", "Statements")}`, ...target.steps.map((step) => `    ${printable(step)}`)]
      : [];
  return [
    `${paint("bold", target.name)} ${paint("dim", `(${whereOf(target)})`)}`,
    ...principals,
    ...steps,
    "",
  ];
}

export function targetProblems({ warnings, errors }: TargetPlan, paint: Paint): string[] {
  const lines = [
    ...warnings.flatMap((warning) => problemLines("warning", warning, paint)),
    ...errors.flatMap((error) => problemLines("error", error, paint)),
  ];
  return lines.length > 0 ? [...lines, ""] : [];
}

export function planMarkdown({ targets }: PlanReport, statements: boolean): string[] {
  const problem = (title: string, found: Problem): string[] => [
    `**${title}**`,
    "",
    ...fenced([`${locationOf(found)}${found.summary}`, ...found.detail.split("\n")]),
    "",
  ];
  const sections = targets.flatMap((target) => {
    const rows = target.changes.map(
      (change) =>
        `| ${forMarkdown(change.principal)} | ${change.action} | ${forMarkdown(change.object)} | ${forMarkdown(whatOf(change))} |`,
    );
    return [
      `### ${forMarkdown(target.name)}`,
      "",
      forMarkdown(whereOf(target)),
      "",
      ...(rows.length > 0
        ? ["| Principal | Change | Object | Access |", "| --- | --- | --- | --- |", ...rows, ""]
        : []),
      ...target.errors.flatMap((error) => problem("Error", error)),
      ...target.warnings.flatMap((warning) => problem("Warning", warning)),
      ...(statements && target.steps.length > 0
        ? ["<details><summary>Statements</summary>", "", ...fenced(target.steps), "", "</details>", ""]
        : []),
    ];
  });
  return [`**${summaryOf(targets)}**`, "", ...sections];
}
