import type { SeenRequest } from "./simulator.ts";
import { choice } from "./switches.ts";

/** What goes wrong between a client and a service. */
export type Mishap =
  /** Refused with the vendor's error for this status; the service does nothing. */
  | { readonly kind: "status"; readonly status: number; readonly retryAfterSeconds?: number }
  /** A proxy's page in place of the reply; the service does nothing. */
  | { readonly kind: "html"; readonly status?: number }
  /** Any other reply in place of the service's, such as a gateway's that quotes the request. */
  | { readonly kind: "reply"; reply(request: Request): Promise<Response> }
  /** The service does the work, then the connection drops. */
  | { readonly kind: "lost-reply" };

/** Which requests a mishap strikes. With nothing set, all of them. */
export interface Schedule {
  readonly when?: (request: SeenRequest) => boolean;
  /** Strike only every nth of the requests that `when` picks. */
  readonly every?: number;
  /** Stop after this many strikes. */
  readonly times?: number;
}

interface Rule {
  readonly mishap: Mishap;
  readonly schedule: Schedule;
  picked: number;
}

export class Mishaps {
  #rules: Rule[] = [];

  inject(mishap: Mishap, schedule: Schedule = {}): void {
    this.#rules.push({ mishap, schedule, picked: 0 });
  }

  clear(): void {
    this.#rules = [];
  }

  /** Counts the request, and gives the earliest injected mishap that is due. */
  strike(request: SeenRequest): Mishap | undefined {
    for (const rule of this.#rules) {
      const { when, every = 1, times = Number.POSITIVE_INFINITY } = rule.schedule;
      if (when && !when(request)) continue;
      rule.picked += 1;
      if (rule.picked % every === 0 && rule.picked / every <= times) return rule.mishap;
    }
    return undefined;
  }
}

const FLAKY_EVERY = 5;

/** A switch for a simulator's table. Pass its value to `serve` as `flaky`. */
export const flaky = choice(
  `Every ${FLAKY_EVERY}th request is refused with this status, with or without Retry-After.`,
  ["off", "429", "429-retry-after", "503", "503-retry-after", "504", "504-retry-after"],
  "off",
);

export type Flakiness = typeof flaky.default;

export function flakyMishap(setting: Flakiness, requestNumber: number): Mishap | undefined {
  if (setting === "off" || requestNumber % FLAKY_EVERY !== 0) return undefined;
  const retryAfterSeconds = setting.endsWith("-retry-after") ? 1 : undefined;
  return { kind: "status", status: Number.parseInt(setting, 10), retryAfterSeconds };
}
