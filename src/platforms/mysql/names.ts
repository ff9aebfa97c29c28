import { Fault } from "../../engine/fault.ts";
import type { AccountName } from "./declaration.ts";

/** In characters. A user's name may have 128 on MariaDB; MySQL's 32 is checked once the server is known. */
const LONGEST = { user: 128, host: 255, database: 64, table: 64, routine: 64, column: 64 };

export const AWS_PLUGIN = "AWSAuthenticationPlugin";
export const ENTRA_PLUGIN = "aad_auth";

/** Switching to one of these without giving a password leaves the account with none. */
export const PASSWORD_PLUGINS = [
  "caching_sha2_password",
  "sha256_password",
  "mysql_native_password",
  "ed25519",
  "parsec",
];

/** Refuses a name that the server would cut short or alter, as a grant would then be for something else. */
export function checkedName(kind: keyof typeof LONGEST, name: string, argument: string): string {
  const problems: [boolean, string][] = [
    [name === "" && kind !== "user" && kind !== "host", "It is empty."],
    [name.length > LONGEST[kind], `It has over ${LONGEST[kind]} characters.`],
    [
      /[\0\u{10000}-\u{10ffff}]/u.test(name),
      "The server cannot store a NUL, or a character of 4 bytes such as an emoji.",
    ],
    [/\s$/.test(name), "It ends in a space, which the server would drop. Remove it."],
    [/^\s/.test(name) && (kind === "user" || kind === "host"), "It starts with a space. Remove it."],
    [kind === "host" && /\P{ASCII}/u.test(name), "A host is written in ASCII. Use its punycode form."],
    [kind === "host" && name.includes("@"), "A host has no @. Give the user and the host apart."],
  ];
  const [, problem] = problems.find(([found]) => found) ?? [];
  if (problem)
    throw new Fault(`${JSON.stringify(name)} is not a valid ${kind} name`, problem, { at: [argument] });
  return name;
}

export function userName(user: string, host: string): AccountName {
  return { user: checkedName("user", user, "user"), host: checkedName("host", host, "host").toLowerCase() };
}

export function roleName(name: string, argument: string): string {
  if (name === "") throw new Fault("A role's name is empty", "Name the role.", { at: [argument] });
  return checkedName("user", name, argument);
}

/** Splits `user@host` at its last @, since a user's name may be an e-mail address. */
export function splitAccount(text: string): { user: string; host: string } | undefined {
  const at = text.lastIndexOf("@");
  return at < 0 ? undefined : { user: text.slice(0, at), host: text.slice(at + 1) };
}

export function canonicalPlugin(name: string): string {
  const folded = name.trim().toLowerCase();
  return folded === AWS_PLUGIN.toLowerCase() ? AWS_PLUGIN : folded;
}

/** For a character set or a collation. Servers report the alias `utf8` under either name. */
export function canonicalEncoding(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/^utf8(?=_|$)/, "utf8mb3");
}

export function quoteName(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}
