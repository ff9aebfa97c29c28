import { type Contender, type Phase, type Stage, type Timing, WORKS, type Work } from "./case.ts";

export interface Pace {
  readonly runs: number;
  /** A contender whose run takes longer than this runs once. */
  readonly onceAfterSeconds: number;
  /** When a timed run is stopped. */
  readonly limitSeconds: number;
}

interface Sample extends Timing {
  readonly requests?: number;
}

/** One contender's medians, or why it has none. */
export interface Figures extends Partial<Sample>, Pick<Contender, "name" | "kind"> {
  readonly runs: number;
  readonly failure?: string;
}

const SETUP_LIMIT_SECONDS = 3600;

export function median(values: readonly (number | undefined)[]): number | undefined {
  const sorted = values.filter((value) => value !== undefined).sort((a, b) => a - b);
  const [low, high] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

/** Gives the contenders their turns on one server, and keeps track of what it holds. */
export class Referee {
  readonly #stage: Stage;
  readonly #contenders: readonly Contender[];
  /** Undefined after a run that failed or was stopped. */
  #phase: Phase | undefined = "empty";

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#contenders = stage.contenders.filter((contender) => contender !== undefined);
  }

  async measure(work: Work, pace: Pace): Promise<Figures[]> {
    const entries = this.#contenders
      .filter(({ works }) => works.includes(work))
      .map((contender) => ({ contender, samples: [] as Sample[], failure: undefined as string | undefined }));
    for (let round = 0; round < pace.runs; round++) {
      for (const entry of round % 2 === 0 ? entries : entries.toReversed()) {
        const [first] = entry.samples;
        if (entry.failure || (first && (first.stopped || first.seconds > pace.onceAfterSeconds))) continue;
        try {
          entry.samples.push(await this.#turn(entry.contender, work, pace.limitSeconds));
        } catch (error) {
          entry.failure = error instanceof Error ? error.message : String(error);
        }
      }
    }
    return entries.map(({ contender: { name, kind }, samples, failure }) => {
      if (failure) return { name, kind, runs: samples.length, failure };
      const stopped = samples.some((sample) => sample.stopped) || undefined;
      const of = (key: "seconds" | "peakMiB" | "requests"): number | undefined =>
        median(samples.map((sample) => sample[key]));
      const whole = stopped ? {} : { peakMiB: of("peakMiB"), requests: of("requests") };
      return { name, kind, runs: samples.length, seconds: of("seconds"), stopped, ...whole };
    });
  }

  async #turn(contender: Contender, work: Work, limitSeconds: number): Promise<Sample> {
    const { before, after } = WORKS[work];
    if (before === "applied" && contender.needsApply?.()) {
      await this.#turn(contender, "apply", SETUP_LIMIT_SECONDS);
    }
    if (contender.kind !== "floor") await this.#bringTo(before);
    await contender.prepare?.(work);
    if (contender.kind === "floor") return contender.run(work, limitSeconds);
    this.#phase = undefined;
    const earlier = await this.#stage.requests?.();
    const timing = await contender.run(work, limitSeconds);
    const later = await this.#stage.requests?.();
    if (!timing.stopped) await this.#confirm(after);
    return { ...timing, requests: later === undefined ? undefined : later - (earlier ?? 0) };
  }

  async #bringTo(phase: Phase): Promise<void> {
    const current = this.#phase;
    if (current === phase) return;
    this.#phase = undefined;
    if (current !== "empty") await this.#stage.clear();
    if (phase === "applied") await (this.#stage.seed?.() ?? this.#seedByApply());
    await this.#confirm(phase);
  }

  async #seedByApply(): Promise<void> {
    const [ours] = this.#contenders;
    await ours?.prepare?.("apply");
    await ours?.run("apply", SETUP_LIMIT_SECONDS);
  }

  async #confirm(phase: Phase): Promise<void> {
    const [held, expected] = [new Set(await this.#stage.held()), new Set(this.#stage.expected(phase))];
    const faults = [
      ...[...expected].filter((line) => !held.has(line)).map((line) => `missing ${line}`),
      ...[...held].filter((line) => !expected.has(line)).map((line) => `extra ${line}`),
    ];
    if (faults.length > 0) {
      throw new Error(
        `The server differs from "${phase}" in ${faults.length}: ${faults.slice(0, 5).join("; ")}`,
      );
    }
    this.#phase = phase;
  }
}
