import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** What becomes of the bytes at which a connection is cut. */
export type Loss = "request" | "answer";

interface Trap {
  readonly pattern: RegExp;
  readonly loss: Loss;
}

/** A loopback TCP proxy that stands for a network: it delays, counts and cuts. */
export class DelayProxy {
  /** Connections accepted. */
  connections = 0;
  /** Times that a client spoke and the server answered, over all connections. Pipelined requests count once. */
  roundTrips = 0;
  readonly #server: Server;
  readonly #roundTripMs: number;
  readonly #sockets = new Set<Socket>();
  #trap: Trap | undefined;

  private constructor(targetPort: number, roundTripMs: number) {
    this.#roundTripMs = roundTripMs;
    const options = { noDelay: true, allowHalfOpen: true };
    this.#server = createServer(options, (client) =>
      this.#join(client, connect({ ...options, host: "127.0.0.1", port: targetPort })),
    );
  }

  static async start(targetPort: number, roundTripMs = 0): Promise<DelayProxy> {
    const proxy = new DelayProxy(targetPort, roundTripMs);
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  get endpoint(): string {
    return `127.0.0.1:${this.port}`;
  }

  /** Cuts every open connection. New ones are still accepted. */
  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /**
   * Cuts the next connection that sends `pattern` in clear text, once. With "request" the server never
   * sees it. With "answer" the server acts on it, and the client never learns that.
   */
  cutAt(pattern: RegExp, loss: Loss): void {
    this.#trap = { pattern, loss };
  }

  async close(): Promise<void> {
    this.cut();
    await once(this.#server.close(), "close");
  }

  #join(client: Socket, server: Socket): void {
    this.connections++;
    let asked = false;
    let doomed = false;
    const cut = (): void => {
      client.destroy();
      server.destroy();
    };
    // The whole delay lies on the way back: one timer is more exact than two.
    const [toServer, toClient] = [delayLine(0), delayLine(this.#roundTripMs)];
    client.on("data", (chunk) => {
      const loss = this.#spring(chunk);
      if (loss === "request") return cut();
      doomed ||= loss === "answer";
      asked = true;
      toServer(() => server.write(chunk));
    });
    server.on("data", (chunk) => {
      if (doomed) return cut();
      toClient(() => {
        if (asked) this.roundTrips++;
        asked = false;
        client.write(chunk);
      });
    });
    for (const [from, to, line] of [
      [client, server, toServer],
      [server, client, toClient],
    ] as const) {
      this.#sockets.add(from);
      from.on("end", () => line(() => to.end()));
      from.on("error", () => line(cut));
      from.on("close", () => this.#sockets.delete(from));
    }
  }

  #spring(chunk: Buffer): Loss | undefined {
    const trap = this.#trap;
    if (!trap?.pattern.test(chunk.toString())) return undefined;
    this.#trap = undefined;
    return trap.loss;
  }
}

/** Runs each action `ms` after it was handed in, in order. Delays overlap, as they do on a wire. */
function delayLine(ms: number): (action: () => void) => void {
  let last: Promise<unknown> = Promise.resolve();
  return (action) => {
    last = Promise.all([last, ms > 0 && sleep(ms)]).then(action);
  };
}
