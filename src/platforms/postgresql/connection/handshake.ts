import type { Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import { dial } from "../../../connect/dial.ts";
import { requireSafeForCleartext } from "../../../connect/tls.ts";
import { isFault } from "../../../engine/fault.ts";
import { isOfChannel, loginFault } from "./faults.ts";
import { type Login, type PostgresqlTls, useVerifiedTls } from "./login.ts";

/** A little longer than a lock is waited for. */
const SILENCE_MS = 630_000;

export interface Attempt {
  readonly login: Login;
  readonly database: string;
  readonly password: string | undefined;
}

/** One attempt, over each channel that `sslmode` allows. The socket is destroyed when `failed` fires. */
export async function logIn(attempt: Attempt, failed: AbortSignal): Promise<pg.Client> {
  const { route, channels } = attempt.login;
  let failure: unknown;
  for (const tls of channels) {
    const socket = await dial(route, failed);
    try {
      return await authenticate(attempt, socket, tls);
    } catch (error) {
      socket.destroy();
      // What the server said over one channel tells more than that it lacks the other.
      if (!(failure instanceof pg.DatabaseError && isOfChannel(error))) failure = error;
      if (!isOfChannel(error)) break;
    }
  }
  throw isFault(failure) ? failure : loginFault(failure, attempt);
}

function authenticate(
  { login, database, password }: Attempt,
  socket: Socket,
  tls: PostgresqlTls | undefined,
): Promise<pg.Client> {
  const client = new pg.Client({
    ...login.server,
    // The driver insists on connecting its stream, and this one is connected already.
    stream: () => Object.assign(socket, { connect: () => process.nextTick(() => socket.emit("connect")) }),
    ssl: tls ? tlsOptions(tls) : false,
    user: login.username,
    database,
    // The driver would take an empty text for none, and fall back to PGPASSWORD.
    password: password === undefined ? undefined : () => password,
    enableChannelBinding: true,
    fallback_application_name: "grantwise",
    query_timeout: SILENCE_MS,
  });
  return new Promise((resolve, reject) => {
    // The listener stays: a connection that breaks while idle must not end the process.
    client.on("error", reject);
    client.connection.prependListener("authenticationCleartextPassword", () => {
      try {
        requireSafeForCleartext(login.route, tls, useVerifiedTls, ["sslmode"]);
      } catch (error) {
        client.connection.stream.destroy();
        reject(error);
      }
    });
    client.connect().then(() => resolve(client), reject);
  });
}

function tlsOptions({ ca, cert, key, verify, checksAuthority }: PostgresqlTls): ConnectionOptions {
  return {
    ca,
    cert,
    key,
    rejectUnauthorized: checksAuthority,
    ...(!verify && { checkServerIdentity: () => undefined }),
  };
}
