/** What a case is made of. Every file directly in bench/ that exports `cases` is picked up. */
import type { Rig } from "./rig.ts";

/** "empty" holds none of the case's grants, and "changed" differs from "applied" by one line. */
export type Phase = "empty" | "applied" | "changed";

/** In the order of running, each with what the server holds before and after it. */
export const WORKS = {
  apply: { title: "first apply", before: "empty", after: "applied" },
  plan: { title: "empty plan", before: "applied", after: "applied" },
  import: { title: "import", before: "applied", after: "applied" },
  "who-can": { title: "who-can", before: "applied", after: "applied" },
  help: { title: "--help", before: "applied", after: "applied" },
  change: { title: "one-line change", before: "applied", after: "changed" },
  destroy: { title: "destroy", before: "applied", after: "empty" },
} as const satisfies Record<string, { title: string; before: Phase; after: Phase }>;

export type Work = keyof typeof WORKS;
export const WORK_NAMES = Object.keys(WORKS) as Work[];

export interface Point {
  readonly size: number;
  /** The round trip that is added. */
  readonly delayMs: number;
  /** By custom "principals", "objects" or "crowded". */
  readonly shape: string;
}

/** A row of the headline, at the case's first shape unless it names another. */
export interface Target extends Omit<Point, "shape"> {
  readonly work: Work;
  readonly shape?: string;
  /** The baseline's time over ours, at least. */
  readonly speedup?: number;
  /** Our peak memory, at most. */
  readonly peakMiB?: number;
  /** Our peak memory over the baseline's, at most. */
  readonly memoryShare?: number;
  /** Our requests, at most. */
  readonly requests?: number;
  /** Our time and memory over those at a tenth of the size, at most. */
  readonly growth?: number;
}

export interface Case {
  /** Unique, and shown in tables: "MySQL, Terraform". */
  readonly name: string;
  readonly platform: string;
  readonly door: "terraform" | "cli";
  /** What a size counts, in the plural. */
  readonly unit: string;
  readonly works: readonly Work[];
  readonly sizes: readonly number[];
  readonly delays: readonly number[];
  readonly shapes: readonly string[];
  readonly targets: readonly Target[];
  /** Starts a server that is in the phase "empty". Whatever is handed to `rig.defer` is stopped afterwards. */
  open(point: Point, rig: Rig): Promise<Stage>;
}

/** One server, on which the contenders take turns. */
export interface Stage {
  /** Grantwise first. The first vendor or replay is the baseline. `undefined` stands for one that is left out. */
  readonly contenders: readonly (Contender | undefined)[];
  /** Brings the server to "empty", from any state. */
  clear(): Promise<unknown>;
  /** Brings it from "empty" to "applied" directly. Without this, Grantwise's apply does it. */
  seed?(): Promise<unknown>;
  /** Asks the server what it holds, as lines in any order. */
  held(): Promise<readonly string[]>;
  expected(phase: Phase): readonly string[];
  /** The requests or round trips so far, where they are counted. */
  requests?(): number | Promise<number>;
}

/** A server before its contenders are chosen, so that both doors can use it. */
export interface Opened {
  readonly stage: Omit<Stage, "contenders">;
  /** The variables that point a contender at it. */
  readonly env: Readonly<Record<string, string>>;
}

export interface Timing {
  readonly seconds: number;
  /** Of the provider or the CLI. */
  readonly peakMiB?: number;
  /** It was stopped at the time limit, so `seconds` is a lower bound. */
  readonly stopped?: boolean;
}

export interface Contender {
  readonly name: string;
  /** A floor never touches the server. A replay is a vendor's request sequence, not its program. */
  readonly kind: "grantwise" | "vendor" | "replay" | "floor";
  readonly works: readonly Work[];
  /** True while it lacks a state that only its own apply can give it. */
  needsApply?(): boolean;
  /** Whatever comes before a run, and is neither timed nor counted. */
  prepare?(work: Work): Promise<void>;
  /** Throws if the work failed. */
  run(work: Work, limitSeconds: number): Promise<Timing>;
}
