import { once } from "node:events";
import { createServer, STATUS_CODES } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { type Flakiness, flakyMishap, type Mishap, Mishaps } from "./mishaps.ts";
import type { SeenRequest, Simulator } from "./simulator.ts";

export interface ServeOptions {
  /** The simulator's `env`, given its address. */
  readonly env?: (url: string) => Readonly<Record<string, string>>;
  /** A key and a certificate in PEM form, to serve https. */
  readonly tls?: { readonly key: string; readonly cert: string };
  /** Added to every request, as a network's round trip would be. */
  readonly latencyMs?: number;
  /** How the vendor words an injected status, such as 429. */
  readonly refusal?: (status: number, request: Request) => Response;
  /** The current value of the simulator's `flaky` switch. */
  readonly flaky?: () => Flakiness;
}

export interface Served extends Simulator {
  readonly mishaps: Mishaps;
}

/** What is used of a Hono app. */
interface App {
  fetch(request: Request, bindings: object): Response | Promise<Response>;
}

/** Serves an app on a free loopback port. */
export async function serve(app: App, options: ServeOptions = {}): Promise<Served> {
  const requests: SeenRequest[] = [];
  const mishaps = new Mishaps();

  const listener = getRequestListener(
    async (request, bindings) => {
      const seen = { method: request.method, url: bindings.incoming.url ?? "/" };
      requests.push(seen);
      const mishap = mishaps.strike(seen) ?? flakyMishap(options.flaky?.() ?? "off", requests.length);
      if (options.latencyMs) await sleep(options.latencyMs);
      if (mishap?.kind === "html") return htmlPage(mishap.status ?? 502);
      if (mishap?.kind === "reply") return mishap.reply(request);
      if (mishap?.kind === "status") return refuse(mishap, request, options);
      const response = await app.fetch(request, bindings);
      if (mishap?.kind === "lost-reply") bindings.incoming.socket.destroy();
      return response;
    },
    // The client under test may share this process, and must keep the real Request and Response.
    { overrideGlobalObjects: false },
  );

  const server = options.tls ? createTlsServer(options.tls, listener) : createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `${options.tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    env: options.env?.(url) ?? {},
    requests,
    mishaps,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

export function htmlPage(status: number, title: string = `${status} ${STATUS_CODES[status]}`): Response {
  const page = `<!doctype html>\n<html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>\n`;
  return new Response(page, { status, headers: { "content-type": "text/html; charset=utf-8" } });
}

function refuse(
  { status, retryAfterSeconds }: Extract<Mishap, { kind: "status" }>,
  request: Request,
  options: ServeOptions,
): Response {
  const response = options.refusal?.(status, request) ?? new Response(STATUS_CODES[status], { status });
  if (retryAfterSeconds !== undefined) response.headers.set("retry-after", String(retryAfterSeconds));
  return response;
}
