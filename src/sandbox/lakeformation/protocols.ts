import { randomUUID } from "node:crypto";
import { html } from "hono/html";
import { AwsError } from "./errors.ts";
import type { Caller } from "./identities.ts";

export type Operations = Readonly<
  Record<string, (caller: Caller, input: unknown) => object | Promise<object>>
>;

export interface Invocation {
  readonly operation: string;
  readonly input: unknown;
}

/** One of the three ways in which these services put calls and errors on the wire. */
export interface Protocol {
  read(request: Request): Promise<Invocation>;
  reply(operation: string, output: object): Response;
  fail(error: AwsError): Response;
}

/** Lake Formation. An error's type is in a header, and not in the body. */
const restJson: Protocol = {
  read: async (request) => ({
    operation: new URL(request.url).pathname.slice(1),
    input: await readJson(request),
  }),
  reply: (_, output) => respond(200, "application/json", JSON.stringify(output)),
  fail: ({ name, message, status }) =>
    respond(status, "application/json", JSON.stringify({ Message: message }), { "x-amzn-ErrorType": name }),
};

/** Glue. */
const awsJson: Protocol = {
  read: async (request) => ({
    operation: request.headers.get("x-amz-target")?.replace("AWSGlue.", "") ?? "",
    input: await readJson(request),
  }),
  reply: (_, output) => respond(200, "application/x-amz-json-1.1", JSON.stringify(output)),
  fail: ({ name, message, status }) =>
    respond(status, "application/x-amz-json-1.1", JSON.stringify({ __type: name, Message: message })),
};

/** STS and IAM, which have names of their own for the common errors. */
const query: Protocol = {
  async read(request) {
    const { Action = "", ...input } = Object.fromEntries(new URLSearchParams(await request.text()));
    return { operation: Action, input };
  },
  reply: (operation, output) =>
    respond(200, "text/xml", xml({ [`${operation}Response`]: { [`${operation}Result`]: output } })),
  fail({ name, message, status }) {
    const error = {
      Type: status < 500 ? "Sender" : "Receiver",
      Code: QUERY_CODES[name] ?? name,
      Message: message,
    };
    const denied = name === "AccessDeniedException";
    return respond(denied ? 403 : status, "text/xml", xml({ ErrorResponse: { Error: error } }));
  },
};

const QUERY_CODES: Readonly<Record<string, string>> = {
  AccessDeniedException: "AccessDenied",
  ExpiredTokenException: "ExpiredToken",
  InvalidInputException: "ValidationError",
  ThrottlingException: "Throttling",
  UnknownOperationException: "InvalidAction",
  UnrecognizedClientException: "InvalidClientTokenId",
};

export function protocolOf({ headers }: Request): Protocol {
  if (headers.has("x-amz-target")) return awsJson;
  return headers.get("content-type")?.includes("x-www-form-urlencoded") ? query : restJson;
}

/** The key and the service in a SigV4 `Authorization` header. The signature itself is not checked. */
export function signerOf({ headers }: Request): { accessKeyId: string; service: string } | undefined {
  const scope = /^AWS4-HMAC-SHA256 Credential=([^/]+)\/\d{8}\/[^/]+\/([^/]+)\/aws4_request/;
  const [, accessKeyId, service] = scope.exec(headers.get("authorization") ?? "") ?? [];
  return accessKeyId && service ? { accessKeyId, service } : undefined;
}

async function readJson(request: Request): Promise<unknown> {
  const body = await request.text();
  try {
    return JSON.parse(body || "{}");
  } catch {
    throw new AwsError("SerializationException", "The request body is not valid JSON.");
  }
}

function xml(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(html`${value}`);
  return Object.entries(value)
    .map(([name, child]) => `<${name}>${xml(child)}</${name}>`)
    .join("");
}

function respond(status: number, type: string, body: string, headers: Record<string, string> = {}): Response {
  return new Response(body, {
    status,
    headers: { "content-type": type, "x-amzn-RequestId": randomUUID(), ...headers },
  });
}
