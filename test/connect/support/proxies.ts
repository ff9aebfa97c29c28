import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Certificate } from "../../../src/support/certificate.ts";
import { listen, take } from "./loopback.ts";

interface ProxyOptions {
  /** The loopback port that every request is joined to, whatever it asked for. */
  readonly to: number;
  readonly credentials?: string;
  readonly certificate?: Certificate;
  /** A SOCKS reply code or an HTTP status to refuse with. */
  readonly refusal?: number;
  /** Sends the server's first bytes in one write with the proxy's own answer. */
  readonly coalesce?: boolean;
}

interface TestProxy {
  readonly address: string;
  /** Each `host:port` that a client asked for. */
  readonly requests: string[];
}

/** RFC 1928, with the authentication of RFC 1929. */
export async function socksProxy(options: ProxyOptions): Promise<TestProxy> {
  const requests: string[] = [];
  const server = createServer((client) => serve(client).catch(() => client.destroy()));
  return { address: `127.0.0.1:${await listen(server)}`, requests };

  async function serve(client: Socket): Promise<unknown> {
    const counted = async () => take(client, (await take(client, 1)).readUInt8());
    await take(client, 1);
    const method = options.credentials ? 2 : 0;
    if (!(await counted()).includes(method)) return client.end(Buffer.of(5, 0xff));
    client.write(Buffer.of(5, method));
    if (options.credentials) {
      await take(client, 1);
      if (`${await counted()}:${await counted()}` !== options.credentials) return client.end(Buffer.of(1, 1));
      client.write(Buffer.of(1, 0));
    }
    const isName = (await take(client, 4))[3] === 3;
    const host = isName ? await counted() : (await take(client, 4)).join(".");
    requests.push(`${host}:${(await take(client, 2)).readUInt16BE()}`);
    const reply = Buffer.of(5, options.refusal ?? 0, 0, 1, 0, 0, 0, 0, 0, 0);
    return options.refusal ? client.end(reply) : join(client, reply, options);
  }
}

export async function httpProxy(options: ProxyOptions): Promise<TestProxy> {
  const requests: string[] = [];
  const server = options.certificate ? https.createServer(options.certificate) : http.createServer();
  server.on("connect", (request: http.IncomingMessage, client: Duplex) => {
    requests.push(request.url ?? "");
    const expected = options.credentials && `Basic ${Buffer.from(options.credentials).toString("base64")}`;
    const refusal = request.headers["proxy-authorization"] === expected ? options.refusal : 407;
    if (refusal) client.end(`HTTP/1.1 ${refusal} No\r\nContent-Length: 0\r\n\r\n`);
    else join(client, Buffer.from("HTTP/1.1 200 OK\r\n\r\n"), options).catch(() => client.destroy());
  });
  return { address: `127.0.0.1:${await listen(server)}`, requests };
}

/** A port forward, like `ssh -L`, that hangs up on its first `drops` clients. */
export function forward(to: number, { host = "127.0.0.1", drops = 0 } = {}): Promise<number> {
  let seen = 0;
  const server = createServer((client) =>
    seen++ < drops ? client.destroy() : join(client, Buffer.alloc(0), { to }),
  );
  return listen(server, host);
}

async function join(client: Duplex, reply: Buffer, { to, coalesce }: ProxyOptions): Promise<void> {
  const server = connect(to, "127.0.0.1").on("error", () => client.destroy());
  client.on("error", () => {}).on("close", () => server.destroy());
  client.write(Buffer.concat([reply, ...(coalesce ? await once(server, "data") : [])]));
  client.pipe(server).pipe(client);
}
