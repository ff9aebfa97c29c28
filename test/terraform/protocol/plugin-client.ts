/** Launches a plugin and calls it as Terraform does, for what no Terraform command can be made to do. */
import { spawn } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { type ClientHttp2Session, connect } from "node:http2";
import { text } from "node:stream/consumers";
import * as tls from "node:tls";
import { type Certificate, selfSignedCertificate } from "../../../src/support/certificate.ts";
import { MAGIC_COOKIE } from "../../../src/terraform/protocol/serve.ts";

export const identity = selfSignedCertificate(["localhost"]);

export async function launchPlugin(args: readonly string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE, PLUGIN_CLIENT_CERT: identity.cert, ...env },
  });
  const stderr = text(child.stderr);
  const exited = once(child, "close").then(async ([code]) => ({ code, stderr: await stderr }));
  const firstLine = once(child.stdout, "data").then(String);
  const handshake = await Promise.race([firstLine, exited.then(() => "")]);
  const [, , network, address = "", , der = ""] = handshake.trim().split("|");

  function dial(client: Partial<Certificate> = identity): ClientHttp2Session {
    const [host, port] = address.split(":");
    const socket = tls.connect({
      ...(network === "unix" ? { path: address } : { host, port: Number(port) }),
      ...client,
      ca: new X509Certificate(Buffer.from(der, "base64")).toString(),
      servername: "localhost",
      ALPNProtocols: ["h2"],
    });
    return connect("https://localhost", { createConnection: () => socket }).on("error", () => {});
  }

  return { child, exited, handshake, network, address, dial };
}

export function frame(message: Uint8Array = new Uint8Array(), length = message.length): Buffer {
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(length, 1);
  return Buffer.concat([prefix, message]);
}

export interface Outcome {
  readonly status: number;
  readonly reason: string;
  readonly reply: Buffer;
}

export function call(session: ClientHttp2Session, method: string, body = frame()): Promise<Outcome> {
  const service = method === "Shutdown" ? "plugin.GRPCController" : "tfplugin6.Provider";
  const stream = session.request({
    ":method": "POST",
    ":path": `/${service}/${method}`,
    "content-type": "application/grpc",
  });
  const chunks: Buffer[] = [];
  const headers: Record<string, unknown> = {};
  const keep = (more: object) => Object.assign(headers, more);
  stream.on("response", keep).on("trailers", keep);
  stream.on("data", (chunk: Buffer) => chunks.push(chunk)).end(body);
  return new Promise((resolve, reject) => {
    stream.on("error", reject).on("close", () => {
      if (headers["grpc-status"] === undefined) return reject(new Error("closed with no status"));
      resolve({
        status: Number(headers["grpc-status"]),
        reason: decodeURIComponent(String(headers["grpc-message"] ?? "")),
        reply: Buffer.concat(chunks).subarray(5),
      });
    });
  });
}
