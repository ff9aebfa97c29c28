import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { basename } from "node:path";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Finished {
  /** The exit code, or null after a signal. */
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams, in the order of arrival. */
  readonly output: string;
}

export interface Running<Result = Finished> {
  readonly child: ChildProcess;
  readonly finished: Promise<Result>;
}

export interface CommandOptions extends Omit<SpawnOptions, "stdio"> {
  /** The whole of standard input. */
  readonly input?: string;
}

export function launch(path: string, args: readonly string[], options: CommandOptions = {}): Running {
  const child = spawn(path, args, options);
  const text = { stdout: "", stderr: "", output: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.setEncoding("utf8").on("data", (chunk: string) => {
      text[stream] += chunk;
      text.output += chunk;
    });
  }
  // A command may exit without reading its input.
  child.stdin?.on("error", () => {}).end(options.input);
  const finished = new Promise<Finished>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ code, ...text }));
  });
  return { child, finished };
}

/** Runs a command that has to succeed, and otherwise throws with all that it printed. */
export async function succeed(
  path: string,
  args: readonly string[],
  options?: CommandOptions,
): Promise<Finished> {
  const result = await launch(path, args, options).finished;
  if (result.code !== 0) {
    throw new Error(`${basename(path)} ${args.join(" ")} exited with ${result.code}:\n${result.output}`);
  }
  return result;
}

/** Only what a program needs to run. The caller's credentials, proxies and CA files stay out. */
export function hermeticEnvironment(home: string, given: Environment = {}): Environment {
  return {
    // The provider is a script that finds `node` on PATH.
    PATH: process.env.PATH,
    TMPDIR: process.env.TMPDIR,
    HOME: home,
    CHECKPOINT_DISABLE: "1",
    AWS_EC2_METADATA_DISABLED: "true",
    ...given,
  };
}
