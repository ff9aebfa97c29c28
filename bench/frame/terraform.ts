/** The contenders that run under Terraform. */
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Environment } from "../../test/support/command.ts";
import { Workspace } from "../../test/support/terraform-workspace.ts";
import { type Contender, WORKS, type Work } from "./case.ts";
import type { Rig } from "./rig.ts";
import { timeProcess } from "./stopwatch.ts";

export interface Block {
  readonly type: string;
  readonly name: string;
  /** The arguments, as HCL. */
  readonly body: string;
  /** For the work "import". */
  readonly importId?: string;
  /** Its attributes in the state. If every block has them, a plan needs no slow apply first. */
  readonly state?: object;
}

export type Blocks = (phase: "applied" | "changed") => readonly Block[];

export interface Configuration {
  readonly blocks: Blocks;
  /** The inside of the provider block. */
  readonly provider?: string;
  readonly env?: Environment;
}

export interface Vendor extends Configuration {
  /** Such as "petoju/mysql". */
  readonly source: string;
  /** A filesystem mirror that holds it. Without one, the vendor is left out. */
  readonly mirror: string | undefined;
}

const COMMANDS: Partial<Record<Work, readonly string[]>> = {
  apply: ["apply", "-auto-approve"],
  plan: ["plan", "-detailed-exitcode"],
  import: ["apply", "-auto-approve"],
  change: ["apply", "-auto-approve"],
  destroy: ["destroy", "-auto-approve"],
};

const BUILT_IN = "terraform.io/builtin/terraform";

export function throughTerraform(rig: Rig, configuration: Configuration): Promise<Contender> {
  const source = "localhost/grantwise/grantwise";
  return contender(rig, "Grantwise", "grantwise", { ...configuration, source, mirror: rig.built.mirror });
}

export async function vendorProvider(rig: Rig, vendor: Vendor): Promise<Contender | undefined> {
  if (!vendor.mirror) return undefined;
  if (!existsSync(vendor.mirror))
    throw new Error(`The mirror of ${vendor.source} is missing: ${vendor.mirror}`);
  const source = `registry.terraform.io/${vendor.source}`;
  return contender(rig, vendor.source, "vendor", { ...vendor, source, mirror: resolve(vendor.mirror) });
}

/** As many blocks of `terraform_data`, which need no provider process and no server. */
export function terraformFloor(rig: Rig, blocks: Blocks): Promise<Contender> {
  const standIn = ({ type, name, body }: Block): Block => {
    const input = { value: body.replace(/[$%]\{/g, "{"), type: "string" };
    return {
      type: "terraform_data",
      name: `${type}_${name}`,
      body: `input = ${JSON.stringify(input.value)}`,
      state: { id: name, input, output: input, triggers_replace: null },
    };
  };
  const floor: Vendor = {
    source: BUILT_IN,
    mirror: undefined,
    blocks: (phase) => blocks(phase).map(standIn),
  };
  return contender(rig, "Terraform alone", "floor", floor);
}

async function contender(rig: Rig, name: string, kind: Contender["kind"], setup: Vendor): Promise<Contender> {
  const { mirror, env, source } = setup;
  const tf = await Workspace.create(await rig.folder(), { env, mirrors: mirror ? [mirror] : [] });
  const stateFile = join(tf.dir, "terraform.tfstate");
  const blocks = setup.blocks("applied");
  const canSeed = blocks.every(({ state }) => state);
  const canImport = blocks.every(({ importId }) => importId);
  let applied: string | undefined;

  async function appliedState(): Promise<string> {
    if (applied) return applied;
    await tf.setState(seededState(source, blocks));
    // Grantwise keeps private data beside the attributes, which a refresh fills in.
    if (kind === "grantwise") await tf.apply("-refresh-only");
    applied = await readFile(stateFile, "utf8");
    return applied;
  }

  return {
    name,
    kind,
    works: (Object.keys(COMMANDS) as Work[]).filter((work) => work !== "import" || canImport),
    needsApply: () => !applied && !canSeed,
    async prepare(work) {
      await tf.writeFile("main.tf", hcl(setup, work === "change" ? setup.blocks("changed") : blocks, work));
      if (WORKS[work].before === "empty" || work === "import") await rm(stateFile, { force: true });
      else await tf.setState(await appliedState());
    },
    async run(work, limitSeconds) {
      const running = await tf.start(...(COMMANDS[work] ?? []));
      const { stdout, ...timing } = await timeProcess(running, "providers", limitSeconds);
      if (timing.stopped) return timing;
      if (work === "apply") applied = await readFile(stateFile, "utf8");
      if (work === "import" && !stdout.includes(`${blocks.length} imported, 0 added`)) {
        throw new Error(`Not every block was imported:\n${stdout.slice(-500)}`);
      }
      return timing;
    },
  };
}

function hcl({ source, provider = "" }: Vendor, blocks: readonly Block[], work: Work): string {
  const local = source.split("/").at(-1);
  const header = `terraform {\n required_providers {\n ${local} = { source = "${source}" }\n }\n}
provider "${local}" {\n${provider}\n}`;
  const resources = blocks.map(
    ({ type, name, body }) => `resource "${type}" "${name}" {\nprovider = ${local}\n${body}\n}`,
  );
  const imports = (work === "import" ? blocks : []).map(
    ({ type, name, importId }) => `import {\nto = ${type}.${name}\nid = ${JSON.stringify(importId)}\n}`,
  );
  return `${[header, ...resources, ...imports].join("\n")}\n`;
}

function seededState(source: string, blocks: readonly Block[]): object {
  const resources = blocks.map(({ type, name, state }) => ({
    mode: "managed",
    type,
    name,
    provider: `provider["${source}"]`,
    instances: [{ schema_version: 0, attributes: state }],
  }));
  return { version: 4, terraform_version: "1.0.0", serial: 1, lineage: "benchmark", outputs: {}, resources };
}
