import { Fault } from "../../engine/fault.ts";
import { redacted } from "../../support/secrets.ts";
import type { Reply } from "./transport.ts";

/** The service's refusal of one request. A platform rewords those that it knows more about. */
export class ApiError extends Fault {
  readonly status: number;
  /** Such as `PERMISSION_DENIED`. Empty if the reply had none. */
  readonly code: string;
  /** In the service's words. */
  readonly reason: string;

  constructor(request: string, reply: Reply) {
    const { code, reason } = parseError(reply.text);
    super(`Databricks refused ${request}`, `It answered ${`${reply.status} ${code}`.trim()}: ${reason}`);
    this.status = reply.status;
    this.code = code;
    this.reason = redacted(reason);
  }
}

/** The fields of the REST APIs, of SCIM and of OAuth. */
interface ErrorBody {
  readonly error_code?: unknown;
  readonly message?: unknown;
  readonly scimType?: unknown;
  readonly detail?: unknown;
  readonly error?: unknown;
  readonly error_description?: unknown;
}

/** An error comes as JSON, as `CODE: text`, or as a web server's page. */
function parseError(text: string): { code: string; reason: string } {
  try {
    const body: ErrorBody = JSON.parse(text);
    return {
      code: String(body.error_code ?? body.scimType ?? body.error ?? ""),
      reason: String(body.message ?? body.detail ?? body.error_description ?? "No reason was given."),
    };
  } catch {
    const [, code = "", reason = ""] = /^(?:([A-Z_]+): )?(.*)$/s.exec(gistOf(text)) ?? [];
    return { code, reason: reason || "No reason was given." };
  }
}

/** What a page or a text says, in a line. */
export function gistOf(text: string): string {
  const gist = /<pre>([^<]*)<\/pre>/i.exec(text)?.[1] ?? /<title>([^<]*)<\/title>/i.exec(text)?.[1] ?? text;
  return redacted(gist)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, 500);
}

export function notAWorkspace(host: string, found: string): Fault {
  return new Fault(
    `${host} is not a workspace's API`,
    `${found} Permissions and grants need a workspace host, not an account host: set host to the ` +
      "workspace's URL. If it is one, check that this network may reach it (private link, IP access lists).",
  );
}

/** A bad or expired token gets a 401, a 403 or a 400, depending on its kind and on the cloud. */
export function refusesLogin({ status, text }: Reply): boolean {
  if (status !== 400 && status !== 403) return status === 401;
  return /invalid (access )?token|token (is |has )?expired|ExpiredJwt/i.test(text);
}

/** Whether the service has said no, in its own words or in ours. It is not that it failed to answer. */
export function isRefusal(error: unknown): boolean {
  if (error instanceof ApiError) return error.status < 500 || error.status === 501;
  return error instanceof Fault && isRefusal(error.cause);
}

/** The host has no such call. That is often a 404, and says nothing about the object. */
export function lacksCall({ status, code, reason }: ApiError): boolean {
  return status === 405 || status === 501 || code === "ENDPOINT_NOT_FOUND" || /^No API found/i.test(reason);
}

/** For what is good to know, and that not every operator may ask. */
export function unlessRefused<T>(asked: Promise<T>): Promise<T | undefined> {
  return asked.catch((error: unknown) => {
    if (isRefusal(error)) return undefined;
    throw error;
  });
}
