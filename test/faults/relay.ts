import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import pRetry from "p-retry";
import type { Upstream } from "./upstreams.ts";

/** A write, held up on its way. Unless it is cut, it goes on when the trap returns. */
export interface Caught {
  /** Lets the server carry out this write, and holds back the answer. */
  carryOut(): Promise<void>;
  /** Ends the connection, after sending the client `words` if there are any. */
  cut(words?: Buffer): Promise<void>;
}

type Trap = (caught: Caught) => unknown;

/** A loopback relay that tells writes from reads, so that a fault can strike any one of them. */
export class Relay {
  /** For each write so far, whether it was the last in its request. */
  readonly writes: boolean[] = [];
  /** Runs when the server has answered a write, and before the client knows. */
  afterWrite: () => Promise<unknown> = async () => {};
  /** While it is set, connections are accepted and nothing more. */
  hangs = false;
  port = 0;
  readonly #upstream: Upstream;
  readonly #server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => this.#join(client));
  readonly #sockets = new Set<Socket>();
  readonly #traps = new Map<number, Trap>();

  constructor(upstream: Upstream) {
    this.#upstream = upstream;
  }

  /** After `close`, it takes the same port again. An outgoing connection may have that for a moment. */
  async open(): Promise<this> {
    await pRetry(() => once(this.#server.listen(this.port, "127.0.0.1"), "listening"), { minTimeout: 50 });
    this.port = (this.#server.address() as AddressInfo).port;
    return this;
  }

  /** Drops every connection, and refuses new ones. */
  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  nextConnection(): Promise<unknown> {
    return once(this.#server, "connection");
  }

  /** Resolves when the trap has run. Writes count from 0. */
  trap(write: number, trap: Trap): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#traps.set(write, (caught) => Promise.resolve(trap(caught)).then(resolve, reject));
    });
  }

  #join(client: Socket): void {
    const server = this.#upstream.dial();
    const [toServer, toClient] = [inTurn(), inTurn()];
    /** While the answer to a write is due, what must happen before the client has it. */
    let beforeAnswer: (() => Promise<unknown>) | undefined;
    let isCut = false;
    for (const socket of [client, server]) {
      this.#sockets.add(socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket)));
    }
    const closed = new Promise((resolve) => server.on("close", resolve));
    client.on("end", () => server.end()).on("close", () => server.end());
    server.on("close", () => toClient(() => this.hangs || isCut || client.destroySoon()));
    server.on("data", (answer) =>
      toClient(async () => {
        const due = beforeAnswer;
        beforeAnswer = undefined;
        await due?.();
        if (!this.hangs && !isCut) client.write(answer);
      }),
    );

    const send = (request: Buffer, held?: Promise<void>): Promise<unknown> => {
      const answered = new Promise((resolve, reject) => {
        beforeAnswer = () =>
          this.afterWrite()
            .then(resolve, reject)
            .then(() => held);
      });
      server.write(request);
      return Promise.race([answered, closed]);
    };
    const pass = async (request: Buffer): Promise<unknown> => {
      if (this.hangs) return;
      const prefixes = this.#upstream.writesIn(request);
      const first = this.writes.length;
      this.writes.push(...prefixes.map((prefix) => prefix === request));
      const index = prefixes.findIndex((_, each) => this.#traps.has(first + each));
      if (index < 0) return prefixes.length > 0 ? send(request) : server.write(request);

      let release = () => {};
      const held = new Promise<void>((resolve) => {
        release = resolve;
      });
      let isSent = false;
      const deliver = async (prefix: Buffer | undefined): Promise<void> => {
        if (!isSent && prefix) await send(prefix, held);
        isSent = true;
      };
      await this.#traps.get(first + index)?.({
        carryOut: () => deliver(prefixes[index]),
        async cut(words = Buffer.alloc(0)) {
          isCut = true;
          await deliver(prefixes[index - 1]);
          // A server answers each statement of a request as it goes, and has done them all when it hangs up.
          server.end();
          await closed;
          client.end(words);
        },
      });
      release();
      if (!this.hangs) await deliver(request);
    };
    let pending: Buffer = Buffer.alloc(0);
    client.on("data", (chunk) => {
      const request = Buffer.concat([pending, chunk]);
      pending = this.#upstream.isPartial?.(request) ? request : Buffer.alloc(0);
      if (pending.length === 0) toServer(() => pass(request));
    });
  }
}

function inTurn(): (action: () => unknown) => void {
  let last: Promise<unknown> = Promise.resolve();
  return (action) => {
    last = last.then(action);
  };
}
