/** The life of a plugin process, as Terraform's go-plugin library expects it: handshake, calls, shutdown. */
import { mkdtempSync, rmSync } from "node:fs";
import type { ListenOptions } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../engine/fault.ts";
import { selfSignedCertificate } from "../../support/certificate.ts";
import { GrpcServer } from "./grpc.ts";
import { empty } from "./messages.ts";
import { providerMethods } from "./methods.ts";
import type { ProviderService } from "./service.ts";

/** Not a secret: it only tells a launch by Terraform from a launch by hand. */
export const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/** macOS has the shortest limit, and Node cuts a longer path short without saying so. */
const LONGEST_SOCKET_PATH = 103;
const PARENT_CHECK_MS = 500;

/** How long a write that is under way may take to finish once the process has to end. */
const GRACE_MS = 30_000;

export function serve(createProvider: () => ProviderService): void {
  if (process.env.TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE) {
    process.stderr.write(
      "This is the Grantwise plugin for Terraform and OpenTofu, which start it by themselves.\n" +
        'Run "terraform init" in a configuration that requires it.\n',
    );
    process.exitCode = 1;
    return;
  }
  start(createProvider).catch((error: unknown) => {
    // Terraform shows the user whatever is printed in place of the handshake.
    process.stdout.write(`Grantwise could not start: ${messageOf(error)}\n`, () => process.exit(1));
  });
}

async function start(createProvider: () => ProviderService): Promise<void> {
  const clientCertificate = process.env.PLUGIN_CLIENT_CERT;
  if (!clientCertificate) throw new Error("it serves only over mutual TLS. Unset TF_DISABLE_PLUGIN_TLS.");

  const provider = createProvider();
  const certificate = selfSignedCertificate(["localhost"]);
  const services = {
    "tfplugin6.Provider": providerMethods(provider),
    "plugin.GRPCController": {
      Shutdown(): Uint8Array {
        void shutDown();
        return empty.encode({});
      },
    },
  };
  const server = new GrpcServer(services, certificate, clientCertificate);

  let ending = false;
  async function shutDown(): Promise<void> {
    if (ending) return;
    ending = true;
    setTimeout(() => process.exit(1), GRACE_MS);
    provider.stop();
    await server.close();
    await provider.close();
    process.exit(0);
  }

  // Ctrl-C reaches the whole process group. Terraform then calls StopProvider, and needs the replies still due.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", shutDown);
  process.on("SIGHUP", shutDown);
  whenOrphaned(shutDown);
  // Of a plugin that dies, Terraform shows only the lines from one that starts like this.
  process.on("uncaughtExceptionMonitor", () => process.stderr.write("panic: a bug in Grantwise\n"));

  const place = placeToListen();
  const address = await server.listen(place);
  const der = certificate.cert.replace(/-----.*-----|[\n=]/g, "");
  process.stdout.write(`1|6|${place.path ? "unix" : "tcp"}|${address}|grpc|${der}\n`);
}

/** A socket in a folder of our own, or loopback where there can be none. Mutual TLS guards both. */
function placeToListen(): ListenOptions {
  const prefix = join(process.env.PLUGIN_UNIX_SOCKET_DIR || tmpdir(), "grantwise-");
  const fits = Buffer.byteLength(`${prefix}XXXXXX/plugin`) <= LONGEST_SOCKET_PATH;
  if (process.platform === "win32" || !fits) return { host: "127.0.0.1", port: 0 };
  const folder = mkdtempSync(prefix);
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return { path: join(folder, "plugin") };
}

function whenOrphaned(action: () => void): void {
  const parent = process.ppid;
  // Unix gives an orphan a new parent. Windows goes on reporting the one that has gone.
  const isOrphan = (): boolean =>
    process.platform === "win32" ? !isRunning(parent) : process.ppid !== parent;
  setInterval(() => isOrphan() && action(), PARENT_CHECK_MS).unref();
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
