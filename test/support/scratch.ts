import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Reads "SIGNAL PID" lines until its input closes, which happens however the owner ends, SIGKILL included.
 * Only the last line counts. Removal is tried again because a dying server may still be writing.
 */
const JANITOR = `
while read -r line; do last=$line; done
[ -z "$last" ] || kill -s $last
rm -rf "$1" || { sleep 1; rm -rf "$1"; }
`;

/** A temporary folder that is gone once this process has ended, in whatever way. */
export interface Scratch {
  readonly path: string;
  /** Names the process that lives in the folder and has to go first; or, without arguments, none. */
  occupiedBy(process?: { readonly pid: number; readonly signal: NodeJS.Signals }): void;
  remove(): Promise<void>;
}

export async function scratch(label: string): Promise<Scratch> {
  const path = await mkdtemp(join(tmpdir(), `grantwise-${label}-`));
  // Detached, so that the Ctrl-C that ends the owner spares it.
  const janitor = spawn("/bin/sh", ["-c", JANITOR, "janitor", path], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const done = once(janitor, "exit");
  janitor.unref();
  (janitor.stdin as Socket).unref();
  return {
    path,
    occupiedBy(process) {
      const line = process ? `${process.signal.replace("SIG", "")} ${process.pid}` : "";
      if (janitor.stdin.writable) janitor.stdin.write(`${line}\n`);
    },
    async remove() {
      janitor.ref();
      janitor.stdin.end();
      await done;
    },
  };
}
