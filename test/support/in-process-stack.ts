import pLimit from "p-limit";
import { vi } from "vitest";
import { mapBlock, mapMembers } from "../../src/schema/complete.ts";
import { isBlock, type Schema } from "../../src/schema/schema.ts";
import { isKnown, isValues, UNKNOWN, type Value, type Values } from "../../src/schema/value.ts";
import { sameValues } from "../../src/terraform/lifecycle/proposal.ts";
import type {
  PlanReply,
  ProviderService,
  Reply,
  ResourceService,
} from "../../src/terraform/protocol/service.ts";
import { createProvider } from "../../src/terraform/provider.ts";
import { type Block, type Blocks, type Options, type Run, runOf, type Said, type Stack } from "./blocks.ts";

const NOTHING = new Uint8Array();

interface Instance {
  readonly type: string;
  readonly state: Values;
  readonly private: Uint8Array;
  readonly dependsOn: readonly string[];
}

interface Change {
  readonly action: string;
  readonly planned: Values | null;
  readonly private: Uint8Array;
}

/** Every member present, as on the wire. */
function onWire(schema: Schema, values: Values): Values {
  const unknown = Object.keys(values).find((name) => !(name in schema));
  if (unknown) throw new Error(`Unsupported argument ${unknown}`);
  return mapMembers(schema, (member, name) =>
    isBlock(member)
      ? mapBlock(member, values[name] ?? null, (nested) => onWire(member.members, nested))
      : (values[name] ?? null),
  );
}

/** Terraform's rule for what an apply, or a second plan, may make of a plan. */
function agrees(planned: Value, actual: Value | undefined): boolean {
  if (planned === UNKNOWN) return true;
  if (typeof planned !== "object" || planned === null) return planned === actual;
  if (typeof actual !== "object" || actual === null) return false;
  const actuals = new Map(Object.entries(actual));
  const entries = Object.entries(planned);
  return entries.length === actuals.size && entries.every(([key, value]) => agrees(value, actuals.get(key)));
}

/** One provider process. */
class Process {
  readonly errors: Said[] = [];
  readonly warnings: Said[] = [];
  readonly provider: ProviderService = createProvider();
  readonly #slots = pLimit(10);
  #stopped = false;

  constructor({ provider = {} }: Options) {
    const config = onWire(this.provider.schema, provider);
    if (this.note(undefined, this.provider.validate(config)))
      this.note(undefined, this.provider.configure(config));
  }

  service(type: string): ResourceService {
    const service = this.provider.resources[type];
    if (!service) throw new Error(`No resource type ${type}`);
    return service;
  }

  stop(): void {
    this.#stopped = true;
    this.errors.push({ summary: "Execution halted", detail: "" });
    this.provider.stop();
  }

  note(block: string | undefined, { diagnostics }: Reply): boolean {
    for (const { severity, summary, detail, at } of diagnostics) {
      const said = { summary, detail, block, argument: at && String(at[0]) };
      (severity === "error" ? this.errors : this.warnings).push(said);
    }
    return diagnostics.every(({ severity }) => severity !== "error");
  }

  /** Runs each node once those that it waits for have succeeded, ten at a time. */
  async walk(nodes: Map<string, { after: readonly string[]; run(): Promise<boolean> }>): Promise<void> {
    const started = new Map<string, Promise<boolean>>();
    const start = (key: string): Promise<boolean> => {
      const node = nodes.get(key);
      if (!node) return Promise.resolve(true);
      const done =
        started.get(key) ??
        Promise.all(node.after.map(start)).then(
          (results) => results.every(Boolean) && this.#slots(() => !this.#stopped && node.run()),
        );
      started.set(key, done);
      return done;
    };
    await Promise.all([...nodes.keys()].map(start)).finally(() => this.provider.close());
  }
}

/**
 * Calls the provider as Terraform does, with no process and no wire: a fresh provider for the plan and for
 * the apply, a second plan of what is created or updated, and two plans of a replacement.
 */
