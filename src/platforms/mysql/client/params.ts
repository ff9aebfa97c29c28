import parseDuration from "parse-duration";
import { Fault } from "../../../engine/fault.ts";

export interface SessionVariable {
  readonly name: string;
  readonly statement: string;
}

export interface ConnectionParams {
  readonly timeoutSeconds: number | undefined;
  readonly variables: readonly SessionVariable[];
}

/** Options of the vendor's Go driver that say what every connection of ours does anyway. */
const alwaysSo = /^(charset=utf8mb4(,.*)?|(multiStatements|allowNativePasswords)=(true|1))$/;

/** The Go driver takes any name that it does not know for a session variable. Its own are mostly camelCase. */
const refusals: readonly (readonly [RegExp, string])[] = [
  [/^tls$/, "Use the tls argument or custom_tls."],
  [/^allowCleartextPasswords$/, `Use authentication_plugin = "cleartext".`],
  [
    /^(read|write)Timeout$/,
    "Use timeout to limit connecting, and lock_wait_timeout to limit a statement's wait.",
  ],
  [
    /^(charset|collation(_connection)?|character_set_(client|connection|results))$/i,
    "Connections use utf8mb4. Remove it.",
  ],
  [
    /^(sql_mode|autocommit|sql_select_limit|sql_quote_show_create)$/i,
    "It would change how grants are read or written. Remove it.",
  ],
  [
    /[a-z][A-Z]|^(loc|compress|strict|database)$/,
    "It is an option of the Go driver with no counterpart. Remove it.",
  ],
  [/^$|\W/, "A session variable's name has only letters, digits and underscores. Correct it."],
];

export function parseParams(params: Readonly<Record<string, string>>): ConnectionParams {
  const { timeout, ...others } = params;
  return {
    timeoutSeconds: timeout === undefined ? undefined : secondsOf(timeout.trim()),
    variables: Object.entries(others)
      .filter(([name, value]) => !alwaysSo.test(`${name}=${value.trim()}`))
      .map(([name, value]) => variableOf(name, value.trim())),
  };
}

function secondsOf(text: string): number {
  // The parser skips what it does not understand, and reads a bare number as milliseconds.
  const milliseconds = /^(\d+(\.\d+)?(ms|s|m|h))+$/.test(text) ? parseDuration(text) : null;
  if (milliseconds && milliseconds <= 3_600_000) return milliseconds / 1000;
  throw refused(
    "timeout",
    `Write a duration above zero and up to an hour, such as "500ms", "10s" or "1m30s".`,
  );
}

function variableOf(name: string, value: string): SessionVariable {
  const advice = refusals.find(([pattern]) => pattern.test(name))?.[1];
  if (advice) throw refused(name, advice);
  if (value.includes("\\")) throw refused(name, "A backslash's meaning depends on sql_mode. Remove it.");
  return { name, statement: `SET @@SESSION.${name} = ${literalOf(value)}` };
}

/** The Go driver pastes values in as SQL, so strings arrive quoted. Here no value can be more than a literal. */
function literalOf(value: string): string {
  if (/^(-?\d+(\.\d+)?|\w+|'([^']|'')*')$/.test(value)) return value;
  return `'${value.replace(/^"(.*)"$/s, "$1").replaceAll("'", "''")}'`;
}

function refused(name: string, advice: string): Fault {
  return new Fault(`Cannot use ${JSON.stringify(name)} in conn_params`, advice, {
    at: ["conn_params", name],
  });
}
