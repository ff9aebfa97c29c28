import { subscribe } from "node:diagnostics_channel";
import type { ClientRequest, IncomingMessage } from "node:http";

/**
 * Node drops a connection after a reply that gives no length, even a reply to HEAD, which has no body to measure.
 * An ACL is read with HEAD, so each read would pay for a TLS handshake. The pipeline does not hand out its requests.
 */
export function keepAliveAfterHead(userAgent: string): void {
  subscribe("http.client.response.finish", (message) => {
    const { request, response } = message as { request: ClientRequest; response: IncomingMessage };
    const isOurs = request.method === "HEAD" && request.getHeader("user-agent") === userAgent;
    const staysOpen = response.httpVersion === "1.1" && !/close/i.test(response.headers.connection ?? "");
    if (isOurs && staysOpen) request.shouldKeepAlive = true;
  });
}
