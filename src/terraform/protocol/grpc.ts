/**
 * Unary gRPC calls over mutual TLS, which is all that Terraform makes. A general gRPC library costs more to
 * load than the rest of the provider's start-up, and Terraform launches the provider several times a command.
 */
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import {
  createSecureServer,
  type Http2SecureServer,
  type Http2Session,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import type { ListenOptions } from "node:net";
import type { TLSSocket } from "node:tls";
import { messageOf } from "../../engine/fault.ts";
import type { Certificate } from "../../support/certificate.ts";

export type Method = (request: Uint8Array) => Uint8Array | Promise<Uint8Array>;

/** Methods by their name, inside services by their full name. */
export type Services = Readonly<Record<string, Readonly<Record<string, Method>>>>;

const MIB = 2 ** 20;
const MESSAGE_LIMIT = 256 * MIB;

/** A message follows one byte that says whether it is compressed, and four that give its length. */
const PREFIX = 5;

const STATUS = { ok: 0, resourceExhausted: 8, unimplemented: 12, internal: 13 } as const;
const HEADERS = { ":status": 200, "content-type": "application/grpc" };

export class GrpcServer {
  readonly #server: Http2SecureServer;
  readonly #sessions = new Set<Http2Session>();
  readonly #calls = new Set<Promise<void>>();

  /** Only the holder of `clientCertificate` (PEM) may connect. */
  constructor(services: Services, own: Certificate, clientCertificate: string) {
    const methods = new Map(
      Object.entries(services).flatMap(([service, byName]) =>
        Object.entries(byName).map(([name, method]) => [`/${service}/${name}`, method]),
      ),
    );
    const client = new X509Certificate(clientCertificate).raw;
    this.#server = createSecureServer({
      ...own,
      // The client's certificate is pinned below, and the handshake proves that it holds the key. Naming it as
      // an authority instead would make Node load all its root certificates, a fifth of our start-up.
      ca: [],
      requestCert: true,
      rejectUnauthorized: false,
      // In MB. Past its default of 10, Node turns new calls away while a large reply is being sent.
      maxSessionMemory: 4096,
    });
    this.#server.on("session", (session) => {
      const presented = (session.socket as TLSSocket).getPeerX509Certificate();
      if (presented?.raw.equals(client)) this.#serve(session, methods);
      else session.destroy();
    });
  }

  /** Resolves to the socket's path, or to `host:port`. */
  async listen(options: ListenOptions): Promise<string> {
    await once(this.#server.listen(options), "listening");
    const address = this.#server.address();
    return typeof address === "string" ? address : `${address?.address}:${address?.port}`;
  }

  /** Takes no new call, and resolves when those under way have ended, whether or not their client is still there. */
  async close(): Promise<void> {
    this.#server.close();
    const closing = [...this.#sessions].map((session) => new Promise<void>((done) => session.close(done)));
    await Promise.all(closing);
    await Promise.all(this.#calls);
  }

  #serve(session: Http2Session, methods: ReadonlyMap<string, Method>): void {
    this.#sessions.add(session);
    session.once("close", () => this.#sessions.delete(session));
    session.on("stream", (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
      stream.on("error", () => {}); // The client gave the call up, so nobody is left to tell.
      const method = methods.get(headers[":path"] ?? "");
      if (method) receive(stream, (request) => this.#track(answer(stream, method, request)));
      else refuse(stream, STATUS.unimplemented, "no such method");
    });
  }

  #track(call: Promise<void>): void {
    this.#calls.add(call);
    void call.then(() => this.#calls.delete(call));
  }
}

function receive(stream: ServerHttp2Stream, onRequest: (request: Buffer) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    const announced = size < PREFIX ? 0 : Buffer.concat(chunks, PREFIX).readUInt32BE(1);
    if (Math.max(announced, size - PREFIX) > MESSAGE_LIMIT) {
      stream.removeAllListeners("data");
      refuse(stream, STATUS.resourceExhausted, "the request is over the limit of 256 MiB");
    }
  });
  stream.on("end", () => {
    if (stream.headersSent || stream.closed) return;
    const body = Buffer.concat(chunks, size);
    if (size < PREFIX || body.readUInt32BE(1) !== size - PREFIX) {
      refuse(stream, STATUS.internal, "expected exactly one message");
    } else if (body[0] !== 0) refuse(stream, STATUS.unimplemented, "compression is not supported");
    else onRequest(body.subarray(PREFIX));
  });
}

async function answer(stream: ServerHttp2Stream, method: Method, request: Buffer): Promise<void> {
  try {
    const reply = await method(request);
    if (reply.length > MESSAGE_LIMIT) {
      return refuse(stream, STATUS.resourceExhausted, "the reply is over the limit of 256 MiB");
    }
    const body = Buffer.allocUnsafe(PREFIX + reply.length);
    body.writeUInt8(0);
    body.writeUInt32BE(reply.length, 1);
    body.set(reply, PREFIX);
    stream.respond(HEADERS, { waitForTrailers: true });
    stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": STATUS.ok }));
    stream.end(body);
  } catch (error) {
    refuse(stream, STATUS.internal, messageOf(error));
  }
}

function refuse(stream: ServerHttp2Stream, status: number, reason: string): void {
  if (stream.closed || stream.destroyed) return;
  const outcome = { "grpc-status": status, "grpc-message": encodeURIComponent(reason) };
  stream.respond({ ...HEADERS, ...outcome }, { endStream: true });
  // A streaming client never ends its side, and an open stream would hold the session open.
  stream.close();
}
