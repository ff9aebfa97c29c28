import type { IncomingHttpHeaders } from "node:http";
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { Fault, messageOf } from "../../engine/fault.ts";
import { isLoopback } from "../address.ts";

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
  readonly #direct: Dispatcher;
  readonly #proxied: Dispatcher;
  readonly #signal: AbortSignal;

  constructor({ timeoutSeconds, verify, signal }: TransportOptions) {
    const tls = { rejectUnauthorized: verify };
    const options = {
      headersTimeout: timeoutSeconds * 1000,
      bodyTimeout: timeoutSeconds * 1000,
      connect: tls,
    };
    this.#direct = new Agent(options);
    this.#proxied = new EnvHttpProxyAgent({ ...options, requestTls: tls });
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      for (const dispatcher of [this.#direct, this.#proxied]) void dispatcher.destroy();
    });
  }

  async send({ url, method, headers, body }: Request): Promise<Reply> {
    const local = isLoopback(url.hostname.replace(/^\[|\]$/g, ""));
    if (url.protocol !== "https:" && !local) {
      throw new Fault(`${url.origin} is not encrypted`, "Credentials would be sent in the clear. Use https.");
    }
    try {
      const reply = await request(url, {
        method,
        body,
        headers: { accept: "application/json", "user-agent": "grantwise", ...headers },
        dispatcher: local ? this.#direct : this.#proxied,
      });
      return { status: reply.statusCode, headers: reply.headers, text: await reply.body.text() };
    } catch (error) {
      this.#signal.throwIfAborted();
      throw networkFault(url, error);
    }
  }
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
