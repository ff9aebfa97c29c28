import type { Platform } from "../engine/platform.ts";
import type { Schema, ValuesOf } from "../schema/schema.ts";

/** How a front door reaches a platform. It is light: the platform's code and libraries load in `open`. */
export interface PlatformEntry<D, X, S extends Schema = Schema> {
  /** The connection's name in a configuration. Platforms that share one are given the same settings object. */
  readonly connection: string;
  readonly description: string;
  readonly settings: S;
  /** Connects to nothing yet. Aborting `signal` ends the platform's waits. Send each request through `awaitAnswer`. */
  open(settings: ValuesOf<S>, signal: AbortSignal): Promise<Platform<D, X>>;
}
