import { Fault } from "../../../engine/fault.ts";
import { conceal } from "../../../support/secrets.ts";
import type { Config, FAMILIES } from "../config.ts";
import { ApiError } from "../errors.ts";
import type { Reply, Request } from "../transport.ts";

/** What makes a request somebody's. */
export interface Credential {
  readonly headers: Readonly<Record<string, string>>;
  /** Absent for one that cannot be renewed. */
  readonly expiresAt?: number;
}

export interface LoginContext {
  readonly config: Config;
  readonly signal: AbortSignal;
  /** With the connection's retries, and no credentials of its own. */
  send(request: Request): Promise<Reply>;
}

/** One of the vendor's values of `auth_type`. */
export interface Method {
  /** It is not tried where the arguments of another family are set. */
  readonly family?: keyof typeof FAMILIES;
  /** What it needs and does not have, by name. */
  lacks(config: Config): readonly string[];
  /** It looks for a login that may not be there, so its failure lets the next method try. */
  readonly tentative?: true;
  /** Whether to try it when `auth_type` does not name it. */
  suits?(config: Config): boolean;
  /** Gives what issues a credential, now and whenever that has expired. */
  open(context: LoginContext): () => Promise<Credential>;
}

export function unset(config: Config, ...names: readonly (keyof Config)[]): string[] {
  return names.filter((name) => !config[name]);
}

export function bearer(token: string | null, expiresAt?: number): Credential {
  return { headers: { authorization: `Bearer ${conceal(token)?.trim()}` }, expiresAt };
}

export function basic(user: string | null, secret: string | null): string {
  return `Basic ${conceal(Buffer.from(`${user?.trim()}:${secret}`).toString("base64"))}`;
}

/** A token service's answer, in which `field` is text. It is never quoted, as it may hold a token. */
export function issued<Field extends string>(
  issuer: string,
  text: string,
  field: Field,
): Record<Field, string> & Readonly<Record<string, unknown>> {
  try {
    const body = JSON.parse(text);
    if (typeof body[field] === "string" && body[field] !== "") return body;
  } catch {
    // The parser's error quotes the text.
  }
  throw new Fault(
    `${issuer} gave no ${field}`,
    "Its answer was not the expected JSON. Check the host and the login.",
  );
}

export async function ask<Field extends string>(
  { send }: LoginContext,
  request: Request & { readonly label: string },
  field: Field,
): Promise<ReturnType<typeof issued<Field>>> {
  const reply = await send(request);
  if (reply.status < 400) return issued(request.label, reply.text, field);
  throw new Fault(`${request.label} refused the login`, new ApiError(request.label, reply).detail);
}

export function urlIn(name: string, text: string | null | undefined): URL {
  const url = URL.parse(text ?? "");
  if (url) return url;
  throw new Fault(`${name} is no URL`, "Correct it, or unset it.");
}
