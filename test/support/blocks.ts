import type { Values } from "../../src/schema/value.ts";

/** A resource block. Nested blocks are lists of objects, or one object where only one may be given. */
export interface Block {
  readonly type: string;
  readonly values: Values;
  /** Other blocks' names. */
  readonly dependsOn?: readonly string[];
}

/** A configuration, by the blocks' names. */
export type Blocks = Readonly<Record<string, Block>>;

export interface Said {
  readonly summary: string;
  readonly detail: string;
  /** The block and the argument that it points at. */
  readonly block?: string;
  readonly argument?: string;
}

export interface Run {
  /** `create`, `update`, `replace` or `delete`, by the block's name. */
  readonly changes: Readonly<Record<string, string>>;
  readonly errors: readonly Said[];
  readonly warnings: readonly Said[];
  /** Every error and warning, as one text. */
  readonly output: string;
}

export interface Options {
  /** The provider block, such as `{ mysql: { endpoint } }`. */
  readonly provider?: Values;
  readonly env?: Readonly<Record<string, string>>;
}

/** A state, and the commands that work on it. Nothing here throws for an error that Terraform would print. */
export interface Stack {
  /** Replaces the provider block and the environment, as when another identity takes over. */
  reconfigure(options: Options): void;
  plan(blocks: Blocks): Promise<Run>;
  tryApply(blocks: Blocks): Promise<Run>;
  import(blocks: Blocks, name: string, id: string): Promise<Run>;
  /** Each block's attributes, by its name. */
  state(): Promise<Record<string, Values>>;
}

export function runOf(changes: Run["changes"], errors: readonly Said[], warnings: readonly Said[]): Run {
  const output = [...errors, ...warnings].map(({ summary, detail }) => `${summary}: ${detail}`).join("\n");
  return { changes, errors, warnings, output };
}
