import pLimit from "p-limit";
import pRetry from "p-retry";
import pThrottle from "p-throttle";
import { Fault, isFault } from "../../engine/fault.ts";
import { awaitAnswer } from "../../engine/lifeline.ts";
import { pause } from "../../engine/pause.ts";
import { ApiError } from "./errors.ts";
import type { Reply, Request } from "./transport.ts";

/** The pace that the vendor's own bulk tool keeps. It has met a limit of 20 requests at once. */
const READS_PER_SECOND = 100;
const WRITES_PER_SECOND = 30;
const AT_ONCE = 16;
/** A host that has never answered is more often mistyped than down. */
const RETRIES_WHEN_UNREACHABLE = 3;
const RETRIES_OF_UNANSWERED_PATCH = 2;

/** The vendor's SDKs go by these words whatever the status: SCIM, for one, throttles with a server error. */
const PUT_OFF = /REQUEST_LIMIT_EXCEEDED|RESOURCE_EXHAUSTED|[Ww]orker env|WorkerEnvironment|ClusterNotReady/;
const TIMED_OUT = /Timed out after |deadline exceeded/;

export interface PacerOptions {
  readonly perSecond: number | undefined;
  /** How long to keep trying while no request succeeds. */
  readonly patienceSeconds: number;
  readonly signal: AbortSignal;
}

/** Keeps all of a connection's requests within its rate limit, and repeats those that the service put off. */
export class Pacer {
  readonly #options: PacerOptions;
  readonly #slots = pLimit(AT_ONCE);
  readonly #readTurn: () => Promise<void>;
  readonly #writeTurn: () => Promise<void>;
  readonly #hostsThatAnswered = new Set<string>();
  #quietUntil = 0;
  #lastProgress = 0;

  constructor(options: PacerOptions) {
    const turns = (limit: number): (() => Promise<void>) =>
      pThrottle({ limit: Math.ceil(limit), interval: 1000, strict: true })(async () => {});
    this.#options = options;
    this.#readTurn = turns(options.perSecond ?? READS_PER_SECOND);
    this.#writeTurn = options.perSecond ? this.#readTurn : turns(WRITES_PER_SECOND);
  }

  /**
   * Gives the first reply that is the service's verdict. A PATCH names only a difference, so it can be sent
   * again. A PUT that went unanswered is thrown as `interrupted`: its list must be built anew from a fresh read.
   */
  run({ method, url, label }: Request, send: () => Promise<Reply>): Promise<Reply> {
    const { patienceSeconds, signal } = this.#options;
    const writes = method === "PUT" || method === "PATCH";
    const started = Date.now();
    const attempt = async (): Promise<Reply> => {
      await this.#turn(writes);
      return awaitAnswer(signal, async () => {
        const reply = await send();
        this.#hostsThatAnswered.add(url.host);
        return this.#judge(label ?? `${method} ${url.pathname}`, reply);
      });
    };
    return pRetry(() => this.#slots(attempt), {
      retries: Number.POSITIVE_INFINITY,
      minTimeout: 100,
      maxTimeout: 10_000,
      randomize: true,
      signal,
      shouldRetry: ({ error, attemptNumber }) => {
        if (isFault(error, "unreachable") && !this.#hostsThatAnswered.has(url.host))
          return attemptNumber <= RETRIES_WHEN_UNREACHABLE;
        if (isFault(error, "interrupted") && writes)
          return method === "PATCH" && attemptNumber <= RETRIES_OF_UNANSWERED_PATCH;
        if (!(error instanceof ApiError || isFault(error, "interrupted", "unreachable"))) return false;
        const stalledMs = Math.max(Date.now(), this.#quietUntil) - Math.max(started, this.#lastProgress);
        if (stalledMs < patienceSeconds * 1000) return true;
        throw error.kind === "unreachable" ? error : this.#outOfPatience(error.message);
      },
    });
  }

  async #turn(writes: boolean): Promise<void> {
    const { patienceSeconds, signal } = this.#options;
    do {
      const quietMs = this.#quietUntil - Date.now();
      if (quietMs > patienceSeconds * 1000) throw this.#outOfPatience("It asked for a longer pause.");
      if (quietMs > 0) await pause(quietMs, signal);
      await (writes ? this.#writeTurn() : this.#readTurn());
    } while (this.#quietUntil > Date.now());
  }

  #judge(request: string, reply: Reply): Reply {
    const { status, text, headers } = reply;
    const says = (words: RegExp): boolean => status >= 400 && words.test(text);
    const putOff = status === 429 || status === 503 || says(PUT_OFF);
    if (!putOff && status !== 502 && status !== 504 && !says(TIMED_OUT)) {
      this.#lastProgress = Date.now();
      return reply;
    }
    this.#quietUntil = Math.max(this.#quietUntil, retryTime(headers["retry-after"]));
    const error = new ApiError(request, reply);
    throw putOff ? error : new Fault(`${request} was cut short`, error.detail, { kind: "interrupted" });
  }

  #outOfPatience(found: string): Fault {
    return new Fault(
      `Databricks served no request within ${this.#options.patienceSeconds} seconds`,
      `${found} Run it again later, lower rate_limit or raise retry_timeout_seconds.`,
      { kind: "unreachable" },
    );
  }
}

/** `Retry-After` holds seconds or a date. */
function retryTime(header = ""): number {
  return /^\d+(\.\d+)?$/.test(header) ? Date.now() + Number(header) * 1000 : Date.parse(header) || 0;
}
