import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Built } from "../../test/support/built.ts";
import { DelayProxy } from "../../test/support/delay-proxy.ts";

/** An object of functions, as seen from another process. */
export type Remote<Service> = {
  readonly [Name in keyof Service]: Service[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export interface Link {
  readonly port: number;
  /** Round trips so far. Nothing counts them without a delay, as a proxy would slow loopback down. */
  readonly requests?: () => number;
}

/** What a case is lent for one stage. */
export class Rig {
  readonly built: Built;
  readonly #root: string;
  readonly #cleanups: (() => unknown)[] = [];

  constructor(built: Built, root: string) {
    this.built = built;
    this.#root = root;
  }

  /** Runs when the stage closes, last first. */
  defer(cleanup: () => unknown): void {
    this.#cleanups.unshift(cleanup);
  }

  async folder(): Promise<string> {
    const path = await mkdtemp(join(this.#root, "stage-"));
    this.defer(() => rm(path, { recursive: true, force: true }));
    return path;
  }

  /** A way to a TCP port on loopback that adds the round trip. */
  async link(port: number, delayMs: number): Promise<Link> {
    if (delayMs === 0) return { port };
    const proxy = await DelayProxy.start(port, delayMs);
    this.defer(() => proxy.close());
    return { port: proxy.port, requests: () => proxy.roundTrips };
  }

  /**
   * Calls the export `serve` of a module in a process of its own, so that a simulator and the stopwatch never
   * wait for each other. `serve` gives an object of functions, whose arguments and results are plain data.
   */
  async apart<Serve extends (...args: never[]) => object>(
    moduleUrl: string | URL,
    ...args: Parameters<Serve>
  ): Promise<Remote<Awaited<ReturnType<Serve>>>> {
    const child = fork(join(import.meta.dirname, "host.ts"), [String(moduleUrl)], {
      execArgv: ["--import", import.meta.resolve("tsx")],
      serialization: "advanced",
    });
    const exited = once(child, "exit");
    this.defer(() => child.kill("SIGKILL") && exited);
    const died = exited.then(() => [{ error: new Error(`The process of ${moduleUrl} has ended.`) }]);

    let calls = 0;
    child.on("message", (reply: { id: number }) => child.emit(`reply ${reply.id}`, reply));
    const call = async (name: string | undefined, given: unknown[]): Promise<unknown> => {
      const id = calls++;
      child.send({ id, name, args: given });
      const [reply] = await Promise.race([once(child, `reply ${id}`), died]);
      if ("error" in reply) throw reply.error;
      return reply.result;
    };
    const names = (await call(undefined, args)) as string[];
    const functions = names.map((name) => [name, (...given: unknown[]) => call(name, given)]);
    return Object.fromEntries(functions);
  }

  async close(): Promise<void> {
    for (const cleanup of this.#cleanups.splice(0)) await cleanup();
  }
}