export class InProcessStack implements Stack {
  readonly #instances = new Map<string, Instance>();
  #options: Options;
  #latest: Process | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  reconfigure(options: Options): void {
    this.#options = options;
  }

  /** Ctrl-C: the provider is told to stop, and no further block is begun. */
  interrupt(): void {
    this.#latest?.stop();
  }

  /** Another stack with the state as it is now, which is all that a killed Terraform leaves. */
  copy(): InProcessStack {
    const copy = new InProcessStack(this.#options);
    for (const [name, instance] of this.#instances) copy.#instances.set(name, instance);
    return copy;
  }

  async plan(blocks: Blocks): Promise<Run> {
    return (await this.#plan(blocks)).run;
  }

  async tryApply(blocks: Blocks): Promise<Run> {
    const { run, changes, refreshed } = await this.#plan(blocks);
    if (run.errors.length > 0) return run;
    this.#instances.clear();
    for (const [name, instance] of refreshed) this.#instances.set(name, instance);

    const process = this.#start();
    const nodes = new Map();
    for (const [name, change] of changes) {
      const block = blocks[name];
      if (change.action === "delete" || change.action === "replace") {
        const dependents = [...refreshed].filter(([, { dependsOn }]) => dependsOn.includes(name));
        const after = dependents.map(([dependent]) => `destroy ${dependent}`);
        nodes.set(`destroy ${name}`, { after, run: () => this.#destroy(process, name, change) });
      }
      if (!block) continue;
      const after = [`destroy ${name}`, ...(block.dependsOn ?? [])];
      nodes.set(name, { after, run: () => this.#write(process, name, block, change) });
    }
    await process.walk(nodes);
    return runOf(run.changes, process.errors, [...run.warnings, ...process.warnings]);
  }

  async import(blocks: Blocks, name: string, id: string): Promise<Run> {
    const process = this.#start();
    const { type = "" } = blocks[name] ?? {};
    const reply = await process.service(type).import(id);
    if (process.note(name, reply) && reply.state) {
      this.#instances.set(name, { type, state: reply.state, private: reply.private, dependsOn: [] });
    }
    await process.provider.close();
    return runOf({}, process.errors, process.warnings);
  }

  async state(): Promise<Record<string, Values>> {
    return Object.fromEntries([...this.#instances].map(([name, { state }]) => [name, state]));
  }

  #start(): Process {
    for (const [name, value] of Object.entries(this.#options.env ?? {})) vi.stubEnv(name, value);
    this.#latest = new Process(this.#options);
    return this.#latest;
  }

  async #plan(blocks: Blocks) {
    const process = this.#start();
    const refreshed = new Map<string, Instance>();
    const changes = new Map<string, Change>();
    const planOne = async (name: string): Promise<boolean> => {
      const block = blocks[name];
      const stored = this.#instances.get(name);
      const service = process.service(block?.type ?? stored?.type ?? "");
      const config = block ? onWire(service.schema, block.values) : null;
      if (config && !process.note(name, service.validate(config))) return false;
      let destroy: PlanReply | undefined;
      if (stored) {
        const { state } = service.upgrade(JSON.parse(JSON.stringify(stored.state)), 0);
        // Terraform plans the destroy of a removed block first, and refreshes it afterwards.
        if (!config) destroy = await service.plan({ prior: state, config, private: stored.private });
        if (destroy && !process.note(name, destroy)) return false;
        const reply = await service.read({ state: state ?? {}, private: stored.private });
        if (!process.note(name, reply)) return false;
        if (reply.state) refreshed.set(name, { ...stored, state: reply.state, private: reply.private });
      }
      const { state: prior = null, private: memory = NOTHING } = refreshed.get(name) ?? {};
      if (destroy && prior) changes.set(name, { action: "delete", planned: null, private: destroy.private });
      if (destroy) return true;
      let reply = await service.plan({ prior, config, private: memory });
      if (!process.note(name, reply)) return false;
      const replaces = reply.replacedBy.length > 0;
      if (replaces) reply = await service.plan({ prior: null, config, private: reply.private });
      if (replaces && !process.note(name, reply)) return false;
      if (!replaces && prior && reply.state && sameValues(service.schema, prior, reply.state)) return true;
      const action = replaces ? "replace" : prior ? "update" : "create";
      changes.set(name, { action, planned: reply.state, private: reply.private });
      return true;
    };
    const orphansFirst = [
      ...[...this.#instances.keys()].filter((name) => !blocks[name]),
      ...Object.keys(blocks),
    ];
    const nodes = orphansFirst.map(
      (name) => [name, { after: blocks[name]?.dependsOn ?? [], run: () => planOne(name) }] as const,
    );
    await process.walk(new Map(process.errors.length > 0 ? [] : nodes));
    const actions = Object.fromEntries([...changes].map(([name, { action }]) => [name, action]));
    return { run: runOf(actions, process.errors, process.warnings), changes, refreshed };
  }

  async #destroy(process: Process, name: string, change: Change): Promise<boolean> {
    const { type = "", state = null } = this.#instances.get(name) ?? {};
    const reply = await process
      .service(type)
      .apply({ prior: state, planned: null, config: null, private: change.private });
    if (!reply.state) this.#instances.delete(name);
    return process.note(name, reply);
  }

  async #write(
    process: Process,
    name: string,
    { type, values, dependsOn = [] }: Block,
    change: Change,
  ): Promise<boolean> {
    const service = process.service(type);
    const config = onWire(service.schema, values);
    const { state: prior = null, private: memory = NOTHING } = this.#instances.get(name) ?? {};
    const again = await service.plan({ prior, config, private: memory });
    if (!process.note(name, again)) return false;
    if (again.replacedBy.length > 0 || !agrees(change.planned, again.state)) {
      throw new Error(`Provider produced inconsistent final plan for ${name}`);
    }
    if (prior && again.state && sameValues(service.schema, prior, again.state)) return true;

    const reply = await service.apply({ prior, planned: again.state, config, private: again.private });
    if (isValues(reply.state))
      this.#instances.set(name, { type, state: reply.state, private: reply.private, dependsOn });
    if (!process.note(name, reply)) return false;
    if (isKnown(reply.state) && agrees(again.state, reply.state)) return true;
    throw new Error(`Provider produced inconsistent result after apply for ${name}`);
  }
}
