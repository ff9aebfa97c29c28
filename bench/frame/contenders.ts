/** The contenders that need no Terraform. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, hermeticEnvironment, launch } from "../../test/support/command.ts";
import type { Contender, Phase, Work } from "./case.ts";
import type { Rig } from "./rig.ts";
import { timeProcess } from "./stopwatch.ts";

export interface Command {
  readonly args: readonly string[];
  /** Texts that the output must hold, for a command whose result the server cannot show. */
  readonly prints?: readonly string[];
}

export interface Cli {
  /** The text of grantwise.yaml. */
  policy(phase: Phase): string;
  readonly env?: Environment;
  /** Adds works, such as "import" and "who-can", or replaces a usual command. */
  readonly commands?: Partial<Record<Work, Command>>;
}

const APPLY = ["apply", "--auto-approve"];

export function throughCli(rig: Rig, { policy, env, commands }: Cli): Promise<Contender> {
  const all: Partial<Record<Work, Command>> = {
    apply: { args: APPLY },
    plan: { args: ["plan", "--detailed-exitcode"] },
    help: { args: ["--help"], prints: ["Usage"] },
    change: { args: APPLY },
    destroy: { args: [...APPLY, "--max-revokes", "1000000"] },
    ...commands,
  };
  const phases: Partial<Record<Work, Phase>> = { change: "changed", destroy: "empty" };
  return nodeProgram(
    rig,
    { name: "Grantwise", kind: "grantwise" },
    [rig.built.cli],
    all,
    env,
    (folder, work) => writeFile(join(folder, "grantwise.yaml"), policy(phases[work] ?? "applied")),
  );
}

/** The baseline of the work "help". */
export function bareNode(rig: Rig): Promise<Contender> {
  return nodeProgram(rig, { name: "bare Node", kind: "vendor" }, ["-e", "0"], { help: { args: [] } });
}

async function nodeProgram(
  rig: Rig,
  identity: Pick<Contender, "name" | "kind">,
  program: readonly string[],
  commands: Partial<Record<Work, Command>>,
  env?: Environment,
  prepare?: (folder: string, work: Work) => Promise<void>,
): Promise<Contender> {
  const cwd = await rig.folder();
  return {
    ...identity,
    works: Object.keys(commands) as Work[],
    prepare: async (work) => prepare?.(cwd, work),
    async run(work, limitSeconds) {
      const { args = [], prints = [] } = commands[work] ?? {};
      const options = { cwd, env: hermeticEnvironment(cwd, env), detached: true };
      const running = launch(process.execPath, [...program, ...args], options);
      const { stdout, ...timing } = await timeProcess(running, "itself", limitSeconds);
      const missing = prints.find((text) => !stdout.includes(text));
      if (missing && !timing.stopped) throw new Error(`The output of ${args.join(" ")} lacks "${missing}".`);
      return timing;
    },
  };
}

/** Sends the requests that a vendor's program would, with none of its start-up and none of Terraform's work. */
export function replay(name: string, sequences: Partial<Record<Work, () => Promise<unknown>>>): Contender {
  return {
    name: `${name} (replayed requests)`,
    kind: "replay",
    works: Object.keys(sequences) as Work[],
    async run(work) {
      const start = performance.now();
      await sequences[work]?.();
      return { seconds: (performance.now() - start) / 1000 };
    },
  };
}
