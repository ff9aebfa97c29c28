import { Fault } from "../../engine/fault.ts";

/** The attributes that are on or off, with their keywords. */
export const FLAGS = {
  login: "LOGIN",
  superuser: "SUPERUSER",
  create_database: "CREATEDB",
  create_role: "CREATEROLE",
  inherit: "INHERIT",
  replication: "REPLICATION",
  bypass_row_level_security: "BYPASSRLS",
} as const;

export type Flag = keyof typeof FLAGS;

/** What a role's sessions start with, by the server's name for each. */
export const PARAMETERS = {
  search_path: "search_path",
  statement_timeout: "statement_timeout",
  idle_in_transaction_session_timeout: "idle_in_transaction_session_timeout",
  assume_role: "role",
} as const;

/** The settings of a plain CREATE ROLE. Times are in milliseconds, and `search_path` is a JSON list. */
export const NEW_ROLE = {
  login: "false",
  superuser: "false",
  create_database: "false",
  create_role: "false",
  inherit: "true",
  replication: "false",
  bypass_row_level_security: "false",
  connection_limit: "-1",
  valid_until: "infinity",
  search_path: "[]",
  statement_timeout: "0",
  idle_in_transaction_session_timeout: "0",
  assume_role: "",
};

export type RoleSettings = Readonly<typeof NEW_ROLE>;

const MOMENT =
  /^(\d{4,5}-\d\d-\d\d)(?:[ t](\d\d:\d\d)(:\d\d)?(\.\d{1,6})?)? ?(?:z|utc|gmt|([+-]\d\d):?(\d\d)?)?$/;

/** A moment in UTC, as the server prints it. One without a zone is in UTC already. */
export function parseExpiry(text: string): string | undefined {
  const spelt = text.trim().toLowerCase();
  if (/^(-?infinity)?$/.test(spelt)) return spelt || "infinity";
  const [, day, time = "00:00", seconds = ":00", fraction = "", hours = "+00", minutes = "00"] =
    MOMENT.exec(spelt) ?? [];
  // The end of 9999 in a western zone is in 10000 here, and JavaScript writes such a year with a sign.
  const date = day?.replace(/^\d{5}/, "+0$&");
  const moment = new Date(`${date}T${time}${seconds}${hours}:${minutes}`);
  // JavaScript would take 30 February for 2 March.
  if (!date || Number.isNaN(moment.getTime()) || !new Date(date).toISOString().startsWith(date))
    return undefined;
  const whole = moment
    .toISOString()
    .replace("T", " ")
    .replace(/^\+0|\.000Z$/g, "");
  return `${whole}${fraction.replace(/\.?0*$/, "")}+00`;
}

export function checkedExpiry(text: string, argument: string): string {
  const expiry = parseExpiry(text);
  if (expiry) return expiry;
  throw new Fault(
    `${JSON.stringify(text)} is not a moment`,
    `Write "infinity", a date such as "2031-01-31", or a time such as "2031-01-31 18:00:00+01".`,
    { at: [argument] },
  );
}
