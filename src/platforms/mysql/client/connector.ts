import { connectingWithin, withDeadline } from "../../../connect/attempts.ts";
import { unreachable } from "../../../connect/dial.ts";
import { Fault } from "../../../engine/fault.ts";
import type { MysqlSettings } from "../settings.ts";
import { type Connection, logIn } from "./handshake.ts";
import { type Login, loginOf, usesTls } from "./login.ts";
import { shownEndpoint, tokenIssuerOf } from "./route.ts";

export interface Connector {
  /** The server, for messages. */
  readonly address: string;
  /** The configured password. A token login has none. */
  readonly password: string | undefined;
  /** Whether connections use TLS. */
  readonly encrypted: boolean;
  /** Gives a new connection, or throws a Fault. `signal` stops the attempt, and not the connection that it gave. */
  open(signal: AbortSignal): Promise<Connection>;
}

/** Never throws: settings are judged on first use, so that a platform nobody uses needs none. */
export function createConnector(settings: MysqlSettings): Connector {
  const seconds = settings.connect_retry_timeout_sec;
  const connect = connectingWithin(seconds);
  let known: Login | undefined;
  return {
    address: shownEndpoint(settings),
    password: tokenIssuerOf(settings) ? undefined : (settings.password ?? undefined),
    encrypted: usesTls(settings),
    async open(signal) {
      known ??= await loginOf(settings);
      const login = known;
      if (seconds < 0) {
        throw new Fault(
          "connect_retry_timeout_sec is negative",
          "Give a number of seconds, or 0 to try once.",
          {
            at: ["connect_retry_timeout_sec"],
          },
        );
      }
      return connect(signal, () => attempt(login, seconds, signal));
    },
  };
}

async function attempt(login: Login, retrySeconds: number, signal: AbortSignal): Promise<Connection> {
  const password = await login.password(signal);
  // A short retry window must not cut off a slow handshake, nor a long one be spent on a single dead socket.
  const seconds = login.params.timeoutSeconds ?? Math.min(Math.max(retrySeconds, 5), 30);
  const late = (): Fault =>
    unreachable(
      login.route,
      `No MySQL server answered within ${seconds} s (conn_params.timeout sets this limit)`,
    );
  return withDeadline({ seconds, signal, late }, (failed) => logIn(login, password, failed));
}
