/** The contenders that are one Node process. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Environment, hermeticEnvironment, launch } from "../../test/support/command.ts";
import { type Contender, type Phase, WORKS, type Work } from "./case.ts";
import type { Rig } from "./rig.ts";
import { timeProcess } from "./stopwatch.ts";

/** An object as `who-can` takes it: its kind, a colon, and its name. */
type Named = `${string}:${string}`;

export interface Line {
  readonly to: string;
  readonly on: Named;
  readonly privileges: readonly string[];
}

/** A policy of one target. */
export interface Policy {
  readonly platform: string;
  readonly owns: { readonly principals?: string; readonly objects?: Named };
  lines(phase: Phase): readonly Line[];
  readonly env: Environment;
}

interface Command {
  readonly args: readonly string[];
  /** What the output must hold, for a command whose result the server cannot show. */
  readonly prints?: string;
}

export const CLI_WORKS = ["apply", "plan", "import", "who-can", "change", "destroy"] as const;

const APPLY = ["apply", "--auto-approve"];

function selector(object: Named): string {
  const [kind, ...name] = object.split(":");
  return `{ ${kind}: "${name.join(":")}" }`;
}

function yaml({ platform, owns: { principals, objects }, lines }: Policy, phase: Phase): string {
  const owns = [principals && `principals: ["${principals}"]`, objects && `objects: [${selector(objects)}]`];
  const grants = lines(phase).map(
    ({ to, on, privileges }) =>
      `\n      - { to: "${to}", on: ${selector(on)}, privileges: [${privileges.join(", ")}] }`,
  );
  return `version: 1
targets:
  bench:
    platform: ${platform}
    owns: { ${owns.filter(Boolean).join(", ")} }
    grants:${grants.join("") || " []"}
`;
}

export function throughCli(rig: Rig, policy: Policy): Promise<Contender> {
  const { platform, owns, lines, env } = policy;
  const [first] = lines("applied");
  if (!first) throw new Error("A case grants something.");
  const { to, on } = first;
  const selection = Object.entries(owns).flatMap(([part, pattern]) => [`--${part}`, pattern]);
  const commands: Record<Work, Command> = {
    apply: { args: APPLY },
    plan: { args: ["plan", "--detailed-exitcode"] },
    import: { args: ["import", "--platform", platform, ...selection], prints: to },
    "who-can": { args: ["who-can", on], prints: to },
    help: { args: ["--help"], prints: "Usage" },
    change: { args: APPLY },
    destroy: { args: [...APPLY, "--max-revokes", "1000000"] },
  };
  return nodeProgram(
    rig,
    { name: "Grantwise", kind: "grantwise" },
    [rig.built.cli],
    commands,
    env,
    (folder, work) => writeFile(join(folder, "grantwise.yaml"), yaml(policy, WORKS[work].after)),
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
      const { args = [], prints = "" } = commands[work] ?? {};
      const options = { cwd, env: hermeticEnvironment(cwd, env), detached: true };
      const running = launch(process.execPath, [...program, ...args], options);
      const { stdout, ...timing } = await timeProcess(running, "itself", limitSeconds);
      if (timing.stopped || stdout.includes(prints)) return timing;
      throw new Error(`The output of ${args.join(" ")} lacks "${prints}".`);
    },
  };
}
