import type { Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import pgpass from "pgpass";
import { dial } from "../../../connect/dial.ts";
import { requireSafeForCleartext } from "../../../connect/tls.ts";
import { isFault } from "../../../engine/fault.ts";
import { conceal } from "../../../support/secrets.ts";
import { isOfChannel, loginFault } from "./errors.ts";
import { type Login, type PostgresqlTls, useVerifiedTls } from "./login.ts";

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
    // Given anything but a function, the driver would fall back to this process's PGPASSWORD.
    password: () => password ?? passwordOnFile(login, database),
    enableChannelBinding: true,
    fallback_application_name: "grantwise",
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

/** From `~/.pgpass`, or PGPASSFILE. The driver's own look-up prints a deprecation warning. */
function passwordOnFile({ server, username: user }: Login, database: string): Promise<string> {
  return new Promise((resolve) =>
    pgpass({ ...server, database, user }, (found) => resolve(conceal(found ?? ""))),
  );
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
