import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import type { AddressInfo, Server, Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tls from "node:tls";
import { expect, onTestFinished, vi } from "vitest";
import { Fault } from "../../../src/engine/fault.ts";

const { createSecureContext } = tls;

export const never = new AbortController().signal;

/** Listens on a free loopback port until the test ends. */
export async function listen(server: Server, host = "127.0.0.1"): Promise<number> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await once(server.listen(0, host), "listening");
  return (server.address() as AddressInfo).port;
}

/** Waits for exactly `length` bytes, and leaves the rest in the stream. */
export async function take(socket: Socket, length: number): Promise<Buffer> {
  if (length === 0) return Buffer.alloc(0);
  for (;;) {
    const bytes: Buffer | null = socket.read(length);
    if (bytes?.length === length) return bytes;
    if (socket.readableEnded || bytes) throw new Error("The peer hung up");
    await once(socket, "readable");
  }
}

export async function temporaryFolder(): Promise<string> {
  const path = await mkdtemp(join(tmpdir(), "grantwise-connect-"));
  onTestFinished(() => rm(path, { recursive: true }));
  return path;
}

/** Stands in for NODE_EXTRA_CA_CERTS, which Node reads only when it starts. */
export function trustByDefault(ca: string): void {
  const spy = vi
    .spyOn(tls, "createSecureContext")
    .mockImplementation((options) => createSecureContext({ ...options, ca: options?.ca ?? ca }));
  onTestFinished(() => spy.mockRestore());
}

export async function faultOf(work: Promise<unknown>): Promise<Fault> {
  const outcome = await work.then(
    () => "success",
    (error: unknown) => error,
  );
  expect(outcome).toBeInstanceOf(Fault);
  return outcome as Fault;
}
