import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type CommandOptions,
  type Environment,
  type Finished,
  hermeticEnvironment,
  launch,
  type Running,
  succeed,
} from "./command.ts";
import { program } from "./programs.ts";
import { type Outcome, outcomeOf } from "./terraform-events.ts";

export const TOOLS = ["terraform", "opentofu"] as const;
export type Tool = (typeof TOOLS)[number];

export interface WorkspaceOptions {
  readonly tool?: Tool;
  readonly env?: Environment;
  /** Folders laid out as filesystem mirrors. Providers come from these alone. */
  readonly mirrors?: readonly string[];
}

export interface State {
  readonly serial: number;
  readonly outputs: Readonly<Record<string, { readonly value: unknown }>>;
  readonly resources: readonly {
    readonly module?: string;
    readonly type: string;
    readonly name: string;
    readonly provider: string;
    readonly instances: readonly {
      readonly index_key?: string | number;
      readonly status?: "tainted";
      readonly attributes: Readonly<Record<string, unknown>>;
    }[];
  }[];
}

const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));
const STATE_FILE = "terraform.tfstate";
const LEFT_BY_TERRAFORM = /^\.terraform|\.tfstate/;

/** Goes after the text, so that line numbers in diagnostics are those of the text. */
const REQUIRED_PROVIDERS = `
terraform {
  required_providers {
    grantwise = { source = "localhost/grantwise/grantwise" }
  }
}
`;

/** The parts of a configuration or state that `init` acts on. */
const REQUIREMENT = /\b(?:source|version)\s*=\s*".*?"|\b(?:module|backend)\s+".*?"|provider\[.*?\]/g;

/** A Terraform working folder, cut off from the caller's configuration, credentials and network. */
export class Workspace {
  readonly dir: string;
  /** The environment of every command. A change holds from the next command on. */
  readonly env: Record<string, string | undefined>;
  readonly #executable: string;
  #initialisedFor: Set<string> | undefined;

  private constructor(executable: string, dir: string, env: Environment) {
    this.#executable = executable;
    this.dir = dir;
    this.env = { ...env };
  }

  /** Sets up inside `folder`, which the caller removes. */
  static async create(folder: string, options: WorkspaceOptions): Promise<Workspace> {
    const { path } = await program(options.tool ?? "terraform");
    const [dir, home] = [join(folder, "work"), join(folder, "home")];
    await Promise.all([dir, home].map((made) => mkdir(made, { recursive: true })));
    const config = join(home, "cli.tfrc");
    const mirrors = (options.mirrors ?? []).map(
      (mirror) => `  filesystem_mirror { path = ${JSON.stringify(mirror)} }\n`,
    );
    await writeFile(config, `provider_installation {\n${mirrors.join("")}}\n`);
    const own = {
      TF_CLI_CONFIG_FILE: config,
      TF_IN_AUTOMATION: "1",
      TF_INPUT: "0",
      TF_CLI_ARGS: "-no-color",
    };
    return new Workspace(path, dir, hermeticEnvironment(home, { ...own, ...options.env }));
  }

  /** Replaces main.tf, adding `required_providers` unless the text has its own. */
  write(hcl: string): Promise<void> {
    return this.writeFile("main.tf", hcl.includes("required_providers") ? hcl : hcl + REQUIRED_PROVIDERS);
  }

  /** Writes any file, exactly as given. */
  async writeFile(name: string, text: string): Promise<void> {
    await mkdir(dirname(join(this.dir, name)), { recursive: true });
    await writeFile(join(this.dir, name), text);
  }

  /** Copies in a folder of examples/, such as "mysql-roles". */
  async copyExample(name: string): Promise<void> {
    const filter = (path: string): boolean => !LEFT_BY_TERRAFORM.test(basename(path));
    await cp(join(EXAMPLES, name), this.dir, { recursive: true, filter });
  }

  /** Runs any command, with its plain output. */
  async run(...args: string[]): Promise<Finished> {
    return (await this.#launch(args, { detached: false })).finished;
  }

  /** Starts a command in a process group of its own: `process.kill(-child.pid, "SIGINT")` is Ctrl-C. */
  start(...args: string[]): Promise<Running> {
    return this.#launch(args, { detached: true });
  }

  async plan(...args: string[]): Promise<Outcome> {
    return outcomeOf(await this.run("plan", "-json", "-detailed-exitcode", ...args));
  }

  async tryApply(...args: string[]): Promise<Outcome> {
    return outcomeOf(await this.run("apply", "-json", "-auto-approve", ...args));
  }

  /** Like `tryApply`, but throws with the output on failure. */
  async apply(...args: string[]): Promise<Outcome> {
    return successful("apply", await this.tryApply(...args));
  }

  tryDestroy(...args: string[]): Promise<Outcome> {
    return this.tryApply("-destroy", ...args);
  }

  async destroy(...args: string[]): Promise<Outcome> {
    return successful("destroy", await this.tryDestroy(...args));
  }

  /** Throws with the output on failure. */
  async import(address: string, id: string): Promise<Finished> {
    return successful("import", await this.run("import", address, id));
  }

  /** The state file, which has no resources if Terraform has not written one. */
  async state(): Promise<State> {
    const path = join(this.dir, STATE_FILE);
    const text = existsSync(path) ? await readFile(path, "utf8") : "";
    return text ? JSON.parse(text) : { serial: 0, outputs: {}, resources: [] };
  }

  setState(state: object | string): Promise<void> {
    return this.writeFile(STATE_FILE, typeof state === "string" ? state : JSON.stringify(state));
  }

  async #launch(args: readonly string[], options: CommandOptions): Promise<Running> {
    if (args[0] !== "init") await this.#initialise();
    return launch(this.#executable, args, { cwd: this.dir, env: this.env, ...options });
  }

  /** Runs `init` at first, and again only when the files ask for something new. */
  async #initialise(): Promise<void> {
    const wanted = await this.#requirements();
    const known = this.#initialisedFor;
    if (known && wanted.every((requirement) => known.has(requirement))) return;
    await succeed(this.#executable, ["init", "-upgrade"], { cwd: this.dir, env: this.env });
    this.#initialisedFor = new Set(wanted);
  }

  async #requirements(): Promise<string[]> {
    const files = (await readdir(this.dir, { recursive: true })).filter(
      (file) => !file.startsWith(".terraform") && /\.tf(state)?$/.test(file),
    );
    const texts = await Promise.all(files.map((file) => readFile(join(this.dir, file), "utf8")));
    // A provider is the same requirement whether the configuration or the state names it.
    const bare = (found: string): string => /"(.*?)\\?"/.exec(found)?.[1] ?? found;
    return texts.flatMap((text) => text.match(REQUIREMENT) ?? []).map(bare);
  }
}

function successful<Result extends Pick<Finished, "code" | "output">>(
  command: string,
  result: Result,
): Result {
  if (result.code !== 0) throw new Error(`${command} exited with ${result.code}:\n${result.output}`);
  return result;
}
