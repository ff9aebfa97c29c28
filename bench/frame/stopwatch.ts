import { readdirSync, readFileSync } from "node:fs";
import type { Running } from "../../test/support/command.ts";
import type { Timing } from "./case.ts";

const SAMPLE_MS = 20;

/** A process or a thread may end between two reads of /proc. */
function unlessGone<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function childrenOf(pid: string): string[] {
  return unlessGone(() => readdirSync(`/proc/${pid}/task`)).flatMap((thread) =>
    unlessGone(() => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? []),
  );
}

/** The kernel's high-water mark of resident memory, unless the process is called `except`. */
function peakOf(pid: string, except?: RegExp): number[] {
  return unlessGone(() => {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const kiB = /^VmHWM:\s+(\d+)/m.exec(status)?.[1];
    return kiB && !except?.test(status) ? [Number(kiB) / 1024] : [];
  });
}

/** Between fork and exec, a child has Terraform's name and memory. */
const NOT_YET_A_PROVIDER = /^Name:\s+(terraform|tofu)$/m;

/**
 * Times a command that has just been started in a process group of its own, and throws unless it exits with 0.
 * The memory is that of the command itself, or of the largest provider that it starts.
 */
export async function timeProcess(
  { child, finished }: Running,
  memoryOf: "itself" | "providers",
  limitSeconds: number,
): Promise<Timing & { readonly stdout: string }> {
  const start = performance.now();
  const pid = String(child.pid);
  let peakMiB = 0;
  let stopped = false;
  const sampler = setInterval(() => {
    const peaks =
      memoryOf === "itself" ? peakOf(pid) : childrenOf(pid).flatMap((id) => peakOf(id, NOT_YET_A_PROVIDER));
    peakMiB = Math.max(peakMiB, ...peaks);
  }, SAMPLE_MS);
  const stop = (): void => {
    stopped = child.exitCode === null && process.kill(-Number(pid), "SIGKILL");
  };
  const limit = setTimeout(stop, limitSeconds * 1000);
  process.on("exit", stop);
  const { code, stdout, output } = await finished.finally(() => {
    clearInterval(sampler);
    clearTimeout(limit);
    process.off("exit", stop);
  });
  const seconds = (performance.now() - start) / 1000;
  if (code !== 0 && !stopped) {
    throw new Error(`${child.spawnargs.join(" ")} exited with ${code}:\n${output.slice(-2000)}`);
  }
  return { seconds, peakMiB: peakMiB || undefined, stopped, stdout };
}
