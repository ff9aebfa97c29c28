import type { IncomingHttpHeaders } from "node:http";
import { Agent, buildConnector, type Dispatcher, request } from "undici";
import { getOrCreate } from "../../engine/collections.ts";
import { Fault, isFault, messageOf } from "../../engine/fault.ts";
import { hostOf, isLoopback } from "../address.ts";
import { withDeadline } from "../attempts.ts";
import { dial, unreachable } from "../dial.ts";
import { bypassesProxy, parseProxy } from "../proxy.ts";

export interface Request {
  readonly method: "GET" | "POST" | "PUT" | "PATCH";
  readonly url: URL;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  /** What messages call it, in place of its path. */
  readonly label?: string;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

export interface TransportOptions {
  readonly timeoutSeconds: number;
  readonly verify: boolean;
  readonly signal: AbortSignal;
}

/** The request left, or may have, and no whole reply came. */
const UNANSWERED =
  /^(ECONNRESET|EPIPE|UND_ERR_(SOCKET|HEADERS_TIMEOUT|BODY_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH))$/;

/** Sends each request once, over kept connections. It follows no redirect, so credentials stay with their host. */
export class Transport {
  readonly #options: TransportOptions;
  /** By origin. */
  readonly #dispatchers = new Map<string, Dispatcher>();

  constructor(options: TransportOptions) {
    this.#options = options;
    options.signal.addEventListener("abort", () => {
      for (const dispatcher of this.#dispatchers.values()) void dispatcher.destroy();
    });
  }

  async send({ url, method, headers, body }: Request): Promise<Reply> {
    const dispatcher = getOrCreate(this.#dispatchers, url.origin, () => dispatcherFor(url, this.#options));
    try {
      const reply = await request(url, {
        method,
        body,
        headers: { accept: "application/json", "user-agent": "grantwise", ...headers },
        dispatcher,
      });
      return { status: reply.statusCode, headers: reply.headers, text: await reply.body.text() };
    } catch (error) {
      this.#options.signal.throwIfAborted();
      throw isFault(error) ? error : networkFault(url, error);
    }
  }
}

function dispatcherFor(url: URL, { timeoutSeconds, verify, signal }: TransportOptions): Dispatcher {
  const target = { host: hostOf(url), port: Number(url.port || 443) };
  const isLocal = isLoopback(target.host);
  if (url.protocol !== "https:" && !isLocal) {
    throw new Fault(`${url.origin} is not encrypted`, "Credentials would be sent in the clear. Use https.");
  }
  const timeouts = { headersTimeout: timeoutSeconds * 1000, bodyTimeout: timeoutSeconds * 1000 };
  const tls = { rejectUnauthorized: verify };
  const { HTTPS_PROXY, https_proxy, NO_PROXY, no_proxy } = process.env;
  const named = HTTPS_PROXY || https_proxy;
  if (!named || isLocal || bypassesProxy(target, NO_PROXY || no_proxy || "")) {
    return new Agent({ ...timeouts, connect: tls });
  }
  const route = { target, proxy: parseProxy(named, undefined), at: undefined };
  const deadline = { seconds: timeoutSeconds, signal, late: () => unreachable(route, "It did not answer") };
  const secure = buildConnector(tls);
  const connect: buildConnector.connector = (options, done) => {
    withDeadline(deadline, (failed) => dial(route, failed)).then(
      (httpSocket) => secure({ ...options, httpSocket }, done),
      (error: Error) => done(error, null),
    );
  };
  return new Agent({ ...timeouts, connect });
}

function networkFault({ host }: URL, error: unknown): Fault {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  const found = messageOf(error) || code;
  if (UNANSWERED.test(code)) {
    return new Fault(`${host} did not answer`, `${found}. Run it again.`, { kind: "interrupted" });
  }
  const advice = /CERT|SIGNATURE/.test(code)
    ? "To trust a private authority, name its file in NODE_EXTRA_CA_CERTS."
    : "Check the host, and HTTPS_PROXY if the network needs one.";
  return new Fault(`Cannot reach ${host}`, `${found}. ${advice}`, { kind: "unreachable" });
}
