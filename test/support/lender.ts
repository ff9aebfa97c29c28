import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import pLimit, { type LimitFunction } from "p-limit";
import type { Started } from "./daemon.ts";
import { MissingProgram } from "./programs.ts";

// A lease is an open connection to the lender, so it ends with its holder, even one that crashes.

export type Starters = Readonly<Record<string, () => Promise<Started<unknown>>>>;

interface Request {
  readonly name: string;
  /** A borrower that holds another server must not wait: two of them could wait for each other. */
  readonly mayWait: boolean;
}

type Answer = { readonly details: unknown } | { readonly error: string; readonly missing: boolean };

interface Shelf {
  readonly turn: LimitFunction;
  readonly server: Promise<Started<unknown>>;
}

async function receive<Message>(socket: Socket): Promise<Message> {
  for await (const line of createInterface(socket)) return JSON.parse(line);
  throw new Error("The other side of the lease hung up.");
}

function send(socket: Socket, message: Request | Answer): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Starts each server when it is first asked for, and lends it to one borrower at a time. */
export async function startLender(address: string, starters: Starters): Promise<() => Promise<void>> {
  const shelves = new Map<string, Shelf[]>();
  const borrowers = new Set<Socket>();

  function shelfFor({ name, mayWait }: Request): Shelf {
    const start = starters[name];
    if (!start) throw new Error(`No server is called ${name}. Add it to test/support/global-setup.ts.`);
    const known = shelves.get(name) ?? [];
    const idle = known.find(({ turn }) => turn.activeCount + turn.pendingCount === 0);
    const shelf = idle ?? (mayWait ? known[0] : undefined);
    if (shelf) return shelf;
    const added = { turn: pLimit(1), server: start() };
    shelves.set(name, [...known, added]);
    return added;
  }

  async function serve(socket: Socket): Promise<void> {
    borrowers.add(socket);
    const returned = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
    try {
      const { turn, server } = shelfFor(await receive<Request>(socket));
      socket.resume();
      await turn(async () => {
        send(socket, { details: (await server).details });
        await returned;
      });
    } catch (error) {
      send(socket, { error: (error as Error).message, missing: error instanceof MissingProgram });
    }
  }

  const listener = createServer(serve).listen(address);
  await once(listener, "listening");
  return async () => {
    listener.close();
    for (const socket of borrowers) socket.destroy();
    await Promise.allSettled([...shelves.values()].flat().map(async ({ server }) => (await server).stop()));
  };
}

/** Takes a server for the caller alone. `stop` hands it back. */
export async function borrow<Details>(address: string, request: Request): Promise<Started<Details>> {
  const socket = connect(address);
  await once(socket, "connect");
  send(socket, request);
  const answer = await receive<Answer>(socket);
  const stop = async (): Promise<void> => {
    if (!socket.closed) await once(socket.resume().end(), "close");
  };
  if ("details" in answer) return { details: answer.details as Details, stop };
  socket.destroy();
  throw answer.missing ? new MissingProgram(answer.error) : new Error(answer.error);
}
