import { bulleted } from "../engine/fault.ts";
import {
  type Connect,
  type Connected,
  chosenTargets,
  type RunOptions,
  shareServer,
  withConnections,
} from "./connection.ts";
import { holdings, linesOf } from "./entries.ts";
import { loadPolicy, overlaps } from "./file/load.ts";
import { objectText } from "./names.ts";
import { type Planned, planTarget } from "./plan-target.ts";
import type { Policy, Target } from "./policy.ts";
import { type Problem, problemOf } from "./problem.ts";
import type { PlanReport, TargetPlan } from "./report.ts";
import { scopeOf } from "./scope.ts";

export interface PlanOptions extends RunOptions {
  /** Lets a change lock the operator out. */
  readonly allowLockout?: boolean;
  /** The moment with which `until` is compared. */
  readonly now?: Date;
  /** An earlier policy file. What it owned, and nothing owns now, is warned about. */
  readonly base?: string;
}

/** A target's plan, with what it takes to apply it if it could be made. */
export interface Draft {
  readonly report: TargetPlan;
  readonly ready?: Planned & { readonly connected: Connected; again(): Promise<TargetPlan> };
}

/** Says what an apply would change. It needs no right to write. A target's trouble is in its `errors`. */
export async function plan(file: string, options: PlanOptions = {}): Promise<PlanReport> {
  const policy = await loadPolicy(file);
  return withConnections(options, async (connect) => reportOf(await draft(policy, connect, options)));
}

export function reportOf(drafts: readonly Draft[]): PlanReport {
  return { version: 1, targets: drafts.map(({ report }) => report) };
}

export async function draft(policy: Policy, connect: Connect, options: PlanOptions): Promise<Draft[]> {
  const { allowLockout = false, now = new Date() } = options;
  const base = options.base === undefined ? undefined : await loadPolicy(options.base, { scopesOnly: true });
  const attempts = await Promise.all(
    chosenTargets(policy, options.targets).map((target) =>
      connect(target).catch((error: unknown) => failed(target, error)),
    ),
  );
  const all = attempts.filter((attempt) => "site" in attempt);
  const drafts = await Promise.all(
    attempts.map(async (connected): Promise<Draft> => {
      if (!("site" in connected)) return { report: connected };
      const { target } = connected;
      const neighbours = all.filter((other) => other !== connected && shareServer(other, connected));
      const make = (): Promise<Planned> => planTarget(connected, { now, allowLockout, neighbours });
      const earlier = all.slice(0, all.indexOf(connected)).filter((other) => neighbours.includes(other));
      const errors = earlier.flatMap((other) => overlaps([other.target, target], () => true));
      if (errors.length > 0) return { report: { ...blank(target), errors } };
      try {
        const planned = await make();
        const again = (): Promise<TargetPlan> =>
          make().then(
            ({ report }) => report,
            (error: unknown) => failed(target, error),
          );
        return { report: planned.report, ready: { ...planned, connected, again } };
      } catch (error) {
        return { report: failed(target, error) };
      }
    }),
  );
  const old = base?.targets.filter(({ name }) => options.targets?.includes(name) ?? true) ?? [];
  for (const target of old) {
    const warnings = await released(target, all, connect).catch((error: unknown) => {
      const { summary, detail } = problemOf(error);
      return [
        { summary: `What ${target.name} owned before could not be read`, detail: `${summary}. ${detail}` },
      ];
    });
    const index = drafts.findIndex(({ report }) => report.name === target.name);
    const { report = blank(target), ready } = drafts[index] ?? {};
    if (warnings.length > 0)
      drafts[index < 0 ? drafts.length : index] = {
        ready,
        report: { ...report, warnings: [...report.warnings, ...warnings] },
      };
  }
  return drafts;
}

function blank({ name, platform }: Target): TargetPlan {
  return { name, platform, owned: 0, changes: [], steps: [], warnings: [], errors: [] };
}

function failed(target: Target, error: unknown): TargetPlan {
  return { ...blank(target), errors: [problemOf(error, target.place)] };
}

/** What an earlier target owned, is still held, and no target owns now. */
async function released(old: Target, current: readonly Connected[], connect: Connect): Promise<Problem[]> {
  const connected = await connect(old);
  const { site } = connected;
  const heirs = current.filter((other) => shareServer(other, connected));
  const { entries } = await holdings(connected, scopeOf(old.owns, old.dialect, site.caseless));
  const left = entries.filter((entry) => !entry.passive && !heirs.some(({ scope }) => scope.has(entry)));
  if (left.length === 0) return [];
  const lines = linesOf(left, site).map(
    ({ to, on, privileges }) => `${to}: ${privileges.join(", ")} on ${objectText(on, old.dialect)}`,
  );
  const advice = "To revoke it, delete its lines and apply, and only then narrow owns.";
  return [
    {
      summary: "Access is released without being revoked",
      detail: `The earlier policy owned this, and it stays granted:${bulleted(lines)}\n${advice}`,
    },
  ];
}
