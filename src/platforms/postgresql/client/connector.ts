import type pg from "pg";
import { connectingWithin, REMEMBER_FAILURE_MS, withDeadline } from "../../../connect/attempts.ts";
import { describeRoute, unreachable } from "../../../connect/dial.ts";
import { type Fault, isFault } from "../../../engine/fault.ts";
import type { PostgresqlSettings } from "../settings.ts";
import { RefusedLogin } from "./errors.ts";
import { logIn } from "./handshake.ts";
import { type Login, loginOf, usesTokens } from "./login.ts";

const RETRY_SECONDS = 3;

export interface Connector {
  /** The server, for messages. */
  readonly address: string;
  /** The password, as configured or as the password file gave it. A token login has none. */
  readonly password: string | undefined;
  /** Gives a new connection, or throws a Fault. `signal` stops the attempt, and not the connection that it gave. */
  open(database: string, signal: AbortSignal): Promise<pg.Client>;
}

/** Never throws: settings are judged on first use, so that a platform nobody uses needs none. */
export function createConnector(settings: PostgresqlSettings): Connector {
  const connect = connectingWithin(RETRY_SECONDS);
  let known: Login | undefined;
  let sent: string | undefined;
  let failure: { readonly error: unknown; readonly until: number } | undefined;
  return {
    get address() {
      return known ? describeRoute(known.route) : "The server";
    },
    get password() {
      return usesTokens(settings) ? undefined : (settings.password ?? sent);
    },
    async open(database, signal) {
      if (failure && Date.now() < failure.until) throw failure.error;
      known ??= await loginOf(settings);
      const login = known;
      try {
        const client = await connect(signal, () => attempt(login, database, signal));
        if (typeof client.password === "string") sent = client.password;
        return client;
      } catch (error) {
        const isOfServer = error instanceof RefusedLogin || isFault(error, "unreachable");
        if (isOfServer) failure = { error, until: Date.now() + REMEMBER_FAILURE_MS };
        throw error;
      }
    },
  };
}

async function attempt(login: Login, database: string, signal: AbortSignal): Promise<pg.Client> {
  const password = await login.password?.(signal);
  const { seconds, route } = login;
  const late = (): Fault =>
    unreachable(route, `No PostgreSQL server answered within ${seconds} s (connect_timeout sets this limit)`);
  return withDeadline({ seconds, signal, late }, (failed) => logIn({ login, database, password }, failed));
}
