import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Exchange {
  readonly method: string;
  readonly url: string;
  readonly sent: string;
  status: number;
  reply: string;
  /** Set it to drop the connection in place of the reply. */
  lost?: boolean;
}

export interface Tap {
  readonly url: string;
  /** Sees each exchange, and may alter it, after the service has answered and before the client is told. */
  onReply?: (exchange: Exchange) => unknown;
  close(): void;
}

/** A loopback stand-in for a workspace's host, real or simulated, which passes every request on to it. */
export async function startTap(host: string): Promise<Tap> {
  const server = createServer(async (request, response) => {
    const { method = "GET", url = "/" } = request;
    const sent = await text(request);
    const headers = {
      authorization: request.headers.authorization ?? "",
      "content-type": "application/json",
    };
    const answer = await fetch(host + url, { method, headers, body: sent || undefined });
    const exchange: Exchange = { method, url, sent, status: answer.status, reply: await answer.text() };
    await tap.onReply?.(exchange);
    if (exchange.lost) return void response.destroy();
    const passed = [...answer.headers].filter(([name]) =>
      /^(content-type|retry-after|x-databricks-.*)$/.test(name),
    );
    response.writeHead(exchange.status, Object.fromEntries(passed)).end(exchange.reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const tap: Tap = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
  return tap;
}
