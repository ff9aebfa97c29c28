import pg from "pg";
import { describeRoute, unreachable } from "../../../connect/dial.ts";
import { Fault, messageOf } from "../../../engine/fault.ts";
import { quoteName } from "../names.ts";
import type { Attempt } from "./handshake.ts";

export class NoSuchDatabase extends Fault {}

/** This database does not let the operator in. Others may. */
export class ClosedDatabase extends Fault {}

/** The password or token is wrong, whichever database is asked for. */
export class RefusedLogin extends Fault {}

/** Too many connections, starting up or shutting down, and a broken socket. */
const PASSING = /^(53300|57P0\d|ECONNRESET|EPIPE|ETIMEDOUT) |terminated unexpectedly|socket disconnected/;
const NO_TLS = /does not support SSL/;

/** By the SQLSTATE or Node's code, and the message: a summary, the way on, and the argument. */
const DIAGNOSES: readonly (readonly [RegExp, string, string, string, typeof Fault?])[] = [
  [/^3D000/, "The database does not exist", "Create it, or name another.", "database", NoSuchDatabase],
  [
    /^42501/,
    "The operator may not connect to the database",
    "Grant it CONNECT there.",
    "database",
    ClosedDatabase,
  ],
  [
    /^55000/,
    "The database takes no connections",
    "See ALTER DATABASE ... ALLOW_CONNECTIONS.",
    "database",
    ClosedDatabase,
  ],
  [
    /^28P01|PAM authentication/,
    "The server refused the login",
    "Check username, and the password or the identity behind the token.",
    "username",
    RefusedLogin,
  ],
  [
    /password must be a/,
    "The server asks for a password",
    "Set password, or PGPASSWORD.",
    "password",
    RefusedLogin,
  ],
  [
    /^28000/,
    "The server refused the login",
    "Check that the role may log in, and what pg_hba.conf demands of it: TLS, a client certificate, an address.",
    "username",
    ClosedDatabase,
  ],
  [NO_TLS, "The server does not offer TLS", `Turn it on there, or set sslmode = "disable".`, "sslmode"],
  [
    /^ERR_TLS_CERT_ALTNAME/,
    "The server's certificate is for another name",
    "Connect by a name in the certificate.",
    "host",
  ],
  [
    /alert.*(certificate|unknown ca)/,
    "The server refused the client certificate",
    "Give one that is in date, from an authority that it trusts.",
    "clientcert",
  ],
  [
    /certificate/,
    "The server's certificate is not trusted",
    "Check that it is in date, and give its authority as sslrootcert.",
    "sslrootcert",
  ],
];

/** Whether the other of TLS and plain text might fare better. */
export function isOfChannel(error: unknown): boolean {
  if (error instanceof pg.DatabaseError)
    return error.code === "28000" && error.message.includes("pg_hba.conf");
  return NO_TLS.test(messageOf(error));
}

export function loginFault(error: unknown, { login, database }: Attempt): Fault {
  const { code = "" }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  const found = messageOf(error).replace(/[.\s]+$/, "");
  if (PASSING.test(`${code} ${found}`)) return unreachable(login.route, found);
  const [
    ,
    summary = "Cannot log in to PostgreSQL",
    advice = "Check that host and port are a PostgreSQL server's, and see its log.",
    at = "host",
    Kind = Fault,
  ] = DIAGNOSES.find(([pattern]) => pattern.test(`${code} ${found}`)) ?? [];
  const attempt = `Logging in to database ${quoteName(database)} at ${describeRoute(login.route)} as ${quoteName(login.username)}`;
  return new Kind(summary, `${attempt} gave: ${found}. ${advice}`, { at: [at], cause: error });
}
