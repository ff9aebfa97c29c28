/**
 * A computed set, of blocks or of names, that is not configured is merely recorded: the state shows what the
 * server held, and declares none of it. Once an apply has configured one, leaving it out gives it up.
 */
import { instancesOf } from "../../schema/complete.ts";
import { type Attribute, type Block, isBlock, type Schema } from "../../schema/schema.ts";
import type { Values } from "../../schema/value.ts";
import type { Context } from "./context.ts";
import type { Memory } from "./memory.ts";

export function computedSets(schema: Schema): [string, Attribute | Block][] {
  return Object.entries(schema).filter(
    ([, member]) =>
      member.computed && (isBlock(member) ? member.nesting === "set" : member.type === "set(string)"),
  );
}

export function configuredSets(context: Context, config: Values): string[] | undefined {
  const names = computedSets(context.resource.schema)
    .filter(([name, member]) =>
      isBlock(member) ? instancesOf(config[name]).length > 0 : config[name] !== null,
    )
    .map(([name]) => name);
  return names.length > 0 ? names : undefined;
}

export function recordedSets(context: Context, config: Values, memory: Memory): string[] {
  const configured = [...(configuredSets(context, config) ?? []), ...(memory.configured ?? [])];
  return computedSets(context.resource.schema).flatMap(([name]) => (configured.includes(name) ? [] : name));
}

export function leavingOut(values: Values, names: readonly string[] = []): Values {
  return names.length === 0
    ? values
    : { ...values, ...Object.fromEntries(names.map((name) => [name, null])) };
}
