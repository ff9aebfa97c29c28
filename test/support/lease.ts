import { afterAll, beforeAll, inject } from "vitest";
import type { Started } from "./daemon.ts";
import { borrow } from "./lender.ts";
import { orSkip } from "./skip.ts";

/** Long enough to install a program, or to wait while another file has the server. */
const WAIT_LIMIT_MS = 15 * 60_000;

const held = new Map<string, Started<unknown>>();

/** Leases one of the run's shared servers. A suite inside one that has it already shares that lease. */
export async function lease<Details>(name: string): Promise<Started<Details>> {
  const outer = held.get(name);
  if (outer) return { details: outer.details as Details, stop: async () => {} };
  const server = await borrow<Details>(inject("lender"), { name, mayWait: held.size === 0 });
  held.set(name, server);
  return {
    details: server.details,
    async stop() {
      held.delete(name);
      await server.stop();
    },
  };
}

export interface Resettable {
  reset(): Promise<void>;
  close(): Promise<void>;
}

const running = new WeakMap<Resettable, Started<unknown>>();

/** Crashes a private server, and waits until it is back. */
export async function restartServer(server: Resettable): Promise<void> {
  const restart = running.get(server)?.restart;
  if (!restart) throw new Error("Only a server that was started with options can be restarted.");
  await server.close();
  await restart();
}

/**
 * Gives the enclosing suite a clean server, from its first test to its last.
 * `handle` makes the object that tests use; the details are there for it once the suite runs.
 */
export function useServer<Details, Handle extends Resettable>(
  acquire: () => Promise<Started<Details>>,
  handle: (details: () => Details) => Handle,
): Handle {
  let started: Started<Details> | undefined;
  const server = handle(() => {
    if (!started) throw new Error("The server is there only inside the tests and hooks of its suite.");
    return started.details;
  });
  beforeAll(async () => {
    started = await orSkip(acquire());
    running.set(server, started);
    await server.reset();
  }, WAIT_LIMIT_MS);
  afterAll(async () => {
    await server.close();
    await started?.stop();
    started = undefined;
  });
  return server;
}
