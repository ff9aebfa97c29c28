import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import pRetry from "p-retry";
import { type CommandOptions, launch } from "./command.ts";
import type { Scratch } from "./scratch.ts";

/** A started server. `details` is plain JSON, since it travels to the process that uses the server. */
export interface Started<Details> {
  readonly details: Details;
  stop(): Promise<void>;
  /** Ends it as a crash does, and starts it again with its port and its data. A leased server cannot. */
  restart?(): Promise<void>;
}

export interface DaemonPlan<Details> {
  readonly path: string;
  /** Where its data lies. It is removed when the server stops. */
  readonly folder: Scratch;
  /** Ends it at once. Nothing that it holds is worth a clean shutdown. */
  readonly signal: NodeJS.Signals;
  readonly options?: CommandOptions;
  args(port: number): readonly string[];
  /** Rejects until the server answers. */
  ready(port: number): Promise<Details>;
}

const STARTUP_LIMIT_MS = 120_000;

/** Starts a server on a free loopback port, and waits until it answers. */
export async function startDaemon<Details>(plan: DaemonPlan<Details>): Promise<Started<Details>> {
  try {
    // Another process may take the port between our look and the server's bind.
    return await pRetry(() => attempt(plan), {
      retries: 3,
      minTimeout: 0,
      shouldRetry: ({ error }) => error.message.includes("Address already in use"),
    });
  } catch (error) {
    await plan.folder.remove();
    throw error;
  }
}

async function attempt<Details>(plan: DaemonPlan<Details>): Promise<Started<Details>> {
  const port = await freePort();
  let { details, end } = await run(plan, port);
  return {
    details,
    async stop() {
      await end();
      await plan.folder.remove();
    },
    async restart() {
      await end();
      ({ end } = await run(plan, port));
    },
  };
}

async function run<Details>(
  plan: DaemonPlan<Details>,
  port: number,
): Promise<{ details: Details; end(): Promise<void> }> {
  const { path, folder, signal } = plan;
  const { child, finished } = launch(path, plan.args(port), { ...plan.options, detached: true });
  if (child.pid) folder.occupiedBy({ pid: child.pid, signal });
  const died = new AbortController();
  const ended = finished.then(
    ({ code, output }) => {
      folder.occupiedBy();
      died.abort(new Error(`${path} exited with ${code}:\n${output}`));
    },
    (error) => died.abort(error),
  );
  const details = await pRetry(() => plan.ready(port), {
    retries: Number.POSITIVE_INFINITY,
    maxRetryTime: STARTUP_LIMIT_MS,
    minTimeout: 50,
    factor: 1,
    signal: died.signal,
  });
  return {
    details,
    async end() {
      child.kill(signal);
      await ended;
    },
  };
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
