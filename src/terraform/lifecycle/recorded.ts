/**
 * A computed set of blocks that is not configured is merely recorded: the state shows what the server held,
 * and declares none of it. Once an apply has configured one, leaving it out means that there are to be none.
 */
import { instancesOf } from "../../schema/complete.ts";
import { isBlock } from "../../schema/schema.ts";
import type { Values } from "../../schema/value.ts";
import type { Context } from "./context.ts";
import type { Memory } from "./memory.ts";

function computedBlocks({ resource }: Context): string[] {
  return Object.entries(resource.schema)
    .filter(([, member]) => isBlock(member) && member.computed && member.nesting === "set")
    .map(([name]) => name);
}

export function configuredBlocks(context: Context, config: Values): string[] | undefined {
  const names = computedBlocks(context).filter((name) => instancesOf(config[name]).length > 0);
  return names.length > 0 ? names : undefined;
}

export function withoutBlocks(values: Values, names: readonly string[] = []): Values {
  return names.length === 0 ? values : { ...values, ...Object.fromEntries(names.map((name) => [name, []])) };
}

export function recordedBlocks(context: Context, config: Values, memory: Memory): string[] {
  const configured = [...(configuredBlocks(context, config) ?? []), ...(memory.configured ?? [])];
  return computedBlocks(context).filter((name) => !configured.includes(name));
}
