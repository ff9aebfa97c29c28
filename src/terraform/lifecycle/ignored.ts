import { isBlock, type Schema } from "../../schema/schema.ts";
import type { Values } from "../../schema/value.ts";
import type { Memory } from "./memory.ts";
import { sameValue } from "./proposal.ts";
import { computedSets } from "./recorded.ts";

export interface Configured {
  readonly config: Values | null;
  readonly memory: Memory;
}

/**
 * Under `ignore_changes`, Terraform passes the state's value off as the configuration, and a set that was merely
 * recorded would come to be declared. But it validates each block as it is written, just before it plans it.
 */
export class IgnoredSets {
  readonly #schema: Schema;
  readonly #sets: ReturnType<typeof computedSets>;
  /** By the arguments that identify a block. */
  readonly #blocks = new Map<string, { readonly written: Values; ignored: readonly string[] }>();

  constructor(schema: Schema) {
    this.#schema = schema;
    this.#sets = computedSets(schema);
  }

  noteWritten(config: Values): void {
    if (this.#sets.length > 0) this.#blocks.set(this.#keyOf(config), { written: config, ignored: [] });
  }

  notePlanned(prior: Values | null, config: Values | null): void {
    const block = config && this.#blocks.get(this.#keyOf(config));
    if (!block || !prior) return;
    block.ignored = this.#sets.flatMap(([name, member]) => {
      const isIn = (values: Values): boolean => sameValue(member, values[name] ?? null, config[name] ?? null);
      return isIn(prior) && !isIn(block.written) ? name : [];
    });
  }

  /** A block as if its ignored sets had never been configured. */
  without({ config, memory }: Configured): Configured {
    const { ignored = [] } = (config && this.#blocks.get(this.#keyOf(config))) ?? {};
    if (!config || ignored.length === 0) return { config, memory };
    const unset = this.#sets
      .filter(([name]) => ignored.includes(name))
      .map(([name, member]) => [name, isBlock(member) ? [] : null]);
    return {
      config: { ...config, ...Object.fromEntries(unset) },
      memory: { ...memory, configured: memory.configured?.filter((name) => !ignored.includes(name)) },
    };
  }

  #keyOf(config: Values): string {
    return JSON.stringify(
      Object.entries(this.#schema).flatMap(([name, { identifies }]) => (identifies ? [config[name]] : [])),
    );
  }
}
