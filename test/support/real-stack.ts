import { instancesOf } from "../../src/schema/complete.ts";
import { isBlock, type Schema } from "../../src/schema/schema.ts";
import { isList, isValues, type Value, type Values } from "../../src/schema/value.ts";
import { createProvider } from "../../src/terraform/provider.ts";
import { type Blocks, type Options, type Run, runOf, type Said, type Stack } from "./blocks.ts";
import { type Diagnostic, type Outcome, type Tool, type Workspace, workspace } from "./terraform.ts";

const { schema: providerSchema, resources } = createProvider();

function literal(value: Value): string {
  if (isList(value)) return `[${value.map(literal).join(", ")}]`;
  if (isValues(value))
    return `{ ${Object.entries(value)
      .map(([key, item]) => `${literal(key)} = ${literal(item)}`)
      .join(", ")} }`;
  return JSON.stringify(value).replace(/([$%])\{/g, "$1$1{");
}

function body(schema: Schema, values: Values): string {
  const lines = Object.entries(values).flatMap(([name, value]) => {
    const member = schema[name];
    if (!member || !isBlock(member)) return `${name} = ${literal(value)}`;
    return instancesOf(value).map((nested) => `${name} {\n${body(member.members, nested)}}`);
  });
  return lines.map((line) => `${line}\n`).join("");
}

export function hclOf(blocks: Blocks, provider: Values = {}): string {
  const address = (name: string): string => `${blocks[name]?.type}.${name}`;
  const rendered = Object.entries(blocks).map(([name, { type, values, dependsOn = [] }]) => {
    const meta = `provider = grantwise\ndepends_on = [${dependsOn.map(address).join(", ")}]\n`;
    return `resource "${type}" "${name}" {\n${meta}${body(resources[type]?.schema ?? {}, values)}}\n`;
  });
  return `provider "grantwise" {\n${body(providerSchema, provider)}}\n${rendered.join("")}`;
}

const nameIn = (address: string): string => address.slice(address.indexOf(".") + 1);

function said({ summary, detail, address, snippet }: Diagnostic): Said {
  return {
    summary,
    detail,
    block: address && nameIn(address),
    argument: /^\s*(\w+) [={]/.exec(snippet?.code ?? "")?.[1],
  };
}

function runFrom({ changes, errors, warnings }: Outcome): Run {
  const actions = Object.fromEntries(changes.map(({ address, action }) => [nameIn(address), action]));
  return runOf(actions, errors.map(said), warnings.map(said));
}

/** A stack under real Terraform or OpenTofu. */
export class RealStack implements Stack {
  readonly #tool: Tool;
  #options: Options;
  #workspace: Promise<Workspace>;

  constructor(options: Options, tool: Tool) {
    this.#tool = tool;
    this.#options = options;
    this.#workspace = workspace({ tool, env: options.env });
  }

  reconfigure(options: Options): void {
    this.#options = options;
    this.#workspace = this.#workspace.then(async (earlier) => {
      const next = await workspace({ tool: this.#tool, env: options.env });
      const state = await earlier.state();
      if (state.resources.length > 0) await next.setState(state);
      return next;
    });
  }

  async plan(blocks: Blocks): Promise<Run> {
    return runFrom(await (await this.#holding(blocks)).plan());
  }

  async tryApply(blocks: Blocks): Promise<Run> {
    return runFrom(await (await this.#holding(blocks)).tryApply());
  }

  async import(blocks: Blocks, name: string, id: string): Promise<Run> {
    const { code, output } = await (await this.#holding(blocks)).run(
      "import",
      `${blocks[name]?.type}.${name}`,
      id,
    );
    return runOf(
      {},
      code === 0 ? [] : [{ summary: "Import failed", detail: output.replace(/\s+/g, " ") }],
      [],
    );
  }

  async state(): Promise<Record<string, Values>> {
    const { resources: stored } = await (await this.#workspace).state();
    return Object.fromEntries(
      stored.flatMap(({ name, instances }) => instances.map(({ attributes }) => [name, attributes])),
    );
  }

  async #holding(blocks: Blocks): Promise<Workspace> {
    const tf = await this.#workspace;
    await tf.write(hclOf(blocks, this.#options.provider));
    return tf;
  }
}
