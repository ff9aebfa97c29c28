import { describeRoute, unreachable } from "../../../connect/dial.ts";
import { Fault, messageOf } from "../../../engine/fault.ts";
import { type Login, useVerifiedTls } from "./login.ts";

interface Failure {
  /** The server's error number, or 0 when the server sent none. */
  readonly number: number;
  /** Node's or mysql2's name for it. */
  readonly code: string;
  readonly found: string;
}

interface Diagnosis extends Pick<Fault, "at"> {
  readonly summary: string;
  readonly advice: string;
}

const locked: Diagnosis = {
  summary: "The account is locked",
  advice: "Have an administrator run ALTER USER ... ACCOUNT UNLOCK, or log in as another account.",
  at: ["username"],
};

const expired: Diagnosis = {
  summary: "The password has expired",
  advice: "Set a new one with ALTER USER in a MySQL client, and give that as password.",
  at: ["password"],
};

const overLimit: Diagnosis = {
  summary: "The account is over its limit",
  advice: "Close its other connections, or raise the limit with ALTER USER.",
  at: ["username"],
};

const hostRefused: Diagnosis = {
  summary: "The server refuses this machine",
  advice: "Connect from a host that the account allows, or have an administrator allow or unblock this one.",
  at: ["endpoint"],
};

const byServerError = new Map<number, Diagnosis>([
  [1129, hostRefused],
  [1130, hostRefused],
  [1203, overLimit],
  [1226, overLimit],
  [1820, expired],
  [1862, expired],
  [3118, locked],
  [3159, { summary: "The server requires TLS", advice: useVerifiedTls, at: ["tls"] }],
  [3955, locked],
  [4151, locked],
]);

const accessDenied = [1045, 1698];

/** Too many connections, and shutdown in progress. */
const passing = [1040, 1053];

const tokenAdvice = {
  aws: "Check that the account uses AWSAuthenticationPlugin, that the AWS identity has rds-db:connect on it, and the region.",
  azure: "Check that username is the server's account for this Entra identity.",
};

export function loginFault(error: unknown, login: Login, password: string): Fault {
  const failure = failureOf(error);
  if (isPassing(failure)) return unreachable(login.route, failure.found);
  const { summary, advice, at } = diagnose(failure, login, password);
  const attempt = `Logging in to ${describeRoute(login.route)} as ${JSON.stringify(login.username)}`;
  return new Fault(summary, `${attempt} gave: ${failure.found}. ${advice}`, { at, cause: error });
}

export function variableFault(error: unknown, login: Login, name: string): Fault {
  const failure = failureOf(error);
  if (isPassing(failure)) return unreachable(login.route, failure.found);
  return new Fault(`Cannot set the session variable ${name}`, `${failure.found}. Correct it or remove it.`, {
    at: ["conn_params", name],
    cause: error,
  });
}

function failureOf(error: unknown): Failure {
  const { errno = 0, code = "" }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  // OpenSSL wraps its reason in a thread id and a source location.
  const found = messageOf(error).replace(/^.*SSL routines:[^:]*:([^:]*):.*$/s, "$1");
  // mysql2 ends some messages with advice on options of its own, which a user cannot set.
  if (code === "MYSQL_CLEAR_PASSWORD_NOT_ENABLED")
    return { number: 0, code, found: "a request for mysql_clear_password" };
  return { number: Math.max(errno, 0), code, found: found.replace(/\. See TODO.*|[.\s]+$/s, "") };
}

function isPassing({ number, code, found }: Failure): boolean {
  // mysql2 replaces the code of any error during the TLS handshake, which leaves only the text.
  const broken = /PROTOCOL_CONNECTION_LOST|ECONNRESET|EPIPE|ETIMEDOUT|socket disconnected|closed state/;
  return number === 0 ? broken.test(`${code} ${found}`) : passing.includes(number);
}

function diagnose(failure: Failure, login: Login, password: string): Diagnosis {
  if (accessDenied.includes(failure.number)) return denied(login, password);
  if (failure.code === "MYSQL_CLEAR_PASSWORD_NOT_ENABLED") {
    return {
      summary: "The server asked for the password in clear text",
      advice: `It was not sent. If the account uses PAM or LDAP, set authentication_plugin = "cleartext".`,
      at: ["authentication_plugin"],
    };
  }
  if (failure.found.includes("unknown plugin")) {
    return {
      summary: "The account's authentication plugin is not supported",
      advice:
        "Log in as an account that uses caching_sha2_password, sha256_password or mysql_native_password.",
      at: ["username"],
    };
  }
  if (failure.number === 0 && failure.code.includes("SSL")) return tlsFailure(failure, login);
  return (
    byServerError.get(failure.number) ?? {
      summary: "Cannot log in to MySQL",
      advice: "Check that endpoint is a MySQL server's classic port, and see the server's error log.",
      at: ["endpoint"],
    }
  );
}

/** The server gives one answer for a wrong password, an unknown account and an unmet REQUIRE clause. */
function denied({ issuer, tls }: Login, password: string): Diagnosis {
  if (issuer)
    return { summary: "The server refused the token", advice: tokenAdvice[issuer], at: ["username"] };
  const first = password ? "Check username and password" : "Set password, or MYSQL_PASSWORD";
  const required = tls ? "a client certificate" : "TLS";
  return {
    summary: "The server refused the login",
    advice: `${first}. The account must also allow this host, and may require ${required}.`,
    at: ["password"],
  };
}

function tlsFailure({ code, found }: Failure, { tls }: Login): Diagnosis {
  if (code === "HANDSHAKE_NO_SSL_SUPPORT") {
    return { summary: "The server does not offer TLS", advice: "Turn on TLS on the server.", at: ["tls"] };
  }
  if (found.includes("does not match certificate")) {
    return {
      summary: "The server's certificate is for another name",
      advice: "Connect by a name in the certificate or, through a tunnel, set tls_server_name to one.",
      at: ["tls_server_name"],
    };
  }
  if (/alert.*(certificate|unknown ca)/.test(found)) {
    return {
      summary: "The server refused the client certificate",
      advice: "Give a client_cert that is in date and was issued by an authority that the server trusts.",
      at: tls?.cert ? ["custom_tls", 0, "client_cert"] : ["custom_tls"],
    };
  }
  if (found.includes("certificate")) {
    return {
      summary: "The server's certificate is not trusted",
      advice: "Check that it is in date, and give the authority that issued it as custom_tls.ca_cert.",
      at: tls?.ca ? ["custom_tls", 0, "ca_cert"] : ["tls"],
    };
  }
  return {
    summary: "The TLS handshake failed",
    advice: "Check that the server offers TLS 1.2 or later.",
    at: ["tls"],
  };
}
