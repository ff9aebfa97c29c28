import type { Socket } from "node:net";
import mysql, { type ConnectionOptions, type Connection as Driver } from "mysql2";
import type { Connection as Promised } from "mysql2/promise";
import { dial } from "../../../connect/dial.ts";
import { expectServerName } from "../../../connect/tls.ts";
import { loginFault, variableFault } from "./errors.ts";
import type { Login } from "./login.ts";

/** Only the driver underneath reports the progress of several statements. */
export type Connection = Promised & { readonly driver: Driver };

/** One attempt, from dialling to a session that takes statements. The socket is destroyed when `failed` fires. */
export async function logIn(login: Login, password: string, failed: AbortSignal): Promise<Connection> {
  const socket = await dial(login.route, failed);
  const connection = await authenticate({ ...driverOptions(login, socket), password }).catch(
    (error: unknown) => {
      throw loginFault(error, login, password);
    },
  );
  for (const { name, statement } of login.params.variables) {
    await connection.query(statement).catch((error: unknown) => {
      throw variableFault(error, login, name);
    });
  }
  return connection;
}

async function authenticate(options: ConnectionOptions): Promise<Connection> {
  const driver = mysql.createConnection(options);
  // The listener stays: a connection that breaks while idle must fail its next statement, and not the process.
  await new Promise((resolve, reject) => driver.once("connect", resolve).on("error", reject));
  const connection = driver.promise();
  // A server may override the handshake's character set. MariaDB admits an expired password until the first query.
  await connection.query("SET NAMES utf8mb4; SELECT 1");
  return Object.assign(connection, { driver });
}

function driverOptions({ route, tls, username, cleartext }: Login, socket: Socket): ConnectionOptions {
  return {
    stream: tls ? expectServerName(socket, tls.serverName) : socket,
    // Given a stream, mysql2 takes `host` as the name to verify and `socketPath` as a sign of a private channel.
    host: tls?.serverName,
    socketPath: "path" in route.target ? route.target.path : undefined,
    ssl: tls && {
      ca: tls.ca,
      cert: tls.cert,
      key: tls.key,
      rejectUnauthorized: tls.verify,
      verifyIdentity: tls.verify,
    },
    user: username,
    enableCleartextPlugin: cleartext,
    // Without TLS, caching_sha2_password needs the server's RSA key for the first login after each restart.
    allowPublicKeyRetrieval: true,
    connectTimeout: 0,
    charset: "utf8mb4",
    flags: ["-LOCAL_FILES"],
    multipleStatements: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    jsonStrings: true,
  };
}
