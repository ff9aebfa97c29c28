import type { Values } from "../../schema/value.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Memory } from "./memory.ts";
import type { Stored } from "./refresh.ts";

/** A block that is configured, and is being planned. */
export interface Request {
  readonly config: Values;
  readonly memory: Memory;
  /** What its siblings know it by. */
  readonly token: string;
  readonly diagnostics: Diagnostics;
}

export interface Planned extends Stored {
  readonly replacedBy?: readonly string[];
  /** A create of what a state still holds. That may be a tainted object, whose destroy is never planned. */
  readonly supersedes?: Values;
}
