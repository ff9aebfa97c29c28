import { Fault } from "./fault.ts";
import type { Platform } from "./platform.ts";

const SILENCE_SECONDS = 600;
/** Once the run is stopped, a write may finish or be taken back while the server answers, within limits. */
const SILENCE_WHEN_STOPPED_SECONDS = 3;
const LONGEST_STOP_SECONDS = 25;

/** A client is handed nothing but a signal, and finds its lifeline by that. */
const lifelines = new WeakMap<AbortSignal, Lifeline>();

/** Every request to a server goes through here, so that none outlasts the run's patience. */
export function awaitAnswer<T>(signal: AbortSignal | undefined, ask: () => Promise<T>): Promise<T> {
  const lifeline = signal && lifelines.get(signal);
  return lifeline ? lifeline.awaitAnswer(ask) : ask();
}

/** For a request whose answer comes in parts. */
export function noteProgress(signal: AbortSignal): void {
  lifelines.get(signal)?.noteProgress();
}

/**
 * Decides when to give up on one server. Clients have time-outs and retries of their own, which would add up
 * to hours over a large run. Once it is cut it stays so, and all that remains of the run fails at once.
 */
export class Lifeline {
  readonly #cut = new AbortController();
  readonly #stop: AbortSignal;
  /** What fails each request that is away. */
  readonly #away = new Set<(reason: unknown) => void>();
  #sessions = 0;
  #silentSeconds = 0;
  #stoppedSeconds = 0;
  #clock: NodeJS.Timeout | undefined;

  constructor(stop: AbortSignal) {
    this.#stop = stop;
    lifelines.set(this.signal, this);
    if (stop.aborted) this.#review();
    else stop.addEventListener("abort", this.#review);
  }

  /** What a platform is opened with. */
  get signal(): AbortSignal {
    return this.#cut.signal;
  }

  /** The same platform, whose sessions keep the line open for a moment after a stop. */
  sparing<D, X>(platform: Platform<D, X>): Platform<D, X> {
    return {
      ...platform,
      exclusively: async (unit, work, given) => {
        const signal = AbortSignal.any([given, this.signal]);
        lifelines.set(signal, this);
        this.#sessions += 1;
        try {
          return await platform.exclusively(unit, work, signal);
        } finally {
          this.#sessions -= 1;
          // Not at once: a create that was stopped is taken back in a session of its own.
          if (this.#stop.aborted) setImmediate(this.#review);
        }
      },
    };
  }

  async awaitAnswer<T>(ask: () => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    let fail: (reason: unknown) => void = () => {};
    try {
      const answer = await new Promise<T>((resolve, reject) => {
        fail = reject;
        this.#away.add(fail);
        this.#setClock();
        ask().then(resolve, reject);
      });
      this.noteProgress();
      return answer;
    } finally {
      this.#away.delete(fail);
      this.#setClock();
    }
  }

  noteProgress(): void {
    this.#silentSeconds = 0;
  }

  /** When the run has ended. */
  close(): void {
    this.#stop.removeEventListener("abort", this.#review);
  }

  /** Ticks are counted, so that neither a prompt nor a sleeping laptop passes for a silent server. */
  #setClock(): void {
    if (!this.signal.aborted && (this.#away.size > 0 || this.#stop.aborted)) {
      this.#clock ??= setInterval(this.#tick, 1000).unref();
    } else {
      clearInterval(this.#clock);
      this.#clock = undefined;
    }
  }

  readonly #tick = (): void => {
    this.#silentSeconds += 1;
    if (this.#stop.aborted) this.#stoppedSeconds += 1;
    this.#review();
  };

  readonly #review = (): void => {
    const reason = this.#reasonToCut();
    if (reason) {
      for (const fail of this.#away) fail(reason);
      this.#cut.abort(reason);
    }
    this.#setClock();
  };

  #reasonToCut(): unknown {
    if (this.#stop.aborted) {
      const isSilent = Math.min(this.#silentSeconds, this.#stoppedSeconds) >= SILENCE_WHEN_STOPPED_SECONDS;
      if (this.#sessions === 0 || isSilent || this.#stoppedSeconds >= LONGEST_STOP_SECONDS)
        return this.#stop.reason;
    }
    if (this.#silentSeconds < SILENCE_SECONDS) return undefined;
    return new Fault(
      "The server has served no request for 10 minutes",
      "Check that it is up, and that no other session holds a lock. Then run again to finish.",
      { kind: "unreachable" },
    );
  }
}
