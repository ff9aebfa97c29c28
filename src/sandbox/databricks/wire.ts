import type { Context, Hono } from "hono";
import { isInteger, parse, stringify } from "lossless-json";
import type { ZodType } from "zod";
import { ApiError } from "./errors.ts";
import type { Caller } from "./identity/directory.ts";

export interface Session {
  Variables: { caller: Caller };
}
export type Api = Hono<Session>;
export type Call = Context<Session>;

/** Ids are 64-bit JSON numbers, so they travel as bigints. */
export function json(body: object, status = 200): Response {
  return new Response(stringify(body), { status, headers: { "content-type": "application/json" } });
}

export async function bodyOf<Body>(call: Call, shape: ZodType<Body>): Promise<Body> {
  const text = await call.req.text();
  try {
    return shape.parse(parse(text || "{}", null, (digits) => (isInteger(digits) ? BigInt : Number)(digits)));
  } catch (error) {
    throw new ApiError(400, "MALFORMED_REQUEST", `Invalid JSON given in the body of the request: ${error}`);
  }
}

export function integerParameter(call: Call, name: string): number | undefined {
  const text = call.req.query(name);
  if (text === undefined) return undefined;
  if (!isInteger(text)) throw new ApiError(400, "MALFORMED_REQUEST", `Could not parse ${name}: ${text}`);
  return Number(text);
}

/** The service leaves an empty list out of its replies. */
export function unlessEmpty<Item>(items: readonly Item[]): readonly Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
