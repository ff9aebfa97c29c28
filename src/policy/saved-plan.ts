import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, relative, resolve } from "node:path";
import * as z from "zod";
import { Fault, messageOf } from "../engine/fault.ts";
import { readText } from "./file/source.ts";
import type { PlanReport } from "./report.ts";

const format = z.object({
  version: z.literal(1),
  /** Relative to the saved plan, so that both can move to another machine. */
  policy: z.string(),
  allowLockout: z.boolean(),
  targets: z
    .array(z.object({ name: z.string(), server: z.string().optional(), steps: z.array(z.string()) }))
    .min(1),
});

/** A plan is several times the size of its policy. This is nearly the longest text that Node can hold. */
const PLAN_SIZE = { mebibytes: 500, advice: "Plan and apply one --target at a time." };

export type SavedPlan = z.output<typeof format>;

/** It holds no connection: an apply reads the policy again, and plans again. */
export async function savePlan(
  file: string,
  plan: PlanReport,
  policy: string,
  allowLockout: boolean,
): Promise<void> {
  if (resolve(file) === resolve(policy) || (/\.ya?ml$/i.test(file) && existsSync(file)))
    throw new Fault(`${file} may be a policy`, "Save the plan under another name, such as plan.json.");
  // A target that only the base had is there for its warning, and cannot be applied.
  const targets = plan.targets.filter(({ server }) => server !== undefined);
  const saved: SavedPlan | PlanReport = {
    ...plan,
    targets,
    policy: relative(dirname(file), policy),
    allowLockout,
  };
  await writeFile(file, `${JSON.stringify(saved, null, 2)}\n`).catch((cause: unknown) => {
    throw new Fault(`Cannot save the plan as ${file}`, `${messageOf(cause)}.`, { cause });
  });
}

export async function readPlan(file: string): Promise<SavedPlan> {
  const text = await readText(file, PLAN_SIZE);
  try {
    const saved = format.parse(JSON.parse(text));
    return { ...saved, policy: relative(".", resolve(dirname(file), saved.policy)) };
  } catch (cause) {
    const advice = "Make one with this version's plan --out. To name a policy file, use -f.";
    throw new Fault(`${file} is not a saved plan of version 1`, advice, { cause });
  }
}
