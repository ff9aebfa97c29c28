import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, isIP, type Socket } from "node:net";
import { Fault, messageOf, type Notice } from "../engine/fault.ts";
import { type Address, formatAddress, isLoopback, type SocketFile } from "./address.ts";
import { bypassesProxy, type ProxyServer, parseProxy } from "./proxy.ts";

/** The way to a server. `at` is the argument that named the target. */
export type Route = { readonly at: Notice["at"] } & (
  | { readonly target: Address | SocketFile; readonly proxy?: undefined }
  | { readonly target: Address; readonly proxy: ProxyServer }
);

/** Through the proxy that a connection's settings name, unless they exempt the target. */
export function routeTo(
  target: Address | SocketFile,
  { proxy, no_proxy: exempt }: { readonly proxy: string | null; readonly no_proxy: string | null },
  at: Notice["at"],
): Route {
  if ("path" in target || !proxy || bypassesProxy(target, exempt ?? "")) return { target, at };
  return { target, proxy: parseProxy(proxy, ["proxy"]), at };
}

/** Whether bytes sent along this route cross no network. */
export function isLocal({ target, proxy }: Route): boolean {
  return "path" in target || (isLoopback(target.host) && (proxy === undefined || isLoopback(proxy.host)));
}

export function describeRoute({ target, proxy }: Route): string {
  return formatAddress(target) + (proxy ? ` through the proxy ${formatAddress(proxy)}` : "");
}

export function unreachable(route: Route, found: string): Fault {
  const check =
    "path" in route.target ? "the socket's path and permissions" : "the host, the port and any firewall";
  return new Fault(
    `Cannot reach ${describeRoute(route)}`,
    `${found}. Check that the server is running, and check ${check}.`,
    { at: route.at, kind: "unreachable" },
  );
}

/** What was sent on it may or may not have been carried out. */
export function connectionLost(product: string, address: string, cause: unknown): Fault {
  const detail = `${address} stopped answering. Run again: the next run finishes the job.`;
  return new Fault(`The connection to ${product} was lost`, detail, { kind: "interrupted", cause });
}

/**
 * Opens a byte stream to the target, which is destroyed when `signal` fires. Start reading before the next
 * turn of the event loop: a server that speaks first may have done so already.
 */
export async function dial(route: Route, signal: AbortSignal): Promise<Socket> {
  const socket = route.proxy
    ? await tunnel(route.target, route.proxy, signal)
    : await connectTo(route.target, signal).catch((error: unknown) => {
        throw unreachable(route, networkCause(error));
      });
  return socket.setNoDelay(true).setKeepAlive(true, 30_000);
}

async function connectTo(target: Address | SocketFile, signal: AbortSignal): Promise<Socket> {
  const socket = connect("path" in target ? target : { host: target.host, port: target.port });
  signal.addEventListener("abort", () => socket.destroy());
  await once(socket, "connect", { signal });
  return socket;
}

/** A name with several addresses fails with one error for each, and no message of its own. */
function networkCause(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join(", ") : messageOf(error);
}

/** Answers that are about the proxy itself, which waiting will not change. */
const lasting =
  /authentication|NotAllowed|NotSupported|invalid socks|certificate|SSL routines|Parse Error|^HTTP (?!408|429|5)/i;

async function tunnel(target: Address, proxy: ProxyServer, signal: AbortSignal): Promise<Socket> {
  try {
    return await (proxy.protocol === "socks5" ? socksTunnel : httpTunnel)(target, proxy, signal);
  } catch (error) {
    // No `cause`: the SOCKS client's errors carry the proxy's password.
    const found = networkCause(error).trim();
    throw new Fault(
      `The proxy ${formatAddress(proxy)} gave no connection to ${formatAddress(target)}`,
      `${found}. Check the proxy's URL and credentials, and that it may reach the server. ` +
        `To connect directly, add ${target.host} to NO_PROXY.`,
      { at: proxy.at, kind: lasting.test(found) ? undefined : "unreachable" },
    );
  }
}

async function socksTunnel(target: Address, proxy: ProxyServer, signal: AbortSignal): Promise<Socket> {
  const { SocksClient } = await import("socks");
  signal.throwIfAborted();
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    destination: target,
    proxy: { type: 5, host: proxy.host, port: proxy.port, userId: proxy.username, password: proxy.password },
    existing_socket: await connectTo(proxy, signal),
  });
  return socket;
}

async function httpTunnel(target: Address, proxy: ProxyServer, signal: AbortSignal): Promise<Socket> {
  const { protocol, host, port, username, password } = proxy;
  const authority = formatAddress(target);
  const credentials = Buffer.from(`${username}:${password}`).toString("base64");
  const request = (protocol === "https" ? https : http).request({
    host,
    port,
    // Left out, the proxy's certificate would be checked against the Host header.
    servername: isIP(host) ? "" : host,
    method: "CONNECT",
    path: authority,
    headers: {
      host: authority,
      ...((username || password) && { "proxy-authorization": `Basic ${credentials}` }),
    },
    agent: false,
    signal,
  });
  return new Promise((resolve, reject) => {
    request.on("error", reject).on("connect", ({ statusCode = 0 }, socket, head) => {
      signal.addEventListener("abort", () => socket.destroy());
      if (head.length > 0) socket.unshift(head);
      if (statusCode >= 200 && statusCode < 300) resolve(socket);
      else reject(new Error(`HTTP ${statusCode} ${http.STATUS_CODES[statusCode] ?? ""}`));
    });
    request.end();
  });
}
